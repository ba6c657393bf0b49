"""TFRecord files of `tf.train.Example`, encoded a column at a time.

record    length (8 bytes), its checksum (4), Example, its checksum (4)
Example   1: Features
Features  1: entry, repeated
entry     1: name, 2: Feature
Feature   1: BytesList, 2: FloatList or 3: Int64List
*List     1: bytes, repeated. Numbers are packed into one such value
"""

from dataclasses import dataclass
from typing import Any, BinaryIO

import google_crc32c
import numpy as np
import polars as pl
import pyarrow as pa
from numba import njit
from numpy.typing import NDArray

from transforms.lists import Offsets, flatten

BYTES_LIST, FLOAT_LIST, INT64_LIST = 1, 2, 3
LENGTH_BYTES, CHECKSUM_BYTES = 8, 4
HEADER_BYTES = LENGTH_BYTES + CHECKSUM_BYTES
# Keeps the records being written within the processor's cache.
BATCH_ROWS = 4000

Bytes = NDArray[np.uint8]


@dataclass(frozen=True)
class _Feature:
    name: Bytes
    kind: int
    data: Bytes
    # Where each value starts in the data, and where each row starts among the values.
    values: Offsets
    rows: Offsets


def masked(crc: Any) -> Any:
    """TFRecord's checksum for a CRC-32C, or for an array of them."""
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF


def write_tfrecord(rows: pl.DataFrame, file: BinaryIO) -> None:
    """Write each column as a feature. A null is a feature with no value."""
    for batch in rows.iter_slices(BATCH_ROWS):
        file.write(_records([_feature(column) for column in batch]).data)


def _records(features: list[_Feature]) -> Bytes:
    lists = [_list_sizes(feature.values, feature.rows) for feature in features]
    body = np.sum([_entry_sizes(len(feature.name), sizes) for feature, sizes in zip(features, lists, strict=True)], 0)
    out, starts, cursors = _start_records(body)
    for feature, sizes in zip(features, lists, strict=True):
        _put_entries(out, cursors, feature.name, feature.kind, feature.data, feature.values, feature.rows, sizes)
    _scatter(out, starts, (cursors - starts - HEADER_BYTES).astype("<u8"))
    data = out.tobytes()
    _scatter(out, starts + LENGTH_BYTES, _checksums(data, starts, starts + LENGTH_BYTES))
    _scatter(out, cursors, _checksums(data, starts + HEADER_BYTES, cursors))
    return out


def _checksums(data: bytes, starts: Offsets, ends: Offsets) -> NDArray[np.uint32]:
    spans = map(data.__getitem__, map(slice, starts.tolist(), ends.tolist()))
    return np.asarray(masked(np.fromiter(map(google_crc32c.value, spans), np.uint32, len(starts))), "<u4")


def _scatter(out: Bytes, starts: Offsets, numbers: NDArray[Any]) -> None:
    out[starts[:, None] + np.arange(numbers.itemsize)] = numbers.view(np.uint8).reshape(len(starts), -1)


def _feature(column: pl.Series) -> _Feature:
    name = np.frombuffer(column.name.encode(), np.uint8)
    if column.dtype == pl.List:
        items, rows = flatten(column)
    else:
        items, rows = column.drop_nulls(), np.append(0, column.is_not_null().to_numpy().cumsum())
    if items.dtype == pl.String:
        texts: pa.LargeStringArray = items.to_arrow(compat_level=pl.CompatLevel.oldest())
        _, offsets, data = texts.buffers()
        values = np.frombuffer(offsets, np.int64, len(texts) + 1, texts.offset * 8).copy()
        return _Feature(name, BYTES_LIST, _read_only(data), values, rows)
    if items.dtype.is_float():
        kind, packed, ends = FLOAT_LIST, items.to_numpy().astype("<f4"), rows * 4
    else:
        kind, (packed, ends) = INT64_LIST, _varints(items.to_numpy().astype(np.uint64), rows)
    filled = np.diff(rows) > 0
    return _Feature(name, kind, _read_only(packed), np.append(0, ends[1:][filled]), np.append(0, np.cumsum(filled)))


def _read_only(buffer: Any) -> Bytes:
    """Numba would compile a kernel again for a writable array."""
    return np.frombuffer(memoryview(buffer).toreadonly(), np.uint8)


@njit(cache=True)
def _field_size(size: int) -> int:
    """Of a tag, a length and that many bytes."""
    return size + 2 + (size >= 1 << 7) + (size >= 1 << 14) + (size >= 1 << 21) + (size >= 1 << 28)


@njit(cache=True)
def _entry_size(name_size: int, list_size: int) -> int:
    return _field_size(name_size) + _field_size(_field_size(list_size))


@njit(cache=True)
def _put_varint(out: Bytes, at: int, number: Any) -> int:
    rest = np.uint64(number)
    while rest >= np.uint64(0x80):
        out[at] = rest | np.uint64(0x80)
        rest >>= np.uint64(7)
        at += 1
    out[at] = rest
    return at + 1


@njit(cache=True)
def _put_header(out: Bytes, at: int, field: int, size: int) -> int:
    out[at] = field << 3 | 2
    return _put_varint(out, at + 1, size)


@njit(cache=True)
def _put_value(out: Bytes, at: int, data: Bytes, start: int, end: int) -> int:
    at = _put_header(out, at, 1, end - start)
    # Unsigned indices spare Numba a check for negative ones.
    for index in range(end - start):
        out[np.uint64(at + index)] = data[np.uint64(start + index)]
    return at + end - start


@njit(cache=True)
def _varints(numbers: NDArray[np.uint64], rows: Offsets) -> tuple[Bytes, Offsets]:
    out = np.empty(10 * len(numbers), np.uint8)
    ends = rows.copy()
    at = 0
    for row in range(len(rows) - 1):
        for index in range(rows[row], rows[row + 1]):
            at = _put_varint(out, at, numbers[index])
        ends[row + 1] = at
    return out, ends


@njit(cache=True)
def _list_sizes(values: Offsets, rows: Offsets) -> Offsets:
    sizes = np.zeros(len(rows) - 1, np.int64)
    for row in range(len(sizes)):
        for index in range(rows[row], rows[row + 1]):
            sizes[row] += _field_size(values[index + 1] - values[index])
    return sizes


@njit(cache=True)
def _entry_sizes(name_size: int, lists: Offsets) -> Offsets:
    sizes = lists.copy()
    for row in range(len(lists)):
        sizes[row] = _field_size(_entry_size(name_size, lists[row]))
    return sizes


@njit(cache=True)
def _start_records(bodies: Offsets) -> tuple[Bytes, Offsets, Offsets]:
    """Return room for all records, where each starts, and where its first entry goes."""
    starts, cursors = bodies.copy(), bodies.copy()
    size = 0
    for row in range(len(bodies)):
        starts[row] = size
        size += HEADER_BYTES + _field_size(bodies[row]) + CHECKSUM_BYTES
    out = np.empty(size, np.uint8)
    for row in range(len(bodies)):
        cursors[row] = _put_header(out, starts[row] + HEADER_BYTES, 1, bodies[row])
    return out, starts, cursors


@njit(cache=True)
def _put_entries(
    out: Bytes, cursors: Offsets, name: Bytes, kind: int, data: Bytes, values: Offsets, rows: Offsets, lists: Offsets
) -> None:
    for row in range(len(cursors)):
        at = _put_header(out, cursors[row], 1, _entry_size(len(name), lists[row]))
        at = _put_value(out, at, name, 0, len(name))
        at = _put_header(out, at, 2, _field_size(lists[row]))
        at = _put_header(out, at, kind, lists[row])
        for index in range(rows[row], rows[row + 1]):
            at = _put_value(out, at, data, values[index], values[index + 1])
        cursors[row] = at
