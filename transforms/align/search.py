"""The first pass: search a band with quick scores, and keep what comes close to the best path."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from transforms.align.band import Band, Indexes
from transforms.align.lattice import IMPOSSIBLE, Floats, Lattice
from transforms.align.scores import BEADS, LENGTH_VARIANCE, MATCHES, Bagged, bead_scores
from transforms.align.timing import LEAST_ERROR, Clock, Times, fit_clock, timing_scores
from transforms.arrays.compiled import compiled
from transforms.lexicon.tables import Lexicon

# What each kind of bead costs for being rare. A gap that has begun tends to go on.
COSTS = np.array([0, 3.5, 3.5, 6, 6.5, 6.5, 9, 9, 2.5, 2.5], np.float64)
LONGER_GAP_COST = 1.0
# Long tracks are aligned in blocks first, and then only near that path, which keeps the cost near-linear.
MOST_CELLS, BLOCK, MARGIN = 5000, 4, 4
# Blocks of the two tracks start at different sentences, so their lengths agree poorly.
BLOCK_VARIANCE = 0.1
# A corner or a bead is dropped if the best path through it scores this much less than the best of all.
BEAM = 12.0
# The second pass also knows longer beads, and takes a run of unmatched sentences as one gap.
LONGEST_BEAD, LONGEST_GAP = 5, 6
_LONG_BEADS = [(3, 3), (4, 1), (1, 4), (4, 2), (2, 4), (4, 3), (3, 4), (5, 1), (1, 5), (5, 2), (2, 5)]
_LONG_GAPS = [shape for size in range(2, LONGEST_GAP + 1) for shape in ((size, 0), (0, size))]
_SHAPES = np.concatenate([BEADS, _LONG_BEADS, _LONG_GAPS])


@dataclass(frozen=True)
class Search:
    band: Band
    scores: NDArray[np.float32]
    # The first track's times on the second's clock, if times are believed, and each cell's score as a start and an end.
    clock: Clock | None = None
    timing: Floats | None = None

    @classmethod
    def between(cls, lexicon: Lexicon, ours: Bagged, theirs: Bagged) -> "Search":
        band = likely_band(lexicon, ours, theirs)
        return cls(band, bead_scores(lexicon, ours, theirs, band))

    @property
    def total(self) -> float:
        return float(self._forwards[0][-1])

    @cached_property
    def path(self) -> Indexes:
        """The corners of the best path, from (0, 0) on."""
        corners = np.empty((len(self.band.low) + self.band.high[-1], 2), np.int64)
        return corners[: _trace(self.band, self._forwards[1], corners)][::-1]

    @property
    def beads(self) -> Indexes:
        """The spans of the best path, without its gaps."""
        spans = np.stack([self.path[:-1], self.path[1:]], axis=2).reshape(-1, 4)
        return spans[(spans[:, 1] > spans[:, 0]) & (spans[:, 3] > spans[:, 2])]

    def timed(self, ours: Times | None, theirs: Times | None) -> "Search":
        """Try the times as given and as the text suggests, and believe whichever explains the tracks best, if any."""
        if ours is None or theirs is None:
            return self
        fitted = fit_clock(ours, theirs, self.beads[:, ::2] + 1)
        # Tracks of one video share a clock, which a fit through a few wrong pairs would only blur.
        clocks = [Clock(ours, fitted.error), fitted] if fitted else [Clock(ours, LEAST_ERROR)]
        cells = self.band.cells()
        timed = (replace(self, clock=clock, timing=timing_scores(clock, theirs, *cells)) for clock in clocks)
        return max(self, *timed, key=lambda search: search.total)

    def lattice(self) -> Lattice:
        before, after = self._forwards[0], self._sweep(forwards=False)[0]
        least = self.total - BEAM
        alive = before + after >= least
        rows, columns = self.band.cells()
        corners = np.stack([rows[alive], columns[alive]], axis=1)
        # Longer beads are worth a look only where the corners do not simply follow one by one.
        doubts = np.append(0, np.cumsum((np.diff(corners, axis=0) != 1).any(axis=1)))
        edges = np.empty((2, len(corners) * len(_SHAPES)), np.int64)
        numbers = np.where(alive, np.cumsum(alive) - 1, -1)
        count = _join(self.band, self.scores, self._timing, before, after, least, corners, numbers, doubts, *edges)
        return Lattice(corners, *edges[:, :count])

    @cached_property
    def _timing(self) -> Floats:
        return np.zeros((2, self.band.size)) if self.timing is None else self.timing

    @cached_property
    def _forwards(self) -> tuple[Floats, NDArray[np.int8]]:
        return self._sweep(forwards=True)

    def _sweep(self, forwards: bool) -> tuple[Floats, NDArray[np.int8]]:
        """The score of the best path up to each cell, or from it, and the kind of bead that it has there."""
        totals, moves = np.full(self.band.size, IMPOSSIBLE), np.zeros(self.band.size, np.int8)
        totals[0 if forwards else -1] = 0
        _sweep(self.band, self.scores, self._timing, forwards, totals, moves)
        return totals, moves


def likely_band(lexicon: Lexicon, ours: Bagged, theirs: Bagged, weight: float = 1.0) -> Band:
    rows, columns = len(ours.letters), len(theirs.letters)
    if rows * columns <= MOST_CELLS or min(rows, columns) <= 4 * MARGIN:
        return Band.full(rows, columns)
    ours, theirs, weight = ours.blocks(BLOCK), theirs.blocks(BLOCK), weight / 2
    band = likely_band(lexicon, ours, theirs, weight)
    search = Search(band, bead_scores(lexicon, ours, theirs, band, weight, LENGTH_VARIANCE + BLOCK_VARIANCE))
    return Band.around(search.path * BLOCK, MARGIN, rows, columns)


@compiled
def _match_score(base: Any, scores: Any, timing: Any, row: int, column: int, bead: int) -> float:
    cell, first = base[row] + column, base[row - BEADS[bead, 0] + 1] + column - BEADS[bead, 1] + 1
    if scores[cell, bead] < IMPOSSIBLE / 2:
        return IMPOSSIBLE
    return float(scores[cell, bead] - COSTS[bead] + timing[0, first] + timing[1, cell])


@compiled
def _sweep(band: Any, scores: Any, timing: Any, forwards: bool, totals: Any, moves: Any) -> None:
    low, high, base = band
    for step in range(len(low)):
        row = step if forwards else len(low) - 1 - step
        for across in range(high[row] - low[row]):
            column = low[row] + across if forwards else high[row] - 1 - across
            for bead in range(len(BEADS)):
                from_row, from_column = row - BEADS[bead, 0], column - BEADS[bead, 1]
                if from_row < 0 or not low[from_row] <= from_column < high[from_row]:
                    continue
                start, end = base[from_row] + from_column, base[row] + column
                known, reached = (start, end) if forwards else (end, start)
                if bead < MATCHES:
                    total = totals[known] + _match_score(base, scores, timing, row, column, bead)
                else:
                    total = totals[known] - (LONGER_GAP_COST if moves[known] == bead else COSTS[bead])
                if total > totals[reached]:
                    totals[reached], moves[reached] = total, bead


@compiled
def _trace(band: Any, moves: Any, corners: Any) -> int:
    row, column, count = len(band.low) - 1, band.high[-1] - 1, 0
    while row or column:
        corners[count, 0], corners[count, 1] = row, column
        bead = moves[band.base[row] + column]
        row, column, count = row - BEADS[bead, 0], column - BEADS[bead, 1], count + 1
    corners[count, 0] = corners[count, 1] = 0
    return count + 1


@compiled
def _join(
    band: Any, scores: Any, timing: Any, before: Any, after: Any, least: float,
    corners: Any, numbers: Any, doubts: Any, starts: Any, ends: Any,
) -> int:  # fmt: skip
    low, high, base = band
    count = 0
    for end in range(len(corners)):
        row, column = corners[end, 0], corners[end, 1]
        for shape in range(len(_SHAPES)):
            from_row, from_column = row - _SHAPES[shape, 0], column - _SHAPES[shape, 1]
            if from_row < 0 or not low[from_row] <= from_column < high[from_row]:
                continue
            start = base[from_row] + from_column
            if numbers[start] < 0:
                continue
            if shape < MATCHES:
                through = (
                    before[start] + _match_score(base, scores, timing, row, column, shape) + after[base[row] + column]
                )
                wanted = through >= least - BEAM / 2 * (doubts[end] > doubts[numbers[start]])
            else:
                wanted = from_row == row or from_column == column or doubts[end] > doubts[numbers[start]]
            starts[count], ends[count] = numbers[start], end
            count += wanted
    return count
