"""Translate sentences in one direction: keep their terms, pay for nothing twice, and say why one failed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

import polars as pl

from schemas.translation import Method, TranslateSettings
from transforms.text.normalise import normalise
from transforms.text.terms import Glossary, find_terms
from transforms.translate.attempts import Translation, store_key
from transforms.translate.interface import BadAnswerError, LanguagePair, Surroundings, Translator
from transforms.translate.masking import mask
from transforms.translate.noise import add_noise
from transforms.translate.sending import Allowance, Sender
from transforms.translate.store import StoreEntry, TranslationStore

OVER_BUDGET = "not sent, because translate.budget was spent"


class Workload(NamedTuple):
    """What the store cannot answer."""

    sentences: int
    # In the translator's unit.
    size: int

    @classmethod
    def total(cls, workloads: Iterable["Workload"]) -> "Workload":
        every = list(workloads)
        return cls(sum(workload.sentences for workload in every), sum(workload.size for workload in every))


@dataclass
class SentenceTranslator:
    translator: Translator
    source: str
    target: str
    settings: TranslateSettings
    # Where the store is. With None, nothing is stored.
    cache: str | None
    glossary: Glossary = field(default_factory=Glossary)
    method: Method = "beam"
    allowance: Allowance = field(default_factory=Allowance)

    def cost(self, sentences: Iterable[str], surroundings: Mapping[str, Surroundings] | None = None) -> Workload:
        """It leaves out the further attempts that a lost term may need."""
        translations = self._distinct(sentences, surroundings or {})
        unanswered = self._attempt(translations, send=False)
        size = sum(unanswered.values())
        if self.settings.round_trip is None:
            return Workload(len(unanswered), size)
        # A translation not yet made is taken to be as long as its source.
        returns = self._round_trip(translations, self.settings.round_trip, send=False)
        return Workload(len(unanswered) + len(returns), 2 * size + sum(returns.values()))

    def translate(
        self, sentences: Sequence[str], surroundings: Mapping[str, Surroundings] | None = None
    ) -> list[Translation]:
        translations = self._distinct(sentences, surroundings or {})
        self._attempt(translations, send=True)
        if self.settings.round_trip is not None:
            self._round_trip(translations, self.settings.round_trip, send=True)
        if self.method == "noise":
            for made in translations:
                made.text = made.text and add_noise(made.text, made.terms)
        by_sentence = {made.sentence: made for made in translations}
        return [by_sentence[sentence] for sentence in sentences]

    def _distinct(self, sentences: Iterable[str], surroundings: Mapping[str, Surroundings]) -> list[Translation]:
        """One for each distinct sentence, in the store's order."""
        translations = []
        for text in set(sentences):
            terms = find_terms(text, self.source, self.target, self.glossary)
            translations.append(
                Translation(text, store_key(text, terms), terms, surroundings.get(text, Surroundings()))
            )
        return sorted(translations, key=attrgetter("key", "sentence"))

    def _attempt(self, translations: list[Translation], send: bool) -> dict[StoreEntry, int]:
        """Try each kind of placeholder until a sentence keeps its terms. Return the unanswered requests' sizes."""
        pair = self.source, self.target
        pending = [made for made in translations if not made.copy_if_wordless(self.target)]
        sender = self._sender(pair, pending, sample=self.method == "sampling")
        unanswered = {}
        for form in self.translator.placeholders:
            masks = [mask(made.sentence, made.terms, form) for made in pending]
            entries, sizes = [], {}
            for made, masked in zip(pending, masks, strict=True):
                shown_terms = {} if form else made.expected_terms
                request = self.translator.request(masked.text, pair, made.surroundings, shown_terms)
                entries.append((made.key, request))
                sizes[made.key, request] = self.translator.size(request, masked.text)
            if send:
                sender.send(sizes, self.allowance)
            answers = self._read(sender, entries, [masked.text for masked in masks], pair)
            again = []
            for made, masked, entry, answer in zip(pending, masks, entries, answers, strict=True):
                if entry not in sender.answers:
                    unanswered[entry] = sizes[entry]
                    made.fail("translation-failed", OVER_BUDGET)
                elif not made.take(masked, answer, self.target) and made.terms:
                    again.append(made)
            pending = again
        return unanswered

    def _round_trip(self, translations: list[Translation], least: float, send: bool) -> dict[StoreEntry, int]:
        from sacrebleu.metrics.chrf import CHRF

        metric, pair = CHRF(), (self.target, self.source)
        good = [made for made in translations if made.attempts and not made.reason]
        texts = [made.text or "" for made in good]
        entries = [(made.key, self.translator.request(made.text or "", pair, Surroundings(), {})) for made in good]
        sizes = {entry: self.translator.size(entry[1], text) for entry, text in zip(entries, texts, strict=True)}
        sender = self._sender(pair, good)
        if send:
            sender.send(sizes, self.allowance)
        for made, entry, answer in zip(good, entries, self._read(sender, entries, texts, pair), strict=True):
            back = answer if isinstance(answer, str) else ""
            if entry not in sender.answers:
                made.fail("translation-failed", OVER_BUDGET)
            elif send and (score := metric.sentence_score(back, [made.sentence]).score) < least:
                made.fail("round-trip", f"chrF {score:.0f}, below {least:g}: {back}")
        return {entry: size for entry, size in sizes.items() if entry not in sender.answers}

    def _sender(self, pair: LanguagePair, translations: list[Translation], sample: bool = False) -> Sender:
        search = f" top_k={self.settings.top_k}" if sample else ""
        store = TranslationStore(self.cache, self.translator.fingerprint() + search, *pair) if self.cache else None
        return Sender(self.translator, pair, store, (made.key for made in translations), sample)

    def _read(
        self, sender: Sender, entries: list[StoreEntry], texts: list[str], pair: LanguagePair
    ) -> list[str | BadAnswerError]:
        """Clean answers, which are empty where the translator gave none."""
        found, faults = [""] * len(entries), {}
        for place, (entry, text) in enumerate(zip(entries, texts, strict=True)):
            try:
                if answer := sender.answers.get(entry):
                    found[place] = self.translator.read_answer(answer, text, pair)
            except BadAnswerError as fault:
                faults[place] = fault
        return [faults.get(place, text) for place, text in enumerate(normalise(pl.Series(found, dtype=pl.String)))]
