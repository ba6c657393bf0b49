"""Pairs in which one cell is a copy of the other."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from transforms.arrays.compiled import compiled
from transforms.filters.base import Cells, Rule, Scores
from transforms.text.characters import OTHER_SCRIPT
from transforms.text.words import Words

_SLOTS = 1 << 14


def measure_pair(first: Cells, second: Cells) -> dict[str, Scores]:
    return {"copied": shared_words(first.words, second.words)}


def shared_words(ours: Words, theirs: Words) -> NDArray[np.float32]:
    """The share of each cell's words in `theirs` that the same cell has in `ours`."""
    # Numbers and one-letter variables are the same in a good translation.
    counted = (theirs.scripts >= OTHER_SCRIPT) & (theirs.lengths > 1)
    found = np.empty(len(counted), np.bool_)
    _mark_shared(ours.offsets, ours.hashes, theirs.offsets, theirs.hashes, np.zeros(_SLOTS, np.int64), found)
    share = theirs.per_cell(found & counted) / np.maximum(theirs.per_cell(counted), 1)
    return np.where(ours.keys == theirs.keys, 1, share).astype(np.float32)


@compiled
def _mark_shared(offsets: Any, words: Any, other_offsets: Any, other_words: Any, seen: Any, found: Any) -> None:
    for cell in range(len(offsets) - 1):
        for at in range(offsets[cell], offsets[cell + 1]):
            seen[words[at] % _SLOTS] = cell << 32 | words[at]
        for at in range(other_offsets[cell], other_offsets[cell + 1]):
            found[at] = seen[other_words[at] % _SLOTS] == cell << 32 | other_words[at]


RULES = (
    Rule(
        "untranslated",
        lambda score, settings: score("copied") > settings.untranslated.max_share,
        lambda score: pl.format("share of words copied {}", score("copied").round(2)),
        on_pair=True,
    ),
)
