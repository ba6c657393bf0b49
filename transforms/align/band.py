"""The pairs of sentences that the aligner looks at: a band around the likely path.

Both tracks start with an empty sentence 0, at which every path begins.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Indexes = NDArray[np.int64]


class Band(NamedTuple):
    """Sentence `i` meets the sentences `low[i]:high[i]`. The pair `(i, j)` is cell number `base[i] + j`."""

    low: Indexes
    high: Indexes
    base: Indexes

    @classmethod
    def between(cls, low: Indexes, high: Indexes) -> "Band":
        return cls(low, high, np.cumsum(high - low) - high)

    @classmethod
    def full(cls, rows: int, columns: int) -> "Band":
        return cls.between(np.zeros(rows, np.int64), np.full(rows, columns))

    @classmethod
    def around(cls, path: Indexes, margin: int, rows: int, columns: int) -> "Band":
        """Every cell within `margin` of a path, which is a sorted list of corners."""
        sentences = np.arange(rows)
        before = np.maximum(np.searchsorted(path[:, 0], sentences - margin, side="left") - 1, 0)
        after = np.minimum(np.searchsorted(path[:, 0], sentences + margin, side="right"), len(path) - 1)
        return cls.between(
            np.clip(path[before, 1] - margin, 0, columns - 1), np.minimum(path[after, 1] + margin + 1, columns)
        )

    @classmethod
    def along(cls, guess: Indexes, margin: int) -> "Band":
        """`guess` has a column for each row, up to the last. A row reaches `margin` past its neighbours."""
        padded = np.concatenate([guess[:1], guess, guess[-1:]])
        return cls.between(np.maximum(padded[:-2] - margin, 0), np.minimum(padded[2:] + margin, guess[-1]) + 1)

    @property
    def size(self) -> int:
        return int(self.base[-1] + self.high[-1])

    def cells(self) -> tuple[Indexes, Indexes]:
        rows = np.repeat(np.arange(len(self.low)), self.high - self.low)
        return rows, np.arange(self.size) - self.base[rows]

    def transposed(self) -> "Band":
        columns = np.arange(self.high[-1])
        return Band.between(np.searchsorted(self.high, columns, "right"), np.searchsorted(self.low, columns, "right"))
