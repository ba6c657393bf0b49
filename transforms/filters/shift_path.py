"""Choose each row's offset from how well the row fits the cells around it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from transforms.arrays.compiled import compiled
from transforms.filters.shift_clues import NOISE, Fits

Offsets = NDArray[np.int64]

# The log-odds against a change of offset; twice as far costs `FURTHER` more.
CHANGE, FURTHER = 9.0, 1.5
# A shifted row must earn this much, so that a stretch of noise stays where it is.
RENT = 0.1
# A shifted run is mended if it gains this much for each row. A row that fits its cell this well keeps it.
LEAST_GAIN, SURE = 0.5, 2.0
# Against chance, a change of offset costs only this, and this share of a shifted run may be wrong.
CHANGE_BY_CHANCE, WRONG_SHARE = 2.5, 0.2


def best_offsets(fits: Fits) -> Offsets:
    reach = fits.shape[1] // 2
    path = np.empty(len(fits), np.int64)
    # Rounding hides the last digits, in which one processor differs from another.
    totals, previous = np.empty((2, fits.shape[1]))
    _viterbi(np.round(fits, 2), totals, previous, np.empty(fits.shape, np.uint8), path)
    return np.asarray(path - reach)


def fits_at(offsets: Offsets, fits: Fits) -> Fits:
    return np.asarray(fits[np.arange(len(offsets)), offsets + fits.shape[1] // 2])


def in_order_only(offsets: Offsets, fits: Fits) -> Offsets:
    """Undo a shifted run that gains only by taking the cells of rows that fit them, as where a text repeats itself."""
    wanted, unshifted = np.arange(len(offsets)) + offsets, fits[:, fits.shape[1] // 2]
    after_earlier = wanted > np.maximum.accumulate(np.append(-1, wanted))[:-1]
    before_later = wanted < np.minimum.accumulate(np.append(wanted, len(offsets))[::-1])[-2::-1]
    taken = ~(after_earlier & before_later) & (unshifted.take(wanted, mode="clip") > SURE)
    gains = np.where(taken, np.log(NOISE), fits_at(offsets, fits)) - unshifted
    return _runs_that_gain(offsets, gains - LEAST_GAIN, CHANGE)


def beyond_chance(offsets: Offsets, fits: Fits) -> Offsets:
    """Undo a shifted run that fits no better than the best path through unrelated rows would.

    The fits must owe nothing to a lexicon, which favours whatever pairs taught it.
    """
    rows, reach = np.arange(len(offsets)), fits.shape[1] // 2
    choices = np.minimum(rows, reach) + np.minimum(rows[::-1], reach) + 1
    lifts = np.exp(fits_at(offsets, fits)) * choices / np.exp(fits).sum(axis=1)
    steps = np.abs(np.diff(offsets, prepend=0))
    costs = (steps > 0) * (CHANGE_BY_CHANCE + FURTHER * np.log2(np.maximum(steps, 1)))
    # A slip by one line is so usual that it has the benefit of the doubt.
    costs[(steps == 1) & (np.abs(offsets) == 1)] = 0
    return _runs_that_gain(offsets, np.log(WRONG_SHARE + (1 - WRONG_SHARE) * lifts).round(2) - costs, 0)


def _runs_that_gain(offsets: Offsets, gains: NDArray[np.floating], least: float) -> Offsets:
    runs = np.cumsum(np.diff(offsets != 0, prepend=False))
    return np.where(np.bincount(runs, gains)[runs] > least, offsets, 0)


@compiled
def _viterbi(fits: Any, totals: Any, previous: Any, came_from: Any, path: Any) -> None:
    """The likeliest offset of every row. A change starts from the best offset so far, or from one beside the new."""
    rows, width = fits.shape
    best = width // 2
    for state in range(width):
        totals[state] = 0.0 if state == best else -np.inf
    for row in range(rows):
        for state in range(width):
            previous[state] = totals[state]
        leader = best
        for state in range(width):
            origin, total = state, previous[state]
            for other in (leader, max(state - 1, 0), min(state + 1, width - 1)):
                if previous[other] - CHANGE > total:
                    changed = previous[other] - CHANGE - FURTHER * np.log2(abs(state - other))
                    if changed > total:
                        origin, total = other, changed
            came_from[row, state] = origin
            totals[state] = total + fits[row, state] - (RENT if state != width // 2 else 0.0)
        for state in range(width):
            if totals[state] > totals[best]:
                best = state
    for row in range(rows - 1, -1, -1):
        path[row], best = best, int(came_from[row, best])
