"""A translation page and its JSON API."""

import threading
from collections.abc import Sequence
from http import HTTPStatus
from pathlib import Path, PurePosixPath
from typing import Any

from flask import Flask, abort
from pydantic import Base64Bytes, BaseModel, ConfigDict, Field

from pipelines.web.app import create_app, json_body
from schemas.errors import UnreadableError, UserError
from schemas.languages import get_language
from schemas.lecture import LanguageCode
from schemas.limits import MEGABYTE
from schemas.translation import TranslateSettings
from transforms.read.files import decode
from transforms.read.registry import SUBTITLE_FORMATS
from transforms.read.subtitles import parse_cues
from transforms.text.terms import Glossary
from transforms.translate.cues import WRITTEN_FORMATS, Transcript, write_cues
from transforms.translate.interface import LanguagePair, Translator
from transforms.translate.load import require_direction
from transforms.translate.local import LocalTranslator
from transforms.translate.sending import Allowance
from transforms.translate.sentences import SentenceTranslator
from transforms.translate.texts import (
    TranslatedLine,
    cost_of_lines,
    script_warning,
    sentences_of_lines,
    translate_lines,
)

PAGE = Path(__file__).with_name("page")
# About two pages of text, which a model of the paper's size translates in seconds on a CPU.
MOST_CHARACTERS, MOST_SENTENCES = 5000, 200
# A lecture of three hours.
MOST_SUBTITLE_BYTES, MOST_SUBTITLE_SENTENCES = 2 * MEGABYTE, 3000
# One request is translated at a time. Beyond these, the wait would be longer than anyone stays.
MOST_WAITING = 8


class _Directed(BaseModel):
    model_config = ConfigDict(extra="forbid", validate_by_name=True)

    source: LanguageCode | None = Field(None, alias="from")
    target: LanguageCode | None = Field(None, alias="to")


class TextRequest(_Directed):
    text: str


class SubtitleRequest(_Directed):
    name: str = Field(max_length=255)
    # The file's own bytes, since a browser would take any text for UTF-8.
    data: Base64Bytes


class TranslationService:
    def __init__(
        self,
        translator: Translator,
        directions: list[LanguagePair],
        settings: TranslateSettings,
        glossary: Glossary,
        cache: str,
    ) -> None:
        self._translator, self._directions, self._settings, self._glossary = translator, directions, settings, glossary
        # A local model's work is free, so what people try on it is not written down.
        self._cache = None if isinstance(translator, LocalTranslator) else cache
        self._allowance = Allowance.of(translator.budget(settings.budget))
        self._places, self._turn = threading.Semaphore(1 + MOST_WAITING), threading.Lock()

    def app(self) -> Flask:
        # Base64 adds a third.
        app = create_app(PAGE, MOST_SUBTITLE_BYTES * 3 // 2)
        app.get("/api/model")(self.describe)
        app.post("/api/translate")(self.translate_text)
        app.post("/api/subtitles")(self.translate_subtitles)
        return app

    def describe(self) -> dict[str, Any]:
        languages = {code: get_language(code) for pair in self._directions for code in pair}
        return {
            "name": self._translator.name,
            "directions": [{"from": source, "to": target} for source, target in self._directions],
            "languages": {code: language.name for code, language in languages.items()},
            "writing": {code: {"lang": found.tag, "dir": found.direction} for code, found in languages.items()},
            "most_characters": MOST_CHARACTERS,
            "subtitle_formats": SUBTITLE_FORMATS,
            "most_subtitle_bytes": MOST_SUBTITLE_BYTES,
        }

    def translate_text(self) -> dict[str, Any]:
        """Lines stay lines. A sentence that the model cannot finish is left as it was, and listed."""
        request = json_body(TextRequest)
        direction = self._direction(request)
        _at_most(len(request.text), MOST_CHARACTERS, "characters")
        lines = sentences_of_lines(request.text.splitlines(), direction.source)
        _at_most(len({sentence for line in lines for sentence in line}), MOST_SENTENCES, "sentences")
        translated = self._in_turn(direction, lines)
        return {"translation": "\n".join(line.text for line in translated), **_account(direction, lines, translated)}

    def translate_subtitles(self) -> dict[str, Any]:
        request = json_body(SubtitleRequest)
        direction, name = self._direction(request), PurePosixPath(request.name)
        suffix = name.suffix[1:].lower()
        _at_most(len(request.data), MOST_SUBTITLE_BYTES, "bytes")
        try:
            transcript = Transcript(parse_cues(decode(request.data), suffix), direction.source)
        except UnreadableError as error:
            raise UserError(f"{name.name}: {error}") from None
        _at_most(len(transcript.sentences), MOST_SUBTITLE_SENTENCES, "sentences")
        translated = self._in_turn(direction, transcript.lines)
        cues = transcript.translated([line.text for line in translated], direction.target)
        suffix = suffix if suffix in WRITTEN_FORMATS else "srt"
        stem = name.stem.removesuffix(f".{get_language(direction.source).tag}")
        return {
            "name": f"{stem}.{get_language(direction.target).tag}.{suffix}",
            "subtitles": write_cues(cues, suffix),
            **_account(direction, transcript.lines, translated),
        }

    def _direction(self, request: _Directed) -> SentenceTranslator:
        source, target = request.source or self._directions[0][0], request.target or self._directions[0][1]
        require_direction(self._translator, source, target)
        return SentenceTranslator(
            self._translator, source, target, self._settings, self._cache, self._glossary, allowance=self._allowance
        )

    def _in_turn(self, direction: SentenceTranslator, lines: Sequence[list[str]]) -> list[TranslatedLine]:
        if not self._places.acquire(blocking=False):
            abort(HTTPStatus.TOO_MANY_REQUESTS, "the model is busy: try again in a moment")
        try:
            with self._turn:
                if self._allowance.is_limited and cost_of_lines(direction, lines).size > max(self._allowance.left, 0):
                    abort(HTTPStatus.FORBIDDEN, "this is more than is left of the server's translate.budget")
                return translate_lines(direction, lines)
        except UserError as error:
            abort(HTTPStatus.BAD_GATEWAY, str(error))
        finally:
            self._places.release()


def _at_most(count: int, limit: int, things: str) -> None:
    if count > limit:
        abort(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"the limit is {limit:,} {things}")


def _account(
    direction: SentenceTranslator, lines: Sequence[list[str]], translated: list[TranslatedLine]
) -> dict[str, Any]:
    """`warnings` is there only when there are any."""
    sentences = {made.sentence: made for line in translated for made in line.sentences}.values()
    warnings = [script_warning(lines, direction.source)]
    if lost := [term for made in sentences for term in made.lost]:
        warnings.append(f"The translation lacks {', '.join(dict.fromkeys(lost))}.")
    changed = [made.detail for made in sentences if made.reason == "round-trip"]
    warnings += [f"A translation came back as another sentence ({detail})." for detail in changed]
    untranslated = [made.sentence for made in sentences if not made.text]
    account = {"from": direction.source, "to": direction.target, "untranslated": untranslated}
    return account | ({"warnings": given} if (given := list(filter(None, warnings))) else {})
