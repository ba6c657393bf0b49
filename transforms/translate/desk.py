"""Translate sentences in one direction: keep their terms, pay for nothing twice, and say why one failed."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from typing import Literal

import polars as pl

from schemas.translation import Method, TranslateSettings
from transforms.text.normalise import normalise
from transforms.text.terms import Glossary, Term, find_terms, lost_terms
from transforms.translate.interface import Translator, calls
from transforms.translate.masking import Masked, mask
from transforms.translate.noise import add_noise
from transforms.translate.store import Request, TranslationStore, sentence_key

Fault = Literal["translation-failed", "term", "round-trip"]
OVER_BUDGET = "not sent, because translate.budget was spent"


def store_key(sentence: str, terms: list[Term]) -> int:
    """Sentences that differ only in their terms make the same request, so they share a key."""
    return sentence_key(mask(sentence, terms, "[{}]").text)


@dataclass
class Outcome:
    sentence: str
    key: int
    terms: list[Term]
    # The best attempt, even if it has a fault.
    text: str | None = None
    lost: list[str] = field(default_factory=list)
    reason: Fault | None = "translation-failed"
    detail: str | None = "the translator gave no whole translation"
    attempts: int = 0

    @property
    def terms_kept(self) -> int:
        return len(self.terms) - len(self.lost) if self.text else 0

    def take(self, masked: Masked, answer: str) -> bool:
        """Judge an attempt, and say whether it will do."""
        self.attempts += 1
        if not answer:
            return False
        text, lost = masked.restore(answer)
        lost = lost or lost_terms(self.terms, text)
        if self.text is None or len(lost) < len(self.lost):
            self.text, self.lost = text, lost
        self.reason, self.detail = ("term", f"lost {', '.join(self.lost)}") if lost else (None, None)
        return not lost

    def fail(self, reason: Fault, detail: str) -> None:
        self.reason, self.detail = reason, detail


@dataclass
class Desk:
    translator: Translator
    source: str
    target: str
    settings: TranslateSettings
    cache: str
    glossary: Glossary = field(default_factory=Glossary)
    method: Method = "beam"
    # The characters that may still be sent.
    allowance: float = math.inf

    def cost(self, sentences: Iterable[str]) -> tuple[int, int]:
        """Count the sentences and characters that the store cannot answer, without any that a lost term may add."""
        outcomes = self._outcomes(sentences)
        unanswered = self._attempt(outcomes, send=False)
        characters = sum(len(text) for _, text in unanswered)
        if self.settings.round_trip is not None:
            # A translation not yet made is taken to be as long as its source.
            returns = self._round_trip(outcomes, self.settings.round_trip, send=False)
            return len(unanswered) + len(returns), 2 * characters + sum(len(text) for _, text in returns)
        return len(unanswered), characters

    def translate(self, sentences: Sequence[str]) -> list[Outcome]:
        outcomes = self._outcomes(sentences)
        self._attempt(outcomes, send=True)
        if self.settings.round_trip is not None:
            self._round_trip(outcomes, self.settings.round_trip, send=True)
        if self.method == "noise":
            for outcome in outcomes:
                outcome.text = outcome.text and add_noise(outcome.text, outcome.terms)
        by_sentence = {outcome.sentence: outcome for outcome in outcomes}
        return [by_sentence[sentence] for sentence in sentences]

    def _outcomes(self, sentences: Iterable[str]) -> list[Outcome]:
        """One for each distinct sentence, in the store's order."""
        found = ((text, find_terms(text, self.source, self.target, self.glossary)) for text in set(sentences))
        return sorted(
            (Outcome(text, store_key(text, terms), terms) for text, terms in found), key=attrgetter("key", "sentence")
        )

    def _attempt(self, outcomes: list[Outcome], send: bool) -> list[Request]:
        """Try each kind of placeholder until a sentence keeps its terms. Return the requests left unanswered."""
        pending = []
        for outcome in outcomes:
            bare = mask(outcome.sentence, outcome.terms, "[{}]")
            if any(map(str.isalpha, bare.text)):
                pending.append(outcome)
            else:
                outcome.text, outcome.reason, outcome.detail = bare.restore(bare.text)[0], None, None
        line = _Line(self, self.source, self.target, self.method == "sampling", pending)
        unanswered = []
        for form in self.translator.placeholders:
            masks = [mask(outcome.sentence, outcome.terms, form) for outcome in pending]
            requests = [(outcome.key, masked.text) for outcome, masked in zip(pending, masks, strict=True)]
            answers = line.ask(requests, send)
            again = []
            for outcome, masked, request in zip(pending, masks, requests, strict=True):
                if request not in answers:
                    unanswered.append(request)
                    outcome.fail("translation-failed", OVER_BUDGET)
                elif not outcome.take(masked, answers[request]) and outcome.terms:
                    again.append(outcome)
            pending = again
        return list(dict.fromkeys(unanswered))

    def _round_trip(self, outcomes: list[Outcome], least: float, send: bool) -> list[Request]:
        from sacrebleu.metrics.chrf import CHRF

        metric = CHRF()
        made = [outcome for outcome in outcomes if outcome.attempts and not outcome.reason]
        requests = [(outcome.key, outcome.text or "") for outcome in made]
        answers = _Line(self, self.target, self.source, False, made).ask(requests, send)
        for request, outcome in zip(requests, made, strict=True):
            if request not in answers:
                outcome.fail("translation-failed", OVER_BUDGET)
            elif send and (score := metric.sentence_score(answers[request], [outcome.sentence]).score) < least:
                outcome.fail("round-trip", f"chrF {score:.0f}, below {least:g}: {answers[request]}")
        return [request for request in requests if request not in answers]


class _Line:
    """The translator in one direction, behind the store and the desk's allowance."""

    def __init__(self, desk: Desk, source: str, target: str, sample: bool, outcomes: Iterable[Outcome]) -> None:
        self._desk = desk
        self._translate = partial(desk.translator.translate, source=source, target=target, sample=sample)
        search = f" top_k={desk.settings.top_k}" if sample else ""
        self._store = TranslationStore(desk.cache, desk.translator.fingerprint() + search, source, target)
        self._known = self._store.load([outcome.key for outcome in outcomes])

    def ask(self, requests: list[Request], send: bool) -> dict[Request, str]:
        """Return clean answers, which are empty where the translator failed. A request not sent has none."""
        if send:
            self._send([request for request in dict.fromkeys(requests) if request not in self._known])
        answered = [request for request in requests if request in self._known]
        texts = normalise(pl.Series([self._known[request] or "" for request in answered], dtype=pl.String))
        return dict(zip(answered, texts, strict=True))

    def _send(self, requests: list[Request]) -> None:
        desk = self._desk
        affordable = []
        for request in requests:
            if len(request[1]) <= desk.allowance:
                desk.allowance -= len(request[1])
                affordable.append(request)
        texts = [text for _, text in affordable]
        for call in calls(texts, desk.translator):
            answers = dict(zip(affordable[call], self._translate(texts[call]), strict=True))
            self._known |= answers
            # A model would fail in the same way again. A service may not, and a refusal costs nothing.
            paid = desk.translator.dollars_per_million_characters
            self._store.save({request: text for request, text in answers.items() if text is not None or not paid})
