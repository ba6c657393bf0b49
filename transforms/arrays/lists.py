"""List columns as flat items and offsets, the form that NumPy and Numba can work on."""

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

# Where each span starts, and after them where the last one ends.
Offsets = NDArray[np.int64]


def flatten(lists: pl.Series) -> tuple[pl.Series, Offsets]:
    """Return all the items, and where each list starts among them. A null list has none."""
    counts = lists.list.len().fill_null(0).to_numpy()
    return lists.explode(empty_as_null=False, keep_nulls=False), np.append(0, counts.cumsum(dtype=np.int64))


def group(items: pl.Series, offsets: Offsets, valid: NDArray[np.bool_] | None = None) -> pl.Series:
    """The reverse of `flatten`, without copying the items."""
    values = items.to_arrow(compat_level=pl.CompatLevel.newest())
    buffers = [None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little")), pa.py_buffer(offsets)]
    lists = pa.Array.from_buffers(pa.large_list(values.type), len(offsets) - 1, buffers, children=[values])
    return pl.Series(items.name, lists)
