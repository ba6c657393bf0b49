"""Group records by key through work files, so that an engine moves only references.

Each task scatters its records into one file, in slices. A later task collects one run of slices from every file.
Records have a fixed size, but for the few steps that must move text, whose rows go as lines of JSON.
"""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pipelines.core.work import Work

KEY_SLICES = 1024
# What one task sorts in memory.
BUCKET_BYTES = 24 << 20

Records = NDArray[np.void]
Slices = NDArray[np.integer[Any]]


class Span(NamedTuple):
    """Some bytes of a work file."""

    file: str
    start: int
    end: int


class Scattered(NamedTuple):
    file: str
    # Where each slice starts, and the last one ends, in bytes.
    offsets: tuple[int, ...]

    def span(self, first: int, stop: int) -> Span:
        return Span(self.file, self.offsets[first], self.offsets[stop])


def scatter(work: Work, records: Records, slices: Slices, count: int) -> Scattered:
    """Store the records by the slice that each belongs to, keeping their order within a slice."""
    ordered = records.take(np.argsort(slices, kind="stable"))
    return Scattered(work.put(ordered.tobytes(), "keys"), tuple((_starts(slices, count) * records.itemsize).tolist()))


def scatter_rows(work: Work, rows: pl.DataFrame, slices: Slices, count: int) -> Scattered:
    lines = rows[np.argsort(slices, kind="stable")].write_ndjson().encode()
    ends = np.append(0, np.flatnonzero(np.frombuffer(lines, np.uint8) == ord("\n")) + 1)
    return Scattered(work.put(lines, "jsonl"), tuple(ends[_starts(slices, count)].tolist()))


def _starts(slices: Slices, count: int) -> NDArray[np.int64]:
    return np.append(0, np.cumsum(np.bincount(slices, minlength=count)))


def scatter_by_key(work: Work, records: Records) -> Scattered:
    """The records must have a well-mixed 64-bit `key`."""
    return scatter(work, records, (records["key"] % KEY_SLICES).astype(np.uint16), KEY_SLICES)


def buckets(files: Sequence[Scattered]) -> list[list[Span]]:
    """Share out the keys. Each bucket has one span of each file, and so all the records of its keys."""
    count = min(KEY_SLICES, ceil(sum(file.offsets[-1] for file in files) / BUCKET_BYTES))
    edges = np.linspace(0, KEY_SLICES, count + 1).astype(int).tolist()
    return [[file.span(first, stop) for file in files] for first, stop in pairwise(edges)]


def collect(work: Work, spans: Sequence[Span], dtype: np.dtype[np.void]) -> tuple[Records, NDArray[np.int32]]:
    """Return the records of these spans in order, and the number of the span that each came from."""
    data = b"".join(work.get(*span) for span in spans)
    sizes = [(span.end - span.start) // dtype.itemsize for span in spans]
    return np.frombuffer(data, dtype), np.repeat(np.arange(len(spans), dtype=np.int32), sizes)


def collect_rows(work: Work, spans: Sequence[Span], schema: pl.Schema) -> pl.DataFrame:
    """Return the rows of these spans in order, with the number of each one's span as `span`."""
    pieces = [work.get(*span) for span in spans]
    rows = pl.read_ndjson(b"".join(pieces), schema=schema) if any(pieces) else schema.to_frame()
    return rows.with_columns(span=np.repeat(np.arange(len(spans)), [piece.count(b"\n") for piece in pieces]))


def slice_of_each(files: Sequence[Scattered], number: int) -> list[Span]:
    """What these files hold for one receiver."""
    return sorted(span for file in files if (span := file.span(number, number + 1)).end > span.start)
