"""TFRecord files of `tf.train.Example`, encoded a column at a time: protobuf would take ten times as long.

record    length (8 bytes), its checksum (4), Example, its checksum (4)
Example   1: Features
Features  1: entry, repeated
entry     1: name, 2: Feature
Feature   1: BytesList, 2: FloatList or 3: Int64List
*List     1: bytes, repeated. Numbers are packed into one such value
"""

from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO

import google_crc32c
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from transforms.arrays.columns import Bytes
from transforms.arrays.compiled import compiled
from transforms.arrays.lists import Offsets

BYTES_LIST, FLOAT_LIST, INT64_LIST = 1, 2, 3
LENGTH_BYTES, CHECKSUM_BYTES = 8, 4
# No number takes more, nor any tag with its length.
_MOST_BYTES = 10
# Around a feature's values, and before its name.
_FEATURE_HEADERS = 5


def masked(crc: Any) -> Any:
    """TFRecord's checksum for a CRC-32C, or for an array of them."""
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF


def encode_feature(name: str, column: pa.Array) -> pa.Array:
    """Each row's entry, for a column of one of Arrow's plain types. A null stays null."""
    if column.null_count == len(column):
        return pa.nulls(len(column), pa.large_binary())
    if pa.types.is_dictionary(column.type):
        return encode_feature(name, column.dictionary).take(column.indices)
    kind, rows, values, data = _values(column)
    framing = len(name) + _FEATURE_HEADERS * _MOST_BYTES
    out = np.empty(len(data) + _MOST_BYTES * len(values) + framing * len(column), np.uint8)
    bounds = np.full(len(column) + 1, len(out))
    _put_entries(out, bounds, np.frombuffer(name.encode(), np.uint8), kind, rows, values, data)
    return _binary(out, bounds, column.is_valid().buffers()[1] if column.null_count else None)


def write_records(features: Sequence[pa.Array], file: BinaryIO) -> None:
    """Write a record for each row of these entries. A null is left out, which TensorFlow reads as an empty list."""
    present = [feature for feature in features if feature.null_count < len(feature)]
    sizes = np.zeros(len(features[0]), np.int64)
    for feature in present:
        sizes += np.diff(_bounds(feature)) * _is_valid(feature)
    out = np.empty(_MOST_BYTES * len(sizes), np.uint8)
    bounds = np.full(len(sizes) + 1, len(out))
    _put_example_headers(out, bounds, sizes)
    examples = _join([_binary(out, bounds), *present])

    lengths = np.diff(_bounds(examples)).astype("<u8")
    distinct, places = np.unique(lengths, return_inverse=True)
    length_checksums = _checksums(distinct.view(f"V{LENGTH_BYTES}").tolist())[places]
    checksums = _checksums(examples.to_numpy(zero_copy_only=False))
    records = _join([_raw(lengths), _raw(length_checksums), examples, _raw(checksums)])
    file.write(records.buffers()[2][: int(_bounds(records)[-1])])


def _values(column: pa.Array) -> tuple[int, Offsets, NDArray[np.int64], Bytes]:
    """The kind of list, and where each row starts among the values: integers, or else places in the data."""
    if pa.types.is_list(column.type):
        items, rows = column.values, column.offsets.to_numpy().astype(np.int64)
    else:
        items, rows = column.drop_null(), np.append(0, _is_valid(column).cumsum())
    values: NDArray[np.integer]
    if pa.types.is_string(items.type):
        _, offsets, text = items.buffers()
        kind, values, data = BYTES_LIST, np.frombuffer(offsets, np.int32, len(items) + 1, items.offset * 4), text
    elif pa.types.is_floating(items.type):
        kind, values, data = FLOAT_LIST, 4 * np.arange(len(items) + 1), items.to_numpy().astype("<f4").tobytes()
    else:
        kind, values, data = INT64_LIST, items.to_numpy(zero_copy_only=False), b""
    # Numba would compile again for an array that differs only in being writable.
    return kind, rows, values.astype(np.int64), np.frombuffer(memoryview(data).toreadonly(), np.uint8)


def _is_valid(column: pa.Array) -> NDArray[np.bool_]:
    return np.asarray(column.is_valid()) if column.null_count else np.ones(len(column), bool)


def _binary(data: NDArray[Any], bounds: Offsets, valid: pa.Buffer | None = None) -> pa.Array:
    return pa.Array.from_buffers(pa.large_binary(), len(bounds) - 1, [valid, pa.py_buffer(bounds), pa.py_buffer(data)])


def _raw(numbers: NDArray[Any]) -> pa.Array:
    return _binary(numbers, numbers.itemsize * np.arange(len(numbers) + 1))


def _bounds(binary: pa.Array) -> Offsets:
    return np.frombuffer(binary.buffers()[1], np.int64, len(binary) + 1, binary.offset * 8)


def _join(parts: Sequence[pa.Array]) -> pa.Array:
    return pc.binary_join_element_wise(*parts, pa.scalar(b"", pa.large_binary()), null_handling="replace")


def _checksums(values: Iterable[bytes]) -> NDArray[np.uint32]:
    return np.asarray(masked(np.fromiter(map(google_crc32c.value, values), np.uint32)), "<u4")


# These write backwards from `at` and return the new start, so a field's length is known when its header is written.


@compiled
def _put_entries(out: Bytes, bounds: Offsets, name: Bytes, kind: int, rows: Offsets, values: Any, data: Bytes) -> None:
    for row in range(len(bounds) - 2, -1, -1):
        at = end = bounds[row + 1]
        for index in range(rows[row + 1] - 1, rows[row] - 1, -1):
            if kind == INT64_LIST:
                at = _put_varint(out, at, values[index])
            else:
                at = _put_value(out, at, data, values[index], values[index + 1])
        if kind == INT64_LIST and at < end:
            at = _put_header(out, at, 1, end)
        at = _put_header(out, _put_header(out, at, kind, end), 2, end)
        bounds[row] = _put_header(out, _put_value(out, at, name, 0, len(name)), 1, end)


@compiled
def _put_example_headers(out: Bytes, bounds: Offsets, sizes: Offsets) -> None:
    for row in range(len(sizes) - 1, -1, -1):
        bounds[row] = _put_header(out, bounds[row + 1], 1, bounds[row + 1] + sizes[row])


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
