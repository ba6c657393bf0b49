"""The quick scores of the first pass, for every bead in a band.

A bead joins up to three sentences of each track. Scores are log-likelihood ratios against chance, so they add up.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from transforms.align.band import Band, Indexes
from transforms.align.lattice import IMPOSSIBLE
from transforms.arrays.compiled import compiled, unsigned
from transforms.lexicon.evidence import add_support, log_ratio, scratch_for
from transforms.lexicon.tables import Bags, Lexicon, Table

LONGEST = 3
# The sentences of each track in each kind of bead. The last two are gaps.
BEADS = np.array([(1, 1), (2, 1), (1, 2), (2, 2), (3, 1), (1, 3), (3, 2), (2, 3), (1, 0), (0, 1)])
MATCHES = 8
# Words are not independent witnesses, and the two directions say much the same.
MEANING_WEIGHT = 0.3
# The logarithm of a translation's length varies by a fixed amount, and by more for a short sentence.
LENGTH_VARIANCE, SHORT_VARIANCE = 0.012, 1.2
CHANCE_SPREAD = 0.8


class Bagged(NamedTuple):
    """One track, or blocks of it, after an empty sentence 0."""

    bags: Bags
    letters: NDArray[np.float64]

    def blocks(self, size: int) -> "Bagged":
        return self.joined(np.append(0, np.arange(1, len(self.letters), size)))

    def joined(self, starts: Indexes) -> "Bagged":
        """In blocks that begin with these sentences. The first is sentence 0, alone."""
        offsets = np.append(self.bags.offsets[starts], self.bags.offsets[-1])
        return Bagged(self.bags._replace(offsets=offsets), np.add.reduceat(self.letters, starts))


def bead_scores(
    lexicon: Lexicon, ours: Bagged, theirs: Bagged, band: Band, weight: float = 1.0, variance: float = LENGTH_VARIANCE
) -> NDArray[np.float32]:
    """For each cell, the score by meaning and length of each kind of bead that ends there."""
    across = band.transposed()
    forward = _meaning(lexicon.tables[0], ours.bags, theirs.bags, band)
    backward = _meaning(lexicon.tables[1], theirs.bags, ours.bags, across)
    our_lengths, their_lengths = _span_lengths(ours.letters), _span_lengths(theirs.letters)
    spreads = np.sqrt(variance + SHORT_VARIANCE / our_lengths)
    scores = np.full((band.size, MATCHES), IMPOSSIBLE, np.float32)
    lengths = np.log(our_lengths), np.log(their_lengths), spreads, np.log(CHANCE_SPREAD / spreads)
    _combine(band, across, forward, backward, MEANING_WEIGHT * weight, *lengths, scores)
    return scores


def _span_lengths(letters: NDArray[np.float64]) -> NDArray[np.float64]:
    """The length of the one, two and three sentences that end with each sentence."""
    lengths = np.empty((len(letters), LONGEST))
    lengths[:, 0] = letters + 3
    for span in range(1, LONGEST):
        lengths[0, span], lengths[1:, span] = 3, lengths[:-1, span - 1] + letters[1:]
    return lengths


def _meaning(table: Table, source: Bags, target: Bags, band: Band) -> NDArray[np.float32]:
    scores = np.zeros((band.size, LONGEST), np.float32)
    support = np.zeros((LONGEST, len(target.ids)), np.float32)
    _explain(table, source, target, band, *scratch_for(table), support, scores)
    return scores


@compiled
def _explain(
    table: Any, source: Any, target: Any, band: Any, lifts: Any, heard: Any, support: Any, scores: Any
) -> None:
    """Score each target sentence as explained by the one, two and three source sentences that end at its row."""
    low, high, base = band
    one, two, three = support[0], support[1], support[2]
    for row in range(1, len(low)):
        first, last = target.offsets[low[row]], target.offsets[high[min(row + LONGEST - 1, len(low) - 1)]]
        for at in unsigned(first, last):
            three[at], two[at] = two[at], one[at]
        add_support(table, source, source.offsets[row], source.offsets[row + 1], target, first, last, lifts, heard, one)
        for at in unsigned(first, last):
            two[at] += one[at]
            three[at] += one[at]
        for span in range(min(LONGEST, row)):
            words, summed = source.offsets[row + 1] - source.offsets[row - span], support[span]
            for column in range(low[row], high[row]):
                start, end = target.offsets[column], target.offsets[column + 1]
                scores[base[row] + column, span] = log_ratio(table.unexplained, target.ids, start, end, summed, words)


@compiled
def _combine(
    band: Any, across: Any, forward: Any, backward: Any, weight: float,
    our_lengths: Any, their_lengths: Any, spreads: Any, sharpness: Any, scores: Any,
) -> None:  # fmt: skip
    low, high, base = band
    for row in range(1, len(low)):
        for column in range(max(low[row], 1), high[row]):
            for bead in range(MATCHES):
                ours, theirs = BEADS[bead, 0], BEADS[bead, 1]
                if row < ours or column < theirs or column - theirs + 1 < low[row] or column >= high[row - ours + 1]:
                    continue
                meaning = 0.0
                for back in range(theirs):
                    meaning += forward[base[row] + column - back, ours - 1]
                for back in range(ours):
                    meaning += backward[across.base[column] + row - back, theirs - 1]
                misfit = abs(their_lengths[column, theirs - 1] - our_lengths[row, ours - 1]) / spreads[row, ours - 1]
                scores[base[row] + column, bead] = weight * meaning + sharpness[row, ours - 1] + 0.6 - 1.41 * misfit
