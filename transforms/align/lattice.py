"""The ways to align two tracks that are still worth weighing, and how likely each is."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from transforms.align.band import Indexes
from transforms.arrays.compiled import compiled

Floats = NDArray[np.float64]

IMPOSSIBLE = -1e30


@dataclass(frozen=True)
class Lattice:
    """A corner is a boundary of each track. An edge leads to a later corner: it is a bead, or else a gap.

    Every path leads from the first corner to the last. Edges are sorted by their ends.
    """

    corners: Indexes
    starts: Indexes
    ends: Indexes

    @cached_property
    def spans(self) -> Indexes:
        """For each edge, the start and stop of its units in the first track, and then in the second."""
        spans = np.empty((len(self.starts), 4), np.int64)
        spans[:, ::2], spans[:, 1::2] = self.corners.take(self.starts, axis=0), self.corners.take(self.ends, axis=0)
        return spans

    @cached_property
    def sizes(self) -> Indexes:
        """A row for each track."""
        return (self.spans[:, 1::2] - self.spans[:, ::2]).T

    @cached_property
    def matched(self) -> NDArray[np.bool_]:
        return np.logical_and(*self.sizes)  # type: ignore[no-any-return]

    @cached_property
    def contested(self) -> NDArray[np.bool_]:
        """Whether another edge leads past the same place. Every path takes an edge that has no rival."""
        size = len(self.corners)
        crossing = np.cumsum(np.bincount(self.starts, minlength=size) - np.bincount(self.ends, minlength=size))
        return np.logical_or(crossing[self.starts] > 1, self.ends > self.starts + 1)

    def only(self, edges: NDArray[np.bool_]) -> "Lattice":
        return Lattice(self.corners, self.starts[edges], self.ends[edges])

    def best_path(self, gains: Floats) -> Indexes:
        """The edges of the path whose gains add up to the most."""
        totals, taken, path = np.full(len(self.corners), IMPOSSIBLE), *np.zeros((2, len(self.corners)), np.int64)
        return path[: _best_path(self.starts, self.ends, gains, totals, taken, path)][::-1]


@dataclass(frozen=True)
class Posterior:
    """A path is as likely as the exponential of its edges' scores."""

    lattice: Lattice
    scores: Floats

    @cached_property
    def _sums(self) -> Floats:
        """The logarithm of the weight of all paths up to each corner, and of all paths from it."""
        sums = np.full((2, len(self.lattice.corners)), IMPOSSIBLE)
        sums[0, 0] = sums[1, -1] = 0
        _sum_paths(self.lattice.starts, self.lattice.ends, self.scores, *sums)
        return sums

    @property
    def total(self) -> float:
        return float(self._sums[0, -1])

    @cached_property
    def edges(self) -> Floats:
        before, after = self._sums
        return _probabilities(before[self.lattice.starts] + self.scores + after[self.lattice.ends] - self.total)

    @property
    def corners(self) -> Floats:
        return _probabilities(self._sums.sum(axis=0) - self.total)

    @cached_property
    def path(self) -> Indexes:
        """The path on which the most text is expected to lie in a right edge."""
        ours, theirs = np.maximum(self.lattice.sizes, 1)
        return self.lattice.best_path(self.edges * np.sqrt(ours * theirs))

    def translations(self, corners: Indexes, longest: int) -> Floats:
        """The chance that the texts from `corners[n]` to `corners[n + 1 + k]` translate each other, at `[n, k]`.

        They do if the path passes both corners, by whatever beads, with no gap between them.
        """
        lattice, (before, after) = self.lattice, self._sums
        scores = np.where(lattice.matched, self.scores, IMPOSSIBLE)
        found, reached = (
            np.full((len(corners) - 1, longest), IMPOSSIBLE),
            np.searchsorted(lattice.ends, corners, "right"),
        )
        _sum_runs(lattice.starts, lattice.ends, scores, corners, reached, before, after, np.empty(len(before)), found)
        return _probabilities(found - self.total)


def _probabilities(logarithms: Floats) -> Floats:
    return np.exp(np.minimum(np.maximum(logarithms, -100), 0))


@compiled
def _log_sum(first: float, second: float) -> float:
    apart = abs(first - second)
    return float(max(first, second) + (np.log1p(np.exp(-apart)) if apart < 30 else 0.0))


@compiled
def _sum_paths(starts: Any, ends: Any, scores: Any, before: Any, after: Any) -> None:
    for edge in range(len(scores)):
        before[ends[edge]] = _log_sum(before[ends[edge]], before[starts[edge]] + scores[edge])
    for edge in range(len(scores) - 1, -1, -1):
        after[starts[edge]] = _log_sum(after[starts[edge]], after[ends[edge]] + scores[edge])


@compiled
def _sum_runs(
    starts: Any, ends: Any, scores: Any, corners: Any, reached: Any, before: Any, after: Any, sums: Any, found: Any
) -> None:
    for first in range(len(found)):
        last = min(first + found.shape[1], len(found))
        for corner in range(corners[first], corners[last] + 1):
            sums[corner] = IMPOSSIBLE
        sums[corners[first]] = before[corners[first]]
        for edge in range(reached[first], reached[last]):
            if starts[edge] >= corners[first]:
                sums[ends[edge]] = _log_sum(sums[ends[edge]], sums[starts[edge]] + scores[edge])
        for stop in range(first + 1, last + 1):
            found[first, stop - first - 1] = sums[corners[stop]] + after[corners[stop]]


@compiled
def _best_path(starts: Any, ends: Any, gains: Any, totals: Any, taken: Any, path: Any) -> int:
    totals[0] = 0
    for edge in range(len(gains)):
        if totals[starts[edge]] + gains[edge] > max(totals[ends[edge]], IMPOSSIBLE / 2):
            totals[ends[edge]], taken[ends[edge]] = totals[starts[edge]] + gains[edge], edge
    if totals[-1] < IMPOSSIBLE / 2:
        raise ValueError("no path leads through the lattice")
    corner, count = len(totals) - 1, 0
    while corner:
        path[count] = taken[corner]
        corner, count = starts[taken[corner]], count + 1
    return count
