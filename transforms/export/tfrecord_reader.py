"""Read a build's TFRecord files without TensorFlow. `tfrecord.py` describes the format."""

from collections.abc import Iterator
from typing import IO

import google_crc32c
import numpy as np
import polars as pl
from numba import njit

from schemas.errors import UserError
from schemas.row import PROVENANCE
from transforms import storage
from transforms.arrays.columns import Bytes
from transforms.arrays.lists import Offsets, group
from transforms.export.tfrecord import (
    BYTES_LIST,
    CHECKSUM_BYTES,
    FLOAT_LIST,
    HEADER_BYTES,
    LENGTH_BYTES,
    masked,
)
from transforms.read.blocks import cut

BATCH_ROWS = 4000
_LISTS = {"tokens": pl.String(), "ids": pl.Int32()}


def read_tfrecord(url: str) -> Iterator[pl.DataFrame]:
    """Yield the rows with their published types. Times come back rounded to 32 bits."""
    try:
        with storage.filesystem(url).open(url, "rb") as file:
            while records := _next_records(file):
                yield _decode(records)
    except OSError as error:
        raise UserError(f"{url}: {error.strerror or 'cannot be read'}") from None
    except ValueError as error:
        raise UserError(f"{url}: {error}") from None


def _next_records(file: IO[bytes]) -> list[bytes]:
    records: list[bytes] = []
    while len(records) < BATCH_ROWS and (header := file.read(HEADER_BYTES)):
        length = _checked(header[:LENGTH_BYTES], header[LENGTH_BYTES:])
        records.append(_checked(file.read(int.from_bytes(length, "little")), file.read(CHECKSUM_BYTES)))
    return records


def _checked(data: bytes, stored: bytes) -> bytes:
    if masked(google_crc32c.value(data)).to_bytes(CHECKSUM_BYTES, "little") != stored:
        raise ValueError("a checksum is wrong: the file is damaged, cut short or not a TFRecord file")
    return data


def _decode(records: list[bytes]) -> pl.DataFrame:
    block = b"".join(records)
    data = np.frombuffer(block, np.uint8)
    bounds = np.cumsum([0, *map(len, records)])
    _, _, starts, ends = _fields(data, bounds[:-1], bounds[1:])
    rows, _, starts, ends = _fields(data, starts, ends)
    _, numbers, starts, ends = _fields(data, starts, ends)
    names = cut(block, starts[numbers == 1], ends[numbers == 1])
    _, kinds, starts, ends = _fields(data, starts[numbers == 2], ends[numbers == 2])
    columns = []
    for name in names.unique(maintain_order=True):
        chosen = (names == name).to_numpy()
        if len(kinds) != len(names) or not np.array_equal(rows[chosen], np.arange(len(records))):
            raise ValueError("its records do not all have the same features, as those of a build do")
        columns.append(_column(name, block, int(kinds[chosen][0]), starts[chosen], ends[chosen]))
    return pl.DataFrame(columns)


def _column(name: str, block: bytes, kind: int, list_starts: Offsets, list_ends: Offsets) -> pl.Series:
    data = np.frombuffer(block, np.uint8)
    rows, _, starts, ends = _fields(data, list_starts, list_ends)
    if kind == BYTES_LIST:
        items = cut(block, starts, ends) if len(rows) else pl.Series(dtype=pl.String)
    elif kind == FLOAT_LIST:
        items = pl.Series(data[starts[:, None] + np.arange(4)].view("<f4").ravel())
    else:
        packs, numbers = _unpack(data, starts, ends)
        rows, items = rows[packs], pl.Series(numbers)
    lists = group(items, np.searchsorted(rows, np.arange(len(list_starts) + 1))).alias(name)
    if inner := _LISTS.get(name.rpartition("_")[2]):
        return lists.cast(pl.List(inner))
    return lists.list.first().cast(PROVENANCE.get(name, items.dtype))


@njit(cache=True, boundscheck=True)
def _varint(data: Bytes, at: int) -> tuple[int, int]:
    number = 0
    for shift in range(0, 70, 7):
        number |= (int(data[at]) & 0x7F) << shift
        at += 1
        if data[at - 1] < 0x80:
            break
    return number, at


@njit(cache=True, boundscheck=True)
def _fields(data: Bytes, starts: Offsets, ends: Offsets) -> Offsets:
    """For each field of each message: the message's index, the field's number, and its start and end."""
    found = np.empty((4, (ends - starts).sum() // 2), np.int64)
    count = 0
    for message in range(len(starts)):
        at = starts[message]
        while at < ends[message]:
            tag = data[at]
            size, at = _varint(data, at + 1)
            if tag & 7 != 2 or not 0 <= size <= ends[message] - at:
                raise ValueError("its records are not tf.train.Example")
            found[0, count], found[1, count], found[2, count], found[3, count] = message, tag >> 3, at, at + size
            count += 1
            at += size
    return found[:, :count].copy()


@njit(cache=True, boundscheck=True)
def _unpack(data: Bytes, starts: Offsets, ends: Offsets) -> Offsets:
    """For each packed integer: the index of its span, and its value."""
    found = np.empty((2, (ends - starts).sum()), np.int64)
    count = 0
    for span in range(len(starts)):
        at = starts[span]
        while at < ends[span]:
            found[0, count] = span
            found[1, count], at = _varint(data, at)
            count += 1
    return found[:, :count].copy()
