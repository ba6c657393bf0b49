"""What times say about a pair of sentences, once the offset and drift between two tracks are known."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from transforms.align.band import Indexes

# A row of starts and a row of ends, in seconds.
Times = NDArray[np.float64]

FEWEST_ANCHORS = 6
# The offset is a running median, so it follows a cut or an advert but not a few wrong pairs.
WINDOW = 15
# Seconds. Cues are rarely timed better than the first; past the second, times say nothing about sentences.
LEAST_ERROR, MOST_ERROR = 0.3, 3.0
SENTENCE_SECONDS = 6.0
# The share of right pairs whose times disagree anyway. It bounds the harm that wrong times can do.
MISTIMED = 0.1
# One bead's end is the next one's start, so each counts for less than a whole.
WEIGHT = 0.7


class Clock(NamedTuple):
    """The first track's times on the second track's clock, and their typical error."""

    times: Times
    error: float


def fit_clock(ours: Times, theirs: Times, anchors: Indexes) -> Clock | None:
    """`anchors` are pairs of sentences believed to start together."""
    x, y = ours[0, anchors[:, 0]], theirs[0, anchors[:, 1]]
    lag = max(len(x) // 8, 1)
    run, rise = x[lag:] - x[:-lag], y[lag:] - y[:-lag]
    if len(x) < FEWEST_ANCHORS or not (run > 0).any():
        return None
    drift = np.median(rise[run > 0] / run[run > 0])
    offsets = y - drift * x
    smooth = np.median(sliding_window_view(np.pad(offsets, WINDOW // 2, "reflect"), WINDOW), axis=1)
    error = 1.44 * float(np.median(np.abs(offsets - smooth)))
    if error > MOST_ERROR or drift <= 0:
        return None
    return Clock(drift * ours + np.interp(ours, x, smooth), max(error, LEAST_ERROR))


def timing_scores(clock: Clock, theirs: Times, rows: Indexes, columns: Indexes) -> NDArray[np.float64]:
    """For each row and column, the evidence that these units start together, and that they end together."""
    apart = np.abs(clock.times.take(rows, axis=1) - theirs.take(columns, axis=1))
    # Where both tracks break at the same moment they agree closely, even if they seldom do.
    errors = sorted({LEAST_ERROR, clock.error})
    near = sum(np.exp(-np.minimum(apart / error, 30)) / (2 * len(errors) * error) for error in errors)
    scores: NDArray[np.float64] = WEIGHT * np.log(MISTIMED + (1 - MISTIMED) * SENTENCE_SECONDS * near)
    return scores
