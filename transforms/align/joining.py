"""Choose the beads to publish. Where a boundary is in doubt, the beads on both sides of it are joined, or rejected."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from transforms.align.band import Indexes
from transforms.align.lattice import Floats
from transforms.align.marks import NEW_PARAGRAPH, NO_MARK
from transforms.align.timing import LEAST_ERROR
from transforms.align.weighing import Weighing
from transforms.arrays.compiled import compiled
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
    path = np.append(0, lattice.ends[posterior.path])
    corners = lattice.corners[path]
    ours, theirs = weighing.first.words.offsets[corners[:, 0] + 1], weighing.second.words.offsets[corners[:, 1] + 1]
    chances, trust = posterior.translations(path, MOST_JOINED), _trust(weighing, corners)
    # For each corner of the path, the best run of edges that ends there: its length and its chance.
    lengths, run_chances = np.zeros(len(path), np.int64), np.zeros(len(path))
    _join(chances, trust, ours, theirs, np.zeros(len(path)), lengths, run_chances)
    stops = lengths.nonzero()[0]
    spans = np.empty((len(stops), 4), np.int64)
    spans[:, ::2], spans[:, 1::2] = corners[stops - lengths[stops]], corners[stops]
    beads = (spans[:, 1] > spans[:, 0]) & (spans[:, 3] > spans[:, 2])
    probability = run_chances[stops[beads]]
    return Chosen(spans[beads], probability, probability < LEAST_PROBABILITY)


def _trust(weighing: Weighing, corners: Indexes) -> Floats:
    """Where the reader cut both tracks only for being long, the cuts need not match, however well the pieces do."""
    if weighing.spoken is not None or any(track.stops == len(track) for track in (weighing.first, weighing.second)):
        return np.ones(len(corners))
    by_length = np.ones(len(corners), np.bool_)
    for track, places in zip((weighing.first, weighing.second), corners.T, strict=True):
        unmarked = (track.marks.endings == NO_MARK) & (track.marks.paragraphs != NEW_PARAGRAPH)
        by_length &= (unmarked & (track.words.counts >= SHORTEST_PIECE_WORDS))[places] & (places < len(track))
    if by_length.any() and (ours := weighing.first.times) is not None and (theirs := weighing.second.times) is not None:
        by_length &= np.abs(ours[1, corners[:, 0]] - theirs[1, corners[:, 1]]) > LEAST_ERROR
    return np.where(by_length, TRUST_BY_LENGTH, 1.0)


@compiled
def _join(chances: Any, trust: Any, ours: Any, theirs: Any, totals: Any, lengths: Any, run_chances: Any) -> None:
    """Cover the path with the runs that are worth the most. `ours` and `theirs` count the words before each corner."""
    for stop in range(1, len(totals)):
        for joins in range(min(MOST_JOINED, stop)):
            start = stop - joins - 1
            chance = np.rint(chances[start, joins] * trust[start] * trust[stop] * 10**DECIMALS) / 10**DECIMALS
            our_words, their_words = ours[stop] - ours[start], theirs[stop] - theirs[start]
            sure = chance >= LEAST_PROBABILITY
            worth = (chance - LEAST_PROBABILITY + 0.01) * (our_words + their_words) * JOIN_VALUE**joins if sure else 0.0
            better = sure and max(our_words, their_words) <= MOST_JOINED_WORDS and totals[start] + worth > totals[stop]
            # An edge can always stand alone, if only to be rejected.
            if better or not joins:
                totals[stop], lengths[stop], run_chances[stop] = totals[start] + worth, joins + 1, chance
    # Only the runs on the way back from the end are taken.
    taken = len(totals) - 1
    for stop in range(len(totals) - 1, 0, -1):
        if stop == taken:
            taken -= lengths[stop]
        else:
            lengths[stop] = 0
