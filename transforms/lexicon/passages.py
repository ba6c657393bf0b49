"""Stretches of running text, as words that know their place."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# A word is judged by what the other folds teach. Fewer folds waste text, and more take longer.
FOLDS = 8


class Passages(NamedTuple):
    """The words of passage `n` are `offsets[n]:offsets[n + 1]`."""

    offsets: NDArray[np.int64]
    stems: NDArray[np.uint32]
    sounds: NDArray[np.uint16]
    # In letters, with the space after it.
    widths: NDArray[np.int64]
    folds: NDArray[np.int64]

    @classmethod
    def joined(cls, parts: list["Passages"]) -> "Passages":
        sizes = np.concatenate([np.diff(part.offsets) for part in parts])
        return cls(
            np.append(0, np.cumsum(sizes)), *map(np.concatenate, zip(*(part[1:] for part in parts), strict=True))
        )

    def runs(self, starts: NDArray[np.int64], stops: NDArray[np.int64]) -> "Passages":
        """Each run of passages, from a start up to its stop, as one passage."""
        firsts, sizes = self.offsets[starts], self.offsets[stops] - self.offsets[starts]
        offsets = np.append(0, np.cumsum(sizes))
        words = np.arange(offsets[-1]) + np.repeat(firsts - offsets[:-1], sizes)
        return Passages(offsets, self.stems[words], self.sounds[words], self.widths[words], self.folds[words])

    def places(self) -> NDArray[np.int64]:
        """Where each word starts in the running text, and then where that ends."""
        return np.append(0, np.cumsum(self.widths))

    def sums(self, values: NDArray[np.generic]) -> NDArray[np.int64]:
        """The sum of a value of each word over each passage."""
        return np.diff(np.append(0, np.cumsum(values, dtype=np.int64))[self.offsets])
