"""Clues to a row's translation that need no lexicon, and so can be had for every offset at once.

Its length is one. A name or a number sounds the same on both sides. And a word that comes again after so many rows has
a translation that comes again after as many, whatever that translation is.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from transforms.text.words import Words

Indexes = NDArray[np.int64]
# For each row and each offset from `-reach` to `reach`, the log-odds that this pair is right.
Fits = NDArray[np.float32]

# The share of rows that are wrong even at the right offset.
NOISE = 0.08
# A translation keeps a clue this often.
KEPT = 0.3
# A clue that a greater share of the rows has says little, and would take most of the time.
COMMONEST = 0.1
# A key and a row are sorted as one number.
ROW_BITS = 31


class _Clues(NamedTuple):
    """Sorted by key and then by row, each pair once. A key is a sound, or a distance between rows."""

    keys: Indexes
    rows: Indexes

    @classmethod
    def of(cls, keys: NDArray[np.integer], rows: Indexes) -> "_Clues":
        both = np.sort(keys.astype(np.int64) << ROW_BITS | rows)
        both = both[np.diff(both, prepend=-1) > 0]
        return cls(both >> ROW_BITS, both % (1 << ROW_BITS))

    def count_of(self, keys: Indexes) -> Indexes:
        return np.searchsorted(self.keys, keys, "right") - np.searchsorted(self.keys, keys)


def length_fits(first: pl.Series, second: pl.Series, reach: int) -> Fits:
    lengths = [texts.str.len_bytes().to_numpy() for texts in (first, second)]
    ours, theirs = (np.log(found + 4, dtype=np.float32) for found in lengths)
    ours, theirs = ours - ours.mean(), theirs - theirs.mean()
    # Lengths vary less, in proportion, the longer the sentences are.
    spread = np.sqrt(0.012 + 1.5 / (lengths[0] + 4), dtype=np.float32)
    by_chance = np.maximum(theirs.std(), spread)
    nearby = np.lib.stride_tricks.sliding_window_view(np.pad(theirs, reach, constant_values=np.nan), 2 * reach + 1).T
    log_ratio = np.log(by_chance / spread) + (nearby / by_chance) ** 2 / 2 - ((nearby - ours) / spread) ** 2 / 2
    fits = np.log(NOISE + (1 - NOISE) * np.exp(np.minimum(log_ratio, 3)))
    return np.ascontiguousarray(np.nan_to_num(fits, nan=np.log(NOISE)).T, np.float32)


def clue_fits(first: Words, second: Words, reach: int) -> Fits:
    """What sounds and repeats add to the fits by length."""
    count, width = len(first.keys), 2 * reach + 1
    our_sounds, their_sounds = (_Clues.of(words.sounds, _rows_of(words)) for words in (first, second))
    _, rows, offsets, shared = _matches(our_sounds, their_sounds, reach, count)
    places, worths = [rows * width + offsets + reach], [_worth(shared, count)]
    distances, rows, offsets, shared = _matches(_repeats(first), _repeats(second), reach, count)
    # A repeat speaks for both of its rows.
    places += [(rows + later) * width + offsets + reach for later in (0, distances)]
    worths += [_worth(shared, count - distances) / 2] * 2
    sums = np.bincount(np.concatenate(places), np.concatenate(worths), count * width)
    return sums.reshape(count, width).astype(np.float32)


def _rows_of(words: Words) -> Indexes:
    return np.repeat(np.arange(len(words.keys)), words.counts)


def _repeats(words: Words) -> _Clues:
    """The distance from each row to the next that has one of its stems."""
    stems, rows = _Clues.of(words.stems, _rows_of(words))
    again = np.flatnonzero(stems[1:] == stems[:-1])
    return _Clues.of(rows[again + 1] - rows[again], rows[again])


def _matches(ours: _Clues, theirs: _Clues, reach: int, count: int) -> tuple[Indexes, Indexes, Indexes, Indexes]:
    """The key, row and offset of each clue that both sides have within reach, and how many rows of a side have it."""
    shared = np.maximum(ours.count_of(ours.keys), theirs.count_of(ours.keys))
    here, there = (side.keys << ROW_BITS | side.rows for side in (ours, theirs))
    starts, stops = np.searchsorted(there, [here - reach, here + reach + 1])
    sizes = (stops - starts) * (shared <= COMMONEST * count)
    clues = np.repeat(np.arange(len(here)), sizes)
    partners = np.arange(len(clues)) + (stops - np.cumsum(sizes))[clues]
    return ours.keys[clues], ours.rows[clues], there[partners] - here[clues], shared[clues]


def _worth(shared: Indexes, possible: Indexes | int) -> NDArray[np.float64]:
    return np.log1p(KEPT * possible / (shared + 1))
