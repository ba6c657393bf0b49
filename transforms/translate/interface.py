"""What every translator offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence


class Translator(ABC):
    """Making one is cheap: a model is loaded, or a service called, only by `translate`."""

    # What the `xx_translator` column says.
    name: str
    # Paid translators count against `translate.budget`.
    dollars_per_million_characters: float = 0.0
    can_sample: bool = False
    # What stands in for a term in each attempt at a sentence. The empty form leaves the sentence as written.
    placeholders: tuple[str, ...] = ("", "[{}]", "{}")
    # How much one call is given. Its result is stored at once, so this is the most that a killed run loses.
    call_sentences: int = 1024
    call_characters: int = 50_000
    # How many workers may use it at once; None if any number may.
    most_callers: int | None = None
    # A service's quota. The speed of a model has to be measured.
    most_characters_per_second: int | None = None

    @abstractmethod
    def fingerprint(self) -> str:
        """Name the weights and the settings that shape the output. Translations are stored under it."""

    @abstractmethod
    def supports(self, source: str, target: str) -> bool:
        """Say whether it translates between these language codes."""

    @abstractmethod
    def translate(self, sentences: Sequence[str], source: str, target: str, sample: bool = False) -> list[str | None]:
        """Return one whole translation for each sentence, in order, and None where it has none. Nothing is cut.

        A fault that would spoil every call, such as a missing model or a refused login, raises `UserError`.
        """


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
