"""The one rule by which a cell repeats a held-out sentence: it has its key or, from four words, its run of words."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from schemas.languages import get_language
from transforms.arrays.compiled import compiled, unsigned
from transforms.arrays.hashing import GOLDEN_RATIO, Hashes
from transforms.arrays.lists import Offsets, flatten, group
from transforms.text.sentences import split_sentences
from transforms.text.words import Words, find_words

# "Yes." in a test set is no reason to drop every longer cell that has it.
FEWEST_RUN_WORDS = 4
# Of the table that spares most places in a cell a search. This many for each sentence leave few false alarms.
SLOTS_PER_SENTENCE = 64

# `start` is a hash of a sentence's first four words, and `run` of them all.
ENTRIES = pl.Schema({"owner": pl.UInt32, "key": pl.UInt64, "start": pl.UInt64, "run": pl.UInt64, "words": pl.Int64})


def sentence_entries(texts: pl.Series, languages: Sequence[str]) -> pl.DataFrame:
    """An entry for each text, and for each sentence of one that has several. Its `owner` is the text's place."""
    whole = texts.to_frame("text").with_row_index("owner")
    pieces = pl.concat([whole, *(_inner_sentences(whole, language) for language in languages)])
    words = find_words(pieces["text"])
    starts, runs = np.zeros((2, len(pieces)), np.uint64)
    _hash_sentences(words.offsets, words.hashes.astype(np.uint16), starts, runs)
    entries = pieces.select("owner").with_columns(key=words.keys, start=starts, run=runs, words=words.counts)
    return entries.filter(pl.col("words") > 0).unique(maintain_order=True).sort("owner", maintain_order=True)


def _inner_sentences(whole: pl.DataFrame, language: str) -> pl.DataFrame:
    marks = pl.escape_regex(get_language(language).sentence_marks)
    several = whole.filter(pl.col("text").str.contains(rf"[{marks}].*\w"))
    sentences = pl.Series([split_sentences(text, language) for text in several["text"]], dtype=pl.List(pl.String))
    return several.with_columns(text=sentences).explode("text")


class StoredWords(NamedTuple):
    """As much of `Words` as a search needs. Sixteen bits tell a word from another in a run of four or more."""

    offsets: Offsets
    keys: Hashes
    hashes: NDArray[np.uint16]


def word_lists(words: Words) -> pl.Series:
    """Each cell's words, to be stored so that no later step need find them again."""
    return group(pl.Series(words.hashes.astype(np.uint16)), words.offsets)


def stored_words(lists: pl.Series, keys: pl.Series) -> StoredWords:
    hashes, offsets = flatten(lists)
    return StoredWords(offsets, keys.to_numpy(), hashes.to_numpy())


class Matches(NamedTuple):
    # The cells that repeat a sentence, and for each the first owner of one such sentence.
    cells: pl.Series
    owners: pl.Series
    # The hashes of all that they repeat.
    keys: Hashes
    runs: Hashes


class SentenceIndex:
    def __init__(self, entries: pl.DataFrame) -> None:
        self._entries = entries
        self._keys = entries.unique("key", keep="first").sort("key")
        long = entries.filter(pl.col("words") >= FEWEST_RUN_WORDS)
        self._runs = long.unique("run", keep="first").sort("run")
        self._starts = long.select("start", "words").unique().sort("start", "words")

    def find(self, words: Words | StoredWords) -> Matches:
        keys, runs = (np.array(column) for column in (self._keys["key"], self._runs["run"]))
        by_run, seen = np.full(len(words.keys), -1, np.int64), np.zeros(len(runs), np.bool_)
        starts, lengths = (np.array(column) for column in self._starts)
        _find_runs(words.offsets, words.hashes.astype(np.uint16), *self._slots, starts, lengths, runs, by_run, seen)
        places = np.searchsorted(keys, words.keys)
        equal = (np.append(keys, np.uint64(0))[places] == words.keys) & (np.diff(words.offsets) > 0)
        owners = np.append(self._runs["owner"].to_numpy(), 0)[by_run]
        owners[equal] = self._keys["owner"].to_numpy()[places[equal]]
        cells = np.flatnonzero(equal | (by_run >= 0))
        return Matches(pl.Series(cells), pl.Series(owners[cells]), words.keys[equal], runs[seen])

    def repeated_owners(self, matches: Matches) -> pl.Series:
        """Every owner of a sentence that was matched."""
        found = [
            pl.col(name).is_in(pl.Series(own).implode()) for name, own in (("key", matches.keys), ("run", matches.runs))
        ]
        return self._entries.filter(pl.any_horizontal(found))["owner"].unique()

    @cached_property
    def _slots(self) -> tuple[NDArray[np.bool_], np.uint64]:
        """Whether any sentence's `start` has these leading bits, and the shift that leaves them."""
        bits = (SLOTS_PER_SENTENCE * len(self._starts) + 1).bit_length()
        slots, shift = np.zeros(1 << bits, np.bool_), np.uint64(64 - bits)
        slots[self._starts["start"].to_numpy() >> shift] = True
        return slots, shift


@compiled
def _slid(window: Any, word: Any) -> Any:
    """A window has the last four words."""
    return window << np.uint64(16) | np.uint64(word)


@compiled
def _extended(state: Any, hashes: Any, first: Any, stop: Any) -> Any:
    for word in range(first, stop):
        state = (state ^ np.uint64(hashes[np.uint64(word)])) * GOLDEN_RATIO
        state ^= state >> np.uint64(29)
    return state


@compiled
def _lower_bound(values: Any, wanted: Any) -> int:
    low, high = 0, len(values)
    while low < high:
        middle = (low + high) >> 1
        if values[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low


@compiled
def _hash_sentences(offsets: Any, hashes: Any, starts: Any, runs: Any) -> None:
    for cell in range(len(runs)):
        first, stop = offsets[cell], offsets[cell + 1]
        window = np.uint64(0)
        for word in range(first, min(first + FEWEST_RUN_WORDS, stop)):
            window = _slid(window, hashes[word])
        starts[cell] = window * GOLDEN_RATIO
        runs[cell] = _extended(GOLDEN_RATIO, hashes, first, stop)


@compiled
def _find_runs(
    offsets: Any, hashes: Any, slots: Any, shift: Any, starts: Any, lengths: Any, runs: Any, by_run: Any, seen: Any
) -> None:
    for cell in range(len(by_run)):
        first, stop = offsets[cell], offsets[cell + 1]
        window = np.uint64(0)
        for last in unsigned(first, stop):
            window = _slid(window, hashes[last])
            start, at = window * GOLDEN_RATIO, np.int64(last) + 1 - FEWEST_RUN_WORDS
            if not slots[start >> shift] or at < first:
                continue
            entry, run, end = _lower_bound(starts, start), GOLDEN_RATIO, at
            while entry < len(starts) and starts[entry] == start and at + lengths[entry] <= stop:
                run, end = _extended(run, hashes, end, at + lengths[entry]), at + lengths[entry]
                place = _lower_bound(runs, run)
                # A whole cell goes by its key, which also sees operators.
                if end - at < stop - first and place < len(runs) and runs[place] == run:
                    by_run[cell], seen[place] = place, True
                entry += 1
