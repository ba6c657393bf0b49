"""The lexicon as arrays."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from transforms.arrays.compiled import compiled
from transforms.lexicon.passages import Passages
from transforms.text.words import Words

UNKNOWN = 0
_SLOTS = 1 << 20
_SEEN_SLOTS = 1 << 14


class Bags(NamedTuple):
    """The distinct words of each cell: saying a word twice is no more evidence than saying it once."""

    offsets: NDArray[np.int64]
    ids: NDArray[np.uint32]
    sounds: NDArray[np.uint16]


@dataclass(frozen=True)
class StemIndex:
    # A word's id is its stem's place here; place 0 is `UNKNOWN`. Frequent stems come last.
    stems: NDArray[np.uint32]
    # A word with each stem, if the lexicon came from a file.
    spellings: pl.Series | None = None

    @cached_property
    def _slots(self) -> NDArray[np.uint32]:
        # The rarer of two stems in one slot becomes unknown, which is cheaper than probing and loses next to nothing.
        slots = np.zeros(_SLOTS, np.uint32)
        np.maximum.at(slots, self.stems % _SLOTS, np.arange(len(self.stems), dtype=np.uint32))
        return slots

    def ids(self, stems: NDArray[np.uint32]) -> NDArray[np.uint32]:
        ids = self._slots[stems % _SLOTS]
        return np.where(self.stems[ids] == stems, ids, np.uint32(UNKNOWN))

    def bags(self, words: Words | Passages) -> Bags:
        bags = Bags(np.zeros_like(words.offsets), np.empty_like(words.stems), np.empty_like(words.sounds))
        seen = np.full(_SEEN_SLOTS, -1, np.int64)
        _fill_bags(words.offsets, words.stems, words.sounds, self._slots, self.stems, seen, *bags)
        return Bags(bags.offsets, bags.ids[: bags.offsets[-1]], bags.sounds[: bags.offsets[-1]])


class Table(NamedTuple):
    """One direction. The entries of source word `s` are `offsets[s]:offsets[s + 1]`."""

    offsets: NDArray[np.int64]
    targets: NDArray[np.uint32]
    # How many times likelier than by chance the source word makes the target word.
    lifts: NDArray[np.float32]
    # For each target word: the share of its occurrences that no source word explained, and its chance rate.
    unexplained: NDArray[np.float32]
    rates: NDArray[np.float32]


@dataclass(frozen=True)
class Lexicon:
    """For two languages. `tables[0]` explains words of the second by those of the first."""

    vocabularies: tuple[StemIndex, StemIndex]
    tables: tuple[Table, Table]

    def bags(self, first: Words, second: Words) -> tuple[Bags, Bags]:
        return self.vocabularies[0].bags(first), self.vocabularies[1].bags(second)


@compiled
def _fill_bags(
    offsets: Any, stems: Any, sounds: Any, slots: Any, known: Any, seen: Any,
    bag_offsets: Any, ids: Any, bag_sounds: Any,
) -> None:  # fmt: skip
    size = 0
    for cell in range(len(offsets) - 1):
        for at in range(offsets[cell], offsets[cell + 1]):
            stem = stems[at]
            word = slots[stem % _SLOTS]
            ids[size], bag_sounds[size] = word if known[word] == stem else UNKNOWN, sounds[at]
            size += seen[stem % _SEEN_SLOTS] != cell << 32 | stem
            seen[stem % _SEEN_SLOTS] = cell << 32 | stem
        bag_offsets[cell + 1] = size
