"""The first pass's loops over a band: the best paths to and from each cell, and the edges that join likely corners."""

from typing import Any

import numpy as np

from transforms.align.lattice import IMPOSSIBLE
from transforms.align.scores import BEADS, MATCHES
from transforms.arrays.compiled import compiled

# What each kind of bead costs for being rare. A gap that has begun tends to go on.
COSTS = np.array([0, 3.5, 3.5, 6, 6.5, 6.5, 9, 9, 2.5, 2.5], np.float64)
LONGER_GAP_COST = 1.0
# Among doubtful corners, which the first pass knows least about, a bead may be this much further from the best.
WIDER_BEAM = 6.0

# The second pass also knows longer beads, and takes a run of unmatched sentences as one gap.
LONGEST_BEAD, LONGEST_GAP = 5, 6
_LONG_GAPS = [shape for size in range(2, LONGEST_GAP + 1) for shape in ((size, 0), (0, size))]
USUAL_SHAPES = np.concatenate([BEADS, _LONG_GAPS, [(4, 1), (1, 4), (5, 1), (1, 5)]])
ALL_SHAPES = np.concatenate([USUAL_SHAPES, [(3, 3), (4, 2), (2, 4), (4, 3), (3, 4), (5, 2), (2, 5)]])


@compiled
def _match_score(base: Any, scores: Any, timing: Any, row: int, column: int, bead: int) -> float:
    cell, first = base[row] + column, base[row - BEADS[bead, 0] + 1] + column - BEADS[bead, 1] + 1
    if scores[cell, bead] < IMPOSSIBLE / 2:
        return IMPOSSIBLE
    return float(scores[cell, bead] - COSTS[bead] + timing[0, first] + timing[1, cell])


@compiled
def sweep(band: Any, scores: Any, timing: Any, forwards: bool, totals: Any, moves: Any) -> None:
    """Row 0 has the best path's score at each cell, and its last bead.

    Rows 1 and 2 have the best that ends in a gap of either track, and whether that gap was open already.
    """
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
                    total = totals[0, known] + _match_score(base, scores, timing, row, column, bead)
                else:
                    gap = bead - MATCHES + 1
                    opened, went_on = totals[0, known] - COSTS[bead], totals[gap, known] - LONGER_GAP_COST
                    total = totals[gap, reached] = max(opened, went_on)
                    moves[gap, reached] = went_on > opened
                if total > totals[0, reached]:
                    totals[0, reached], moves[0, reached] = total, bead


@compiled
def trace(band: Any, moves: Any, corners: Any) -> int:
    """Fill in the best path's corners, from the last, and return their number."""
    row, column, count = len(band.low) - 1, band.high[-1] - 1, 0
    bead, in_gap = 0, False
    while row or column:
        corners[count, 0], corners[count, 1] = row, column
        cell = band.base[row] + column
        bead = bead if in_gap else moves[0, cell]
        in_gap = bead >= MATCHES and moves[bead - MATCHES + 1, cell] > 0
        row, column, count = row - BEADS[bead, 0], column - BEADS[bead, 1], count + 1
    corners[count, 0] = corners[count, 1] = 0
    return count + 1


@compiled
def join_corners(
    band: Any, scores: Any, timing: Any, before: Any, after: Any, least: float,
    shapes: Any, corners: Any, numbers: Any, doubts: Any, starts: Any, ends: Any,
) -> int:  # fmt: skip
    """Fill in the edges and return their number. `numbers` has each cell's place among the corners, or -1."""
    low, high, base = band
    count = 0
    for end in range(len(corners)):
        row, column = corners[end, 0], corners[end, 1]
        for shape in range(len(shapes)):
            from_row, from_column = row - shapes[shape, 0], column - shapes[shape, 1]
            if from_row < 0 or not low[from_row] <= from_column < high[from_row]:
                continue
            cell = base[from_row] + from_column
            if numbers[cell] < 0:
                continue
            doubtful = doubts[end] > doubts[numbers[cell]]
            if shape < MATCHES:
                score = _match_score(base, scores, timing, row, column, shape)
                wanted = before[cell] + score + after[base[row] + column] >= least - WIDER_BEAM * doubtful
            else:
                wanted = from_row == row or from_column == column or doubtful
            starts[count], ends[count] = numbers[cell], end
            count += wanted
    return count
