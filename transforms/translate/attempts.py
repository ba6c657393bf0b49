"""One sentence on its way through a translator: the attempts at it, and the best so far."""

from dataclasses import dataclass, field
from typing import Literal

from transforms.text.terms import Term, lost_terms
from transforms.translate.interface import BadAnswerError, Surroundings
from transforms.translate.masking import Masked, mask
from transforms.translate.store import sentence_key

TranslationFault = Literal["translation-failed", "term", "round-trip"]


def store_key(sentence: str, terms: list[Term]) -> int:
    """Sentences that differ only in their terms can make the same request, so they share a key."""
    return sentence_key(mask(sentence, terms, "[{}]").text)


@dataclass
class Translation:
    sentence: str
    key: int
    terms: list[Term]
    surroundings: Surroundings
    # The best attempt, even if it has a fault.
    text: str | None = None
    lost: list[str] = field(default_factory=list)
    reason: TranslationFault | None = "translation-failed"
    detail: str | None = "the translator gave no whole translation"
    attempts: int = 0

    @property
    def terms_kept(self) -> int:
        return len(self.terms) - len(self.lost) if self.text else 0

    @property
    def expected_terms(self) -> dict[str, str]:
        """Each term as the sentence has it, and as the translation must."""
        return {self.sentence[term.start : term.end]: term.expected for term in self.terms}

    def copy_if_wordless(self, language: str) -> bool:
        """A sentence of nothing but terms, numbers and marks needs no translator."""
        bare = mask(self.sentence, self.terms, "[{}]")
        if any(map(str.isalpha, bare.text)):
            return False
        self.text, self.reason, self.detail = bare.restore(bare.text, language)[0], None, None
        return True

    def take(self, masked: Masked, answer: str | BadAnswerError, language: str) -> bool:
        """Judge an attempt, and say whether it will do."""
        self.attempts += 1
        if isinstance(answer, BadAnswerError):
            if self.text is None:
                self.detail = str(answer)
            return False
        if not answer:
            return False
        text, lost = masked.restore(answer, language)
        lost = lost or lost_terms(self.terms, text)
        if self.text is None or len(lost) < len(self.lost):
            self.text, self.lost = text, lost
        self.reason, self.detail = ("term", f"lost {', '.join(self.lost)}") if lost else (None, None)
        return not lost

    def fail(self, reason: TranslationFault, detail: str) -> None:
        self.reason, self.detail = reason, detail
