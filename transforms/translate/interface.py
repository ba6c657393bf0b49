"""What every translator offers. `Translator` is also the base class for a user's own."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import Any, NamedTuple, Self

from schemas.errors import UserError
from transforms.filters.fingerprint import digest
from transforms.filters.user_code import ByValue, is_local

# What Google gives free each month.
DEFAULT_CHARACTER_BUDGET = 500_000

LanguagePair = tuple[str, str]


@dataclass(frozen=True)
class Surroundings:
    """Where a sentence stands, for a translator that reads context."""

    title: str = ""
    before: tuple[str, ...] = ()


class Answers(NamedTuple):
    # One for each request, and None where there is none.
    texts: list[str | None]
    # What the service says that the call cost, in the translator's `unit`.
    spent: int | None = None


class BadAnswerError(Exception):
    """An answer is no translation. The message says why, and becomes the rejected row's `detail`."""


class Translator(ABC):
    """A subclass needs only `translate`. Terms, the store, the budget and the filters then apply to it.

    Workers get a pickled copy, without the values of any `functools.cached_property`. So load a model, or read a
    key from the environment, in one of those and not in `__init__`.
    """

    name: str
    """What the `xx_translator` column says. By default, the name of the class."""
    dollars_per_million_characters: float = 0.0
    """With a price, a run is quoted first, and keeps to `translate.budget`."""
    placeholders: tuple[str, ...] = ("", "[{}]", "{}")
    """What stands in for a term in each attempt at a sentence. The empty form leaves the sentence as written."""
    call_sentences: int = 1024
    """The most sentences in one call. Answers are stored as they come, so a killed run loses little more."""
    call_characters: int = 50_000
    """The most characters in one call. A longer sentence goes alone."""
    calls_at_once: int = 1
    """How many threads of one worker call `translate` side by side."""
    most_callers: int | None = None
    """How many workers may use it at once; None if any number may."""
    wants_gpu: bool = False
    """Whether a cluster should give its workers a GPU."""

    @abstractmethod
    def translate(self, sentences: Sequence[str], source: str, target: str) -> Sequence[str | None]:
        """Return one whole translation for each sentence, in order. `source` and `target` are language codes.

        None rejects that sentence's row, and the next run asks again. An exception stops the run.
        """

    def supports(self, source: str, target: str) -> bool:
        """Say whether it translates between these languages. By default it does."""
        return True

    def fingerprint(self) -> str:
        """Name all that shapes the output. Translations are stored under it, and reused while it stays the same.

        By default it is made of the class's code, the instance's attributes, and any files that those name.
        """
        return self._pinned or digest([type(self), self.__getstate__()])

    # The rest serves the built-in translators.

    unit: str = "characters"
    can_sample: bool = False
    reads_context: bool = False
    # Whether a sentence that failed would fail again, so that the failure is worth storing.
    fails_alike: bool = False
    # A service's quota. The speed of a model has to be measured.
    most_characters_per_second: int | None = None
    _pinned: str | None = None

    def directions(self, languages: Sequence[str]) -> list[LanguagePair]:
        """What to offer a user: its directions among these languages, and any others that it knows it has."""
        return [pair for pair in permutations(languages, 2) if self.supports(*pair)]

    def budget(self, asked: int | None) -> int | None:
        """How much one run may send, given `translate.budget`. None is no limit."""
        if not self.dollars_per_million_characters:
            return None
        return DEFAULT_CHARACTER_BUDGET if asked is None else asked

    def request(self, text: str, pair: LanguagePair, surroundings: Surroundings, terms: Mapping[str, str]) -> str:
        """What is sent for a sentence, and what its answer is stored under."""
        return text

    def size(self, request: str, text: str) -> int:
        """What a request is expected to cost, in `unit`."""
        return len(request)

    def answer(self, requests: Sequence[str], pair: LanguagePair, sample: bool) -> Answers:
        given = self.translate(requests, *pair)
        texts = [] if given is None or isinstance(given, str) else list(given)
        if len(texts) != len(requests) or not all(isinstance(text, str | None) for text in texts):
            raise UserError(f"{self.name} must return a list with a text or None for each of {len(requests)} sentences")
        return Answers(texts)

    def read_answer(self, answer: str, text: str, pair: LanguagePair) -> str:
        """The translation of `text` in a stored answer. It may raise `BadAnswerError`."""
        return answer

    def pinned(self) -> Self:
        """A copy whose fingerprint stays as it is now, whatever translating does to its attributes."""
        copy = object.__new__(type(self))
        vars(copy).update(vars(self), _pinned=self.fingerprint())
        return copy

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "name" not in vars(cls):
            cls.name = cls.__name__

    def __getstate__(self) -> dict[str, Any]:
        kind = type(self)
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(kind, name, None), cached_property)
        }

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker has neither the user's file nor their notebook, so the class travels with the instance.
        kind = ByValue(type(self)) if is_local(type(self).__module__) else type(self)
        return _new, (kind,), self.__getstate__()


def _new(kind: type[Translator]) -> Translator:
    return object.__new__(kind)


def calls(sentences: Sequence[str], translator: Translator) -> Iterator[slice]:
    """Divide sentences into the translator's calls. One that is too long for a call goes alone."""
    start = characters = 0
    for end, sentence in enumerate(sentences):
        characters += len(sentence)
        if end > start and (end - start == translator.call_sentences or characters > translator.call_characters):
            yield slice(start, end)
            start, characters = end, len(sentence)
    if sentences:
        yield slice(start, len(sentences))
