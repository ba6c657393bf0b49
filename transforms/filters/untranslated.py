from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from schemas.options import Share
from transforms.arrays.compiled import compiled
from transforms.filters.base import Fault, Filter, Scores, Values
from transforms.filters.cells import Cells
from transforms.text.characters import OTHER_SCRIPT
from transforms.text.words import Words

_SLOTS = 1 << 14


class UntranslatedFilter(Filter):
    """One cell is a copy of the other."""

    reason = "untranslated"
    yields_to_people = True

    max_share: Share = 0.85
    """Greatest share of words that two cells may have in common."""

    def score_pair(self, first: Cells, second: Cells) -> dict[str, Values]:
        return {"copied": shared_words(first.words, second.words)}

    def decide_pair(self, scores: Scores) -> Iterator[Fault]:
        copied = scores["copied"]
        yield Fault(copied > self.max_share, pl.format("share of words copied {}", copied.round(2)))


def shared_words(ours: Words, theirs: Words) -> NDArray[np.float32]:
    """The share of each cell's words in `theirs` that the same cell has in `ours`."""
    # Numbers and one-letter variables are the same in a good translation.
    counted = (theirs.scripts >= OTHER_SCRIPT) & (theirs.lengths > 1)
    share = theirs.per_cell(also_in(theirs, ours) & counted) / np.maximum(theirs.per_cell(counted), 1)
    return np.where(ours.keys == theirs.keys, 1, share).astype(np.float32)


def also_in(words: Words, others: Words) -> NDArray[np.bool_]:
    """Whether each word is in the same cell of `others` too."""
    found = np.empty(len(words.hashes), np.bool_)
    _mark_shared(others.offsets, others.hashes, words.offsets, words.hashes, np.zeros(_SLOTS, np.int64), found)
    return found


@compiled
def _mark_shared(offsets: Any, words: Any, other_offsets: Any, other_words: Any, seen: Any, found: Any) -> None:
    for cell in range(len(offsets) - 1):
        for at in range(offsets[cell], offsets[cell + 1]):
            seen[words[at] % _SLOTS] = cell << 32 | words[at]
        for at in range(other_offsets[cell], other_offsets[cell + 1]):
            found[at] = seen[other_words[at] % _SLOTS] == cell << 32 | other_words[at]
