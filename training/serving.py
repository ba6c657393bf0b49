"""A translation page and its JSON API."""

import threading
from http import HTTPStatus
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from schemas.languages import LANGUAGES
from schemas.lecture import LanguageCode
from training.webserver import HttpError, LoopbackServer
from transforms.text.sentences import split_sentences
from transforms.translate.interface import Translator
from transforms.translate.load import require_direction

PAGE = Path(__file__).with_name("page")
# About two pages of text, which a model of the paper's size translates in seconds on a CPU.
MOST_CHARACTERS = 5000
MOST_SENTENCES = 200
# JSON may spell a character as twelve bytes.
BODY_BYTES = 16 * MOST_CHARACTERS
# One request is translated at a time. Beyond these, the wait would be longer than anyone stays.
MOST_WAITING = 8


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", validate_by_name=True)

    text: str
    source: LanguageCode | None = Field(None, alias="from")
    target: LanguageCode | None = Field(None, alias="to")


class TranslationService:
    def __init__(self, translator: Translator, directions: list[tuple[str, str]]) -> None:
        self._translator, self._directions = translator, directions
        self._places, self._turn = threading.Semaphore(1 + MOST_WAITING), threading.Lock()

    def server(self, port: int) -> LoopbackServer:
        routes = {"GET /api/model": self.describe, "POST /api/translate": self.translate}
        return LoopbackServer(PAGE, routes, port, BODY_BYTES)

    def describe(self, _query: dict[str, Any]) -> dict[str, Any]:
        return {
            "name": self._translator.name,
            "directions": [{"from": source, "to": target} for source, target in self._directions],
            "languages": {code: LANGUAGES[code].name for direction in self._directions for code in direction},
            "most_characters": MOST_CHARACTERS,
        }

    def translate(self, body: dict[str, Any]) -> dict[str, Any]:
        """Lines stay lines. A sentence that the model cannot finish is left as it was, and listed."""
        request = Request.model_validate(body)
        source, target = request.source or self._directions[0][0], request.target or self._directions[0][1]
        require_direction(self._translator, source, target)
        if len(request.text) > MOST_CHARACTERS:
            raise HttpError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"the limit is {MOST_CHARACTERS:,} characters")
        lines = [split_sentences(line, source) for line in request.text.splitlines()]
        sentences = list(dict.fromkeys(sentence for line in lines for sentence in line))
        if len(sentences) > MOST_SENTENCES:
            raise HttpError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"the limit is {MOST_SENTENCES} sentences")
        found = dict(zip(sentences, self._in_turn(sentences, source, target), strict=True))
        return {
            "translation": "\n".join(" ".join(found[sentence] or sentence for sentence in line) for line in lines),
            "from": source,
            "to": target,
            "untranslated": [sentence for sentence, text in found.items() if not text],
        }

    def _in_turn(self, sentences: list[str], source: str, target: str) -> list[str | None]:
        if not self._places.acquire(blocking=False):
            raise HttpError(HTTPStatus.TOO_MANY_REQUESTS, "the model is busy: try again in a moment")
        try:
            with self._turn:
                return self._translator.translate(sentences, source, target)
        finally:
            self._places.release()
