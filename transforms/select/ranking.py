"""Find the N highest of any number of rows, from histograms, so that no task holds them all."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from transforms.arrays.hashing import Hashes, fractions

# A row's rank is one of so many levels. Level 0 is for the rows that do not compete.
LEVELS = 4096
# The likeness at which the levels end, on either side of zero.
MOST_LIKENESS = 4.0
# A score's log-odds can be no greater, since it is stored in 32 bits.
MOST_LOG_ODDS = 17.0

Levels = NDArray[np.uint16]


def likeness_levels(likeness: NDArray[Any]) -> Levels:
    return _levels(likeness / MOST_LIKENESS)


def score_levels(scores: NDArray[Any], ids: Hashes) -> Levels:
    """Rows that are equally sure go by their ids, and so come from the whole corpus. One with no score comes last."""
    with np.errstate(divide="ignore"):
        log_odds = np.log(scores, dtype=np.float64) - np.log1p(-scores, dtype=np.float64)
    log_odds = np.clip(np.nan_to_num(log_odds, nan=-MOST_LOG_ODDS), -MOST_LOG_ODDS, MOST_LOG_ODDS)
    return _levels((log_odds + fractions(ids) / 2) / (MOST_LOG_ODDS + 1))


def _levels(values: NDArray[Any]) -> Levels:
    return np.asarray(np.clip(np.floor((values + 1) * LEVELS / 2), 1, LEVELS - 1), np.uint16)


def find_cut(histograms: Iterable[NDArray[np.int64]], wanted: int | None) -> tuple[int, int]:
    """The lowest level that is kept, and how many of its rows. With no number wanted, all above the middle are."""
    counts = sum(histograms, np.zeros(LEVELS, np.int64))
    if wanted is None:
        return LEVELS // 2, int(counts[LEVELS // 2])
    above = np.cumsum(counts[::-1])[::-1] - counts
    level = max(int(np.argmax(above < wanted)), 1)
    return level, min(wanted - int(above[level]), int(counts[level]))


def left_out(levels: Levels, level: int, ties: int) -> NDArray[np.bool_]:
    """Of the rows at the cut's own level, the first `ties` are kept."""
    at_cut = levels == level
    return np.asarray((levels > 0) & ((levels < level) | (at_cut & (np.cumsum(at_cut) > ties))))
