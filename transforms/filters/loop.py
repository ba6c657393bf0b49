from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import PositiveInt

from transforms.arrays.compiled import compiled
from transforms.filters.base import Fault, Filter, Scores, Values
from transforms.filters.cells import Cells

LONGEST_PHRASE = 16


class LoopFilter(Filter):
    """A phrase repeats over and over."""

    reason = "loop"
    yields_to_people = True

    max_words: PositiveInt = 4
    """Most words that a phrase said three times or more may add to a cell, when the other cell does not repeat."""
    max_words_alone: PositiveInt = 24
    """The same, whatever the other cell does, and in a monolingual corpus."""

    def score_cell(self, cells: Cells) -> dict[str, Values]:
        return {"repeated": repeated_words(cells)}

    def decide_cell(self, scores: Scores) -> Iterator[Fault]:
        yield Fault(scores["repeated"] > self.max_words_alone, pl.format("{} repeated words", scores["repeated"]))

    def decide_pair(self, scores: Scores) -> Iterator[Fault]:
        # A speaker who says "plus one plus one plus one" does so in both languages.
        sides = [side["repeated"] for side in scores.sides]
        most, least = pl.max_horizontal(sides), pl.min_horizontal(sides)
        yield Fault((most > self.max_words) & (most > 3 * least), pl.format("{} repeated words against {}", *sides))


def repeated_words(cells: Cells) -> NDArray[np.int32]:
    """The most words that a phrase adds to each cell by being said three times or more in a row."""
    surplus = np.zeros(len(cells.texts), np.int32)
    _repeated_words(cells.words.offsets, cells.words.hashes, surplus)
    return surplus


@compiled
def _repeated_words(offsets: Any, words: Any, surplus: Any) -> None:
    for cell in range(len(surplus)):
        start, end = offsets[cell], offsets[cell + 1]
        for period in range(1, min(LONGEST_PHRASE, (end - start) // 3) + 1):
            # Such a run matches over two periods, so it cannot hide between these probes.
            probe = start + period
            while probe < end:
                if words[probe] == words[probe - period]:
                    first = probe
                    while first > start + period and words[first - 1] == words[first - 1 - period]:
                        first -= 1
                    while probe < end and words[probe] == words[probe - period]:
                        probe += 1
                    if probe - first >= 2 * period:
                        surplus[cell] = max(surplus[cell], probe - first)
                probe += 2 * period
