"""Columns of text as bytes for compiled code, and columns made of a few values."""

from collections.abc import Iterable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from transforms.arrays.lists import Offsets

Bytes = NDArray[np.uint8]


def utf8(texts: pl.Series) -> tuple[Offsets, Bytes]:
    """Where each text starts, and the bytes of them all. A null counts as an empty text."""
    array = (
        (texts.fill_null("") if texts.has_nulls() else texts).rechunk().to_arrow(compat_level=pl.CompatLevel.oldest())
    )
    _, offsets, data = array.buffers()
    # Numba would compile a function again for an array that differs only in being writable.
    content = np.frombuffer(memoryview(data or b"").toreadonly(), np.uint8)
    return np.frombuffer(offsets, np.int64, len(array) + 1, array.offset * 8).copy(), content


def eights(data: Bytes) -> NDArray[np.uint64]:
    """The eight bytes that start at each place, as one number. Compiled code copies short texts faster by these."""
    return np.ndarray(len(data) - 7, np.uint64, data, strides=(1,))


def sparse_texts(size: int, places: NDArray[np.int64] | pl.Series, texts: Iterable[str | None]) -> pl.Series:
    """A column that is null but at these places."""
    return pl.repeat(None, size, dtype=pl.String, eager=True).scatter(places, pl.Series(list(texts), dtype=pl.String))
