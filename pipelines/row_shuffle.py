"""The shuffle of `pipelines.shuffle` for the few steps that must move text, as lines of JSON."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pipelines.shuffle import Scattered, Span
from pipelines.work import Work


def scatter_rows(work: Work, rows: pl.DataFrame, slices: NDArray[np.integer[Any]], count: int) -> Scattered:
    lines = rows[np.argsort(slices, kind="stable")].write_ndjson().encode()
    ends = np.append(0, np.flatnonzero(np.frombuffer(lines, np.uint8) == ord("\n")) + 1)
    offsets = ends[np.append(0, np.cumsum(np.bincount(slices, minlength=count)))]
    return Scattered(work.put(lines, "jsonl"), tuple(offsets.tolist()))


def collect_rows(work: Work, spans: Sequence[Span], schema: pl.Schema) -> pl.DataFrame:
    """Return the rows of these spans in order, with the number of each one's span as `span`."""
    pieces = [work.get(*span) if span.end > span.start else b"" for span in spans]
    rows = pl.read_ndjson(b"".join(pieces), schema=schema) if any(pieces) else schema.to_frame()
    return rows.with_columns(span=np.repeat(np.arange(len(spans)), [piece.count(b"\n") for piece in pieces]))
