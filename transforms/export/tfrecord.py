"""TFRecord files of `tf.train.Example`.

record    length (8 bytes), its checksum (4), Example, its checksum (4)
Example   1: Features
Features  1: entry, repeated
entry     1: name, 2: Feature
Feature   1: BytesList, 2: FloatList or 3: Int64List
*List     1: bytes, repeated. Numbers are packed into one such value
"""

from typing import Any, BinaryIO, NamedTuple

import google_crc32c
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from transforms.arrays.columns import Bytes
from transforms.arrays.compiled import compiled
from transforms.arrays.lists import Offsets

BYTES_LIST, FLOAT_LIST, INT64_LIST = 1, 2, 3
LENGTH_BYTES, CHECKSUM_BYTES = 8, 4
HEADER_BYTES = LENGTH_BYTES + CHECKSUM_BYTES
# No number takes more, nor any tag with its length.
_MOST_BYTES = 10


class _Features(NamedTuple):
    """All the columns of some rows, end to end."""

    kinds: NDArray[np.int64]
    # For each column, where each row starts among the values. The value before its first row is its name.
    rows: Offsets
    # An integer itself, or where any other value starts in the data.
    values: NDArray[np.int64]
    data: Bytes


def masked(crc: Any) -> Any:
    """TFRecord's checksum for a CRC-32C, or for an array of them."""
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF


def write_tfrecord(batch: pa.RecordBatch, file: BinaryIO) -> None:
    """Write each column, which has one of Arrow's plain types, as a feature. A null is a feature with no value."""
    features = _features(batch)
    # Five headers for each feature, and one for them all.
    framing = HEADER_BYTES + CHECKSUM_BYTES + sum(len(name) + 6 * _MOST_BYTES for name in batch.column_names)
    out = np.empty(len(features.data) + _MOST_BYTES * len(features.values) + framing * len(batch), np.uint8)
    bounds = np.full(len(batch) + 1, len(out))
    _put_records(out, bounds, *features)
    file.write(_sealed(out[bounds[0] :], bounds - bounds[0]).data)


def _features(batch: pa.RecordBatch) -> _Features:
    kinds, rows, values, data = [], [], [], []
    value_count = data_size = 0
    for column_name, column in zip(batch.column_names, batch.columns, strict=True):
        kind, starts, found, content = _feature(column)
        name = np.frombuffer(column_name.encode(), np.uint8)
        kinds.append(kind)
        rows.append(value_count + 2 + starts)
        values += [data_size + np.array([0, len(name)]), found if kind == INT64_LIST else data_size + len(name) + found]
        data += [name, content]
        value_count, data_size = value_count + 2 + len(found), data_size + len(name) + len(content)
    return _Features(np.array(kinds), np.stack(rows).astype(np.int64), np.concatenate(values), np.concatenate(data))


def _feature(column: pa.Array) -> tuple[int, Offsets, NDArray[np.integer], Bytes]:
    if pa.types.is_list(column.type):
        items, rows = column.values, column.offsets.to_numpy()
    else:
        items, rows = column.drop_null(), np.append(0, column.is_valid().to_numpy(zero_copy_only=False).cumsum())
    if pa.types.is_string(items.type):
        _, offsets, data = items.buffers()
        starts = np.frombuffer(offsets, np.int32, len(items) + 1, items.offset * 4)
        return BYTES_LIST, rows, starts - starts[0], np.frombuffer(data, np.uint8)[starts[0] : starts[-1]]
    if pa.types.is_floating(items.type):
        return FLOAT_LIST, rows, 4 * np.arange(len(items) + 1), items.to_numpy().astype("<f4").view(np.uint8)
    return INT64_LIST, rows, items.to_numpy(), np.empty(0, np.uint8)


def _sealed(records: Bytes, bounds: Offsets) -> Bytes:
    """Fill in the lengths and the checksums."""
    starts, ends = bounds[:-1], bounds[1:] - CHECKSUM_BYTES
    _scatter(records, starts, (ends - starts - HEADER_BYTES).astype("<u8"))
    data = records.tobytes()
    _scatter(records, starts + LENGTH_BYTES, _checksums(data, starts, starts + LENGTH_BYTES))
    _scatter(records, ends, _checksums(data, starts + HEADER_BYTES, ends))
    return records


def _checksums(data: bytes, starts: Offsets, ends: Offsets) -> NDArray[np.uint32]:
    spans = map(data.__getitem__, map(slice, starts.tolist(), ends.tolist()))
    return np.asarray(masked(np.fromiter(map(google_crc32c.value, spans), np.uint32, len(starts))), "<u4")


def _scatter(out: Bytes, starts: Offsets, numbers: NDArray[Any]) -> None:
    out[starts[:, None] + np.arange(numbers.itemsize)] = numbers.view(np.uint8).reshape(len(starts), -1)


# These write backwards from `at` and return the new start, so a field's length is known when its header is written.


@compiled
def _put_records(out: Bytes, bounds: Offsets, kinds: Any, rows: Offsets, values: Any, data: Bytes) -> None:
    for row in range(len(bounds) - 2, -1, -1):
        at = record_end = bounds[row + 1] - CHECKSUM_BYTES
        for column in range(len(kinds) - 1, -1, -1):
            end, name = at, rows[column, 0] - 2
            for index in range(rows[column, row + 1] - 1, rows[column, row] - 1, -1):
                if kinds[column] == INT64_LIST:
                    at = _put_varint(out, at, values[index])
                else:
                    at = _put_value(out, at, data, values[index], values[index + 1])
            if kinds[column] == INT64_LIST and at < end:
                at = _put_header(out, at, 1, end)
            at = _put_header(out, _put_header(out, at, kinds[column], end), 2, end)
            at = _put_header(out, _put_value(out, at, data, values[name], values[name + 1]), 1, end)
        bounds[row] = _put_header(out, at, 1, record_end) - HEADER_BYTES


@compiled
def _put_value(out: Bytes, at: int, data: Bytes, start: int, end: int) -> int:
    first = at - (end - start)
    # Unsigned indices spare Numba a check for negative ones.
    for index in range(end - start):
        out[np.uint64(first + index)] = data[np.uint64(start + index)]
    return _put_header(out, first, 1, at)


@compiled
def _put_header(out: Bytes, at: int, field: int, end: int) -> int:
    at = _put_varint(out, at, end - at) - 1
    out[np.uint64(at)] = field << 3 | 2
    return at


@compiled
def _put_varint(out: Bytes, at: int, number: int) -> int:
    bits, size = np.uint64(number), 1
    while size < _MOST_BYTES and bits >> np.uint64(7 * size):
        size += 1
    for index in range(size):
        out[np.uint64(at - size + index)] = bits >> np.uint64(7 * index) | np.uint64((index < size - 1) << 7)
    return at - size
