"""Send a translator only what the store cannot answer and the budget allows, and store each answer as it comes."""

import math
import threading
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from transforms.translate.interface import LanguagePair, Translator, calls
from transforms.translate.store import StoreEntry, TranslationStore

# Calls that run side by side are stored together, so that the store does not get a file for each sentence.
ANSWERS_IN_A_FILE = 64


@dataclass
class Allowance:
    """What may still be spent, in the translator's unit."""

    left: float = math.inf
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @classmethod
    def of(cls, budget: int | None) -> "Allowance":
        return cls(math.inf if budget is None else budget)

    @property
    def is_limited(self) -> bool:
        return math.isfinite(self.left)

    def take(self, size: int) -> bool:
        with self._lock:
            if enough := size <= self.left:
                self.left -= size
            return enough

    def correct(self, expected: int, spent: int) -> None:
        with self._lock:
            self.left += expected - spent


class Sender:
    """For one direction, and the sentences with these keys. Without a store, it remembers only its own answers."""

    def __init__(
        self,
        translator: Translator,
        pair: LanguagePair,
        store: TranslationStore | None,
        keys: Iterable[int],
        sample: bool = False,
    ) -> None:
        self._translator, self._pair, self._store, self._sample = translator, pair, store, sample
        self.answers = store.load(list(keys)) if store else {}
        self._unsaved: dict[StoreEntry, str | None] = {}
        self._lock, self._stopped = threading.Lock(), threading.Event()

    def send(self, sizes: Mapping[StoreEntry, int], allowance: Allowance) -> None:
        """Add to `answers`. A request that the allowance does not cover gets no entry."""
        threads = self._translator.calls_at_once
        try:
            if threads == 1:
                for call in self._calls(sizes):
                    self._call(call, allowance)
                return
            with ThreadPoolExecutor(threads) as pool:
                list(pool.map(lambda call: self._call(call, allowance), self._calls(sizes)))
        finally:
            self._save(1)

    def _calls(self, sizes: Mapping[StoreEntry, int]) -> Iterator[dict[StoreEntry, int]]:
        new = [entry for entry in sizes if entry not in self.answers]
        for call in calls([request for _, request in new], self._translator):
            yield {entry: sizes[entry] for entry in new[call]}

    def _call(self, sizes: dict[StoreEntry, int], allowance: Allowance) -> None:
        entries = [entry for entry, size in sizes.items() if allowance.take(size)]
        if not entries or self._stopped.is_set():
            return
        try:
            texts, spent = self._translator.answer([request for _, request in entries], self._pair, self._sample)
        except BaseException:
            self._stopped.set()
            raise
        if spent is not None:
            allowance.correct(sum(sizes[entry] for entry in entries), spent)
        with self._lock:
            for entry, text in zip(entries, texts, strict=True):
                self.answers[entry] = text
                if text is not None or self._translator.fails_alike:
                    self._unsaved[entry] = text
        self._save(1 if self._translator.calls_at_once == 1 else ANSWERS_IN_A_FILE)

    def _save(self, fewest: int) -> None:
        with self._lock:
            if len(self._unsaved) < fewest:
                return
            answers, self._unsaved = self._unsaved, {}
        if self._store:
            self._store.save(answers)
