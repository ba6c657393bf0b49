"""What an encoder makes of a text, rounded so that products of vectors add up exactly, in whatever order."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]

STEP = 2.0**-11
# All of a sentence's tokens share much of its meaning. Taking away this much of their mean leaves each its own.
CENTRING = 0.7


class Tokens(NamedTuple):
    # The middle of each token, in characters of the text.
    places: NDArray[np.int64]
    vectors: Vectors


class Encoded(NamedTuple):
    sentence: Vectors
    tokens: Tokens

    @classmethod
    def of(cls, sentence: Vectors, states: Vectors, spans: list[tuple[int, int]]) -> "Encoded":
        """`spans` has each token's characters. Those that the tokeniser added have none."""
        starts, stops = np.array(spans, np.int64).reshape(-1, 2).T
        real = states[stops > starts]
        centred = real - CENTRING * real.sum(axis=0) / max(len(real), 1)
        return cls(_rounded_unit(sentence), Tokens((starts + stops)[stops > starts] // 2, _rounded_unit(centred)))


def _rounded_unit(vectors: Vectors) -> Vectors:
    lengths = np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return np.asarray(np.rint(vectors / lengths / STEP) * STEP, np.float32)
