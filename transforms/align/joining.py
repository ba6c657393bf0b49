"""Choose the beads to publish. Where a boundary is in doubt, the beads on both sides of it are joined, or rejected."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from transforms.align.band import Indexes
from transforms.align.lattice import Floats, Lattice
from transforms.align.marks import NEW_PARAGRAPH, NO_MARK
from transforms.align.timing import LEAST_ERROR
from transforms.align.weighing import Weighing
from transforms.text.sentences.pauses import SHORTEST_PIECE_WORDS

# A bead that is less likely to be right is not published.
LEAST_PROBABILITY = 0.6
# Short pairs are worth more than long ones: each join keeps this share of the value.
JOIN_VALUE = 0.85
MOST_JOINED, MOST_JOINED_WORDS = 3, 100
# The chance that two cuts made only for length fall at the same place in what is said.
TRUST_BY_LENGTH = 0.4
# Further digits depend on the processor.
DECIMALS = 3


class Chosen(NamedTuple):
    spans: Indexes
    probability: Floats
    doubtful: NDArray[np.bool_]


def choose_beads(weighing: Weighing) -> Chosen:
    posterior, lattice = weighing.posterior, weighing.lattice
    corners = np.append(0, lattice.ends[posterior.path])
    # Row `n` has the runs of one, two and three edges that start with the path's edge `n`.
    starts, joins = np.indices((len(corners) - 1, MOST_JOINED))
    begin, end = corners[starts], corners[np.minimum(starts + joins + 1, len(corners) - 1)]
    trust = _trust(weighing)
    chances = (posterior.translations(corners, MOST_JOINED) * trust[begin] * trust[end]).round(DECIMALS)
    words = [
        track.words.offsets[lattice.corners[end, side] + 1] - track.words.offsets[lattice.corners[begin, side] + 1]
        for side, track in enumerate((weighing.first, weighing.second))
    ]
    allowed = (chances >= LEAST_PROBABILITY) & ((joins == 0) | (np.maximum(*words) <= MOST_JOINED_WORDS))
    values = np.where(
        allowed, (chances - LEAST_PROBABILITY + 0.01) * (words[0] + words[1]) * JOIN_VALUE**joins, -np.inf
    )
    # An edge can always stand alone, if only to be rejected.
    values[:, 0] = np.maximum(values[:, 0], 0)
    runs = _best_runs(values)
    spans = np.stack([lattice.corners[begin[runs]], lattice.corners[end[runs]]], axis=2).reshape(-1, 4)
    beads = (spans[:, 1] > spans[:, 0]) & (spans[:, 3] > spans[:, 2])
    return Chosen(spans[beads], chances[runs][beads], chances[runs][beads] < LEAST_PROBABILITY)


def _trust(weighing: Weighing) -> Floats:
    """Where the reader cut both tracks only for being long, the cuts need not match, however well the pieces do."""
    corners = weighing.lattice.corners
    if weighing.spoken is not None:
        return np.ones(len(corners))
    by_length = np.ones(len(corners), np.bool_)
    for track, places in zip((weighing.first, weighing.second), corners.T, strict=True):
        unmarked = (track.marks.endings == NO_MARK) & (track.marks.paragraphs != NEW_PARAGRAPH)
        by_length &= (unmarked & (track.words.counts >= SHORTEST_PIECE_WORDS))[places] & (places < len(track))
    if by_length.any() and (ours := weighing.first.times) is not None and (theirs := weighing.second.times) is not None:
        by_length &= np.abs(ours[1, corners[:, 0]] - theirs[1, corners[:, 1]]) > LEAST_ERROR
    return np.where(by_length, TRUST_BY_LENGTH, 1.0)


def _best_runs(values: Floats) -> tuple[Indexes, Indexes]:
    """The rows and columns of the runs that cover the path and are worth the most."""
    starts, joins = np.nonzero(np.isfinite(values))
    by_end = np.argsort(starts + joins, kind="stable")
    starts, joins = starts[by_end], joins[by_end]
    runs = Lattice(np.zeros((len(values) + 1, 2), np.int64), starts, starts + joins + 1)
    best = runs.best_path(values[starts, joins])
    return starts[best], joins[best]
