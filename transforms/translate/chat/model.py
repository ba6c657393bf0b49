"""A chat model behind the store and the budget: what its requests cost, and how its answers are kept."""

import json
from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from schemas.errors import UserError
from schemas.translation import TranslateSettings
from transforms.translate.chat.client import ChatClient, RequestError
from transforms.translate.endpoints import is_loopback, server_name
from transforms.translate.interface import Answers, BadAnswerError, LanguagePair, Surroundings, Translator

PREFIX = "chat:"
# About 8,000 sentences with the default prompt.
DEFAULT_TOKEN_BUDGET = 2_000_000
# Before a server has counted, a token is taken to be this many bytes of UTF-8.
BYTES_IN_A_TOKEN = 4
# A tokeniser that lacks a script spends up to three tokens on a letter. The limit leaves room in a context of 2,048.
ANSWER_TOKENS_PER_CHARACTER, SPARE_ANSWER_TOKENS, MOST_ANSWER_TOKENS = 3, 64, 1280
PROBE = "Hello."


class ChatModel(Translator):
    """A request is the JSON of a whole prompt, and an answer the JSON of the model's text and why it ended."""

    unit = "tokens"
    call_sentences = 1
    # One worker keeps the server busy, and `translate.concurrency` is then the most that the server sees.
    most_callers = 1

    def __init__(self, model: str, endpoint: str | None, settings: TranslateSettings) -> None:
        if not model:
            raise UserError(f"name the model as its server does, as in {PREFIX}sarvamai/sarvam-translate")
        if not endpoint or not endpoint.startswith(("http://", "https://")):
            raise UserError(
                f"{PREFIX}{model} needs its server, as in --set translate.endpoint=http://127.0.0.1:8000/v1"
            )
        self._model, self._endpoint, self.settings = model, endpoint.rstrip("/"), settings
        # A server may name a model by its path, which a published corpus should not carry.
        self.name = PREFIX + (model.rstrip("/").rpartition("/")[2] if model.startswith(("/", "~", ".")) else model)
        self.calls_at_once = settings.concurrency

    @abstractmethod
    def probe(self, pair: LanguagePair) -> str:
        """A request that any working server answers."""

    def fingerprint(self) -> str:
        return f"{PREFIX}{self._model} at {server_name(self._endpoint)}"

    def budget(self, asked: int | None) -> int | None:
        return asked if asked is not None or is_loopback(self._endpoint) else DEFAULT_TOKEN_BUDGET

    def size(self, request: str, text: str) -> int:
        """An answer in an Indian script has up to three bytes for each character of the text."""
        return (len(request.encode()) + 3 * len(text)) // BYTES_IN_A_TOKEN

    def answer(self, requests: Sequence[str], pair: LanguagePair, sample: bool) -> Answers:
        (request,) = requests
        try:
            completion = self.client.complete(json.loads(request))
        except RequestError:
            return Answers([None], self._check_server(pair))
        return Answers([json.dumps([completion.text, completion.finish], ensure_ascii=False)], completion.tokens)

    def translate(self, sentences: Sequence[str], source: str, target: str) -> list[str | None]:
        """Without the store and the budget, which `SentenceTranslator` adds."""
        pair = source, target
        texts: list[str | None] = []
        for sentence in sentences:
            (answer,), _ = self.answer([self.request(sentence, pair, Surroundings(), {})], pair, sample=False)
            try:
                texts.append(answer and self.read_answer(answer, sentence, pair))
            except BadAnswerError:
                texts.append(None)
        return texts

    @cached_property
    def client(self) -> ChatClient:
        return ChatClient(self._endpoint, self._model, self.settings.retries, self.settings.timeout)

    def limited(self, body: dict[str, Any], text: str) -> str:
        """The request for a prompt, with a limit on the answer unless the template sets one."""
        fitting = min(MOST_ANSWER_TOKENS, SPARE_ANSWER_TOKENS + ANSWER_TOKENS_PER_CHARACTER * len(text))
        limit = {} if "max_completion_tokens" in body else {"max_tokens": self.settings.answer_tokens or fitting}
        return json.dumps(limit | body, ensure_ascii=False)

    def _check_server(self, pair: LanguagePair) -> int | None:
        """Stop the run unless the server answers, so that an outage never passes for bad sentences."""
        try:
            return self.client.complete(json.loads(self.probe(pair)), retries=min(1, self.settings.retries)).tokens
        except RequestError as error:
            raise self.client.stop(error) from None


def whole_text(answer: str) -> str:
    """The text of a stored answer that the model finished."""
    text, finish = json.loads(answer)
    if finish == "length":
        raise BadAnswerError("the answer was cut off: the model looped, or needs a higher translate.answer_tokens")
    if finish not in ("stop", "eos", "eos_token", "end_turn"):
        raise BadAnswerError(f"the model gave no answer ({finish})")
    return str(text)
