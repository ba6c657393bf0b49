"""The first pass: search a band with quick scores, and keep what comes close to the best path."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from transforms.align.band import Band, Indexes
from transforms.align.lattice import IMPOSSIBLE, Floats, Lattice
from transforms.align.scores import LENGTH_VARIANCE, Bagged, bead_scores
from transforms.align.sweep import ALL_SHAPES, USUAL_SHAPES, join_corners, sweep, trace
from transforms.align.timing import LEAST_ERROR, Clock, Times, fit_clock, timing_scores
from transforms.lexicon.tables import Lexicon

# Long tracks are aligned in blocks first, and then only near that path, which keeps the cost near-linear.
MOST_CELLS, BLOCK, MARGIN = 5000, 4, 4
# Blocks of the two tracks start at different sentences, so their lengths agree poorly.
BLOCK_VARIANCE = 0.1
# A corner or a bead is dropped if the best path through it scores this much less than the best of all.
BEAM, CLEAN_BEAM = 12.0, 6.0
# Times that add this much for each sentence are right as they stand.
WELL_TIMED = 1.5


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

    @classmethod
    def in_step(
        cls, lexicon: Lexicon, ours: Bagged, theirs: Bagged, progress: tuple[Floats, Floats], margin: int
    ) -> "Search":
        """A fraction of the work, and enough for tracks that keep in step. `cramped` says if they do not.

        `progress` says how far each track has come at each boundary, by any measure that they share.
        """
        guess = np.searchsorted((progress[1][1:] + progress[1][:-1]) / 2, progress[0])
        guess[0], guess[-1] = 0, len(progress[1]) - 1
        band = Band.along(guess, margin)
        return cls(band, bead_scores(lexicon, ours, theirs, band))

    @property
    def total(self) -> float:
        return float(self._forwards[0][-1])

    @cached_property
    def path(self) -> Indexes:
        """The corners of the best path, from (0, 0) on."""
        corners = np.empty((len(self.band.low) + self.band.high[-1], 2), np.int64)
        return corners[: trace(self.band, self._forwards[1], corners)][::-1]

    def timed(self, ours: Times | None, theirs: Times | None) -> "Search":
        """Try the times as given and as the text suggests, and believe whichever explains the tracks best, if any."""
        if ours is None or theirs is None:
            return self
        cells = self.band.cells()

        def by(clock: Clock) -> "Search":
            return replace(self, clock=clock, timing=timing_scores(clock, theirs, *cells))

        as_given = by(Clock(ours, LEAST_ERROR))
        if as_given.total >= self.total + WELL_TIMED * len(self.band.low):
            return as_given
        bead_starts = self.path[:-1][np.diff(self.path, axis=0).all(axis=1)]
        fitted = fit_clock(ours, theirs, bead_starts + 1)
        # Tracks of one video share a clock, which a fit through a few wrong pairs would only blur.
        searches = [by(Clock(ours, fitted.error)), by(fitted)] if fitted else [as_given]
        return max(self, *searches, key=lambda search: search.total)

    def lattice(self, clean: bool = False) -> Lattice:
        """A clean lecture needs fewer rivals for its best path."""
        least, shapes = (self.total - CLEAN_BEAM, USUAL_SHAPES) if clean else (self.total - BEAM, ALL_SHAPES)
        before, after = self._forwards[0], self._sweep(forwards=False)[0]
        alive = before + after >= least
        corners = np.stack([places[alive] for places in self.band.cells()], axis=1)
        # Longer beads are worth a look only where the corners do not simply follow one by one.
        doubts = np.append(0, np.cumsum((np.diff(corners, axis=0) != 1).any(axis=1)))
        numbers = np.where(alive, np.cumsum(alive) - 1, -1)
        edges = np.empty((2, len(corners) * len(shapes)), np.int64)
        count = join_corners(
            self.band, self.scores, self._timing, before, after, least, shapes, corners, numbers, doubts, *edges
        )
        return Lattice(corners, *edges[:, :count])

    def cramped(self, lattice: Lattice, margin: int) -> bool:
        """Whether a likely path comes near the band's edge, so that a better one may lie outside."""
        rows, columns = lattice.corners.T
        # In the narrowest band only the edge itself is too near.
        low, high, room = self.band.low[rows], self.band.high[rows], (margin - 1) // 2
        near_low, near_high = columns <= low + room, columns >= high - 1 - room
        return bool((near_low & (low > 0) | near_high & (high < self.band.high[-1])).any())

    @cached_property
    def _timing(self) -> Floats:
        return np.zeros((2, self.band.size)) if self.timing is None else self.timing

    @cached_property
    def _forwards(self) -> tuple[Floats, NDArray[np.int8]]:
        return self._sweep(forwards=True)

    def _sweep(self, forwards: bool) -> tuple[Floats, NDArray[np.int8]]:
        """The score of the best path up to each cell, or from it, and its moves."""
        totals, moves = np.full((3, self.band.size), IMPOSSIBLE), np.zeros((3, self.band.size), np.int8)
        totals[0, 0 if forwards else -1] = 0
        sweep(self.band, self.scores, self._timing, forwards, totals, moves)
        return totals[0], moves


def likely_band(lexicon: Lexicon, ours: Bagged, theirs: Bagged, weight: float = 1.0) -> Band:
    rows, columns = len(ours.letters), len(theirs.letters)
    if rows * columns <= MOST_CELLS or min(rows, columns) <= 4 * MARGIN:
        return Band.full(rows, columns)
    path = block_path(lexicon, ours.blocks(BLOCK), theirs.blocks(BLOCK), weight)
    return Band.around(path * BLOCK, MARGIN, rows, columns)


def block_path(lexicon: Lexicon, ours: Bagged, theirs: Bagged, weight: float = 1.0) -> Indexes:
    """Blocks match only in part, so their words count for half as much as those of their sentences."""
    band = likely_band(lexicon, ours, theirs, weight / 2)
    return Search(band, bead_scores(lexicon, ours, theirs, band, weight / 2, LENGTH_VARIANCE + BLOCK_VARIANCE)).path
