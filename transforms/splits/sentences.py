"""The one rule by which a cell repeats a held-out sentence: it has its key or, from four words, its run of words."""

from collections.abc import Sequence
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
SLOTS_PER_SENTENCE = 16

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


class _SortedHashes(NamedTuple):
    """With a table that leads from a hash's leading bits to the first that has them, or past the last."""

    hashes: Hashes
    places: NDArray[np.int32]
    shift: np.uint64

    @classmethod
    def of(cls, column: pl.Series) -> "_SortedHashes":
        hashes, bits = np.array(column), (SLOTS_PER_SENTENCE * len(column) + 1).bit_length()
        places, shift = np.full(1 << bits, len(hashes), np.int32), np.uint64(64 - bits)
        slots, firsts = np.unique(hashes >> shift, return_index=True)
        places[slots] = firsts
        return cls(hashes, places, shift)


class SentenceIndex:
    def __init__(self, entries: pl.DataFrame) -> None:
        self._entries = entries
        long = entries.filter(pl.col("words") >= FEWEST_RUN_WORDS)
        keys, runs = entries.unique("key", keep="first").sort("key"), long.unique("run", keep="first").sort("run")
        starts = long.select("start", "words").unique().sort("start", "words")
        self._keys, self._runs, self._starts = map(_SortedHashes.of, (keys["key"], runs["run"], starts["start"]))
        self._lengths = np.array(starts["words"])
        self._key_owners, self._run_owners = keys["owner"].to_numpy(), runs["owner"].to_numpy()

    def find(self, words: Words | StoredWords) -> Matches:
        by_key, by_run = np.full((2, len(words.keys)), -1, np.int64)
        seen = np.zeros(len(self._run_owners), np.bool_)
        _find_keys(words.offsets, np.array(words.keys), self._keys, by_key)
        _find_runs(words.offsets, words.hashes.astype(np.uint16), self._starts, self._lengths, self._runs, by_run, seen)
        equal = by_key >= 0
        owners = np.append(self._run_owners, 0)[by_run]
        owners[equal] = self._key_owners[by_key[equal]]
        cells = np.flatnonzero(equal | (by_run >= 0))
        return Matches(pl.Series(cells), pl.Series(owners[cells]), words.keys[equal], self._runs.hashes[seen])

    def repeated_owners(self, matches: Matches) -> pl.Series:
        """Every owner of a sentence that was matched."""
        found = [
            pl.col(name).is_in(pl.Series(own).implode()) for name, own in (("key", matches.keys), ("run", matches.runs))
        ]
        return self._entries.filter(pl.any_horizontal(found))["owner"].unique()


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
def _place(known: Any, wanted: Any) -> Any:
    """Where a hash first is among the sorted ones, or -1."""
    place = np.int64(known.places[wanted >> known.shift])
    while place < len(known.hashes) and known.hashes[place] < wanted:
        place += 1
    return place if place < len(known.hashes) and known.hashes[place] == wanted else -1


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
def _find_keys(offsets: Any, keys: Any, known: Any, by_key: Any) -> None:
    for cell in range(len(keys)):
        if offsets[cell] < offsets[cell + 1]:
            by_key[cell] = _place(known, keys[cell])


@compiled
def _find_runs(offsets: Any, hashes: Any, starts: Any, lengths: Any, runs: Any, by_run: Any, seen: Any) -> None:
    for cell in range(len(by_run)):
        first, stop = offsets[cell], offsets[cell + 1]
        window = np.uint64(0)
        for last in unsigned(first, stop):
            window = _slid(window, hashes[last])
            start, at = window * GOLDEN_RATIO, np.int64(last) + 1 - FEWEST_RUN_WORDS
            entry = _place(starts, start)
            if entry < 0 or at < first:
                continue
            run, end = GOLDEN_RATIO, at
            while entry < len(lengths) and starts.hashes[entry] == start and at + lengths[entry] <= stop:
                run, end = _extended(run, hashes, end, at + lengths[entry]), at + lengths[entry]
                place = _place(runs, run)
                # A whole cell goes by its key, which also sees operators.
                if end - at < stop - first and place >= 0:
                    by_run[cell], seen[place] = place, True
                entry += 1
