"""A text file as blocks of UTF-8 lines, which become columns without becoming Python strings."""

import codecs
import re
import sys
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa

from schemas import limits
from schemas.errors import UnreadableError
from transforms.arrays.lists import Offsets
from transforms.read.files import ENCODING_SAMPLE_BYTES, InputFile, encoding_of, open_bytes

# No larger than the line limit, so only a line that crosses into a block can be over it.
BLOCK_BYTES = limits.LINE_BYTES
BATCH_ROWS = 30_000
# Long lines end a batch early.
BATCH_BYTES = 16 * limits.MEGABYTE
NEWLINE = ord("\n")
# A non-character, which marks what is left of a line that was over the limit.
TOO_LONG = "\ufdd0"
SHOWN_BYTES = 300
_QUOTED = re.compile(rb'"[^"]*"')


class ByteSpan(NamedTuple):
    """Whole lines of a plain file. With no end, it runs to the end of the file."""

    start: int
    end: int | None = None


class Piece(NamedTuple):
    data: bytes
    # How many bytes of the stream this piece and those before it stand for.
    end: int


def plain_start(file: InputFile) -> int | None:
    """Where the first line starts, if the file can be entered at any line: UTF-8 with line feeds, and not packed."""
    if file.member or file.compression:
        return None
    with open_bytes(file) as stream:
        head = stream.read(ENCODING_SAMPLE_BYTES)
    if not _is_utf8(encoding_of(head)) or b"\n" not in _QUOTED.sub(b"", head[:BLOCK_BYTES]):
        return None
    return len(codecs.BOM_UTF8) * head.startswith(codecs.BOM_UTF8)


def _is_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name.startswith("utf-8")


def utf8_chunks(file: InputFile) -> Iterator[bytes]:
    """Yield the file as UTF-8, cut anywhere. Stray bytes in a UTF-8 file pass through."""
    with open_bytes(file) as stream:
        encoding = encoding_of(stream.read(ENCODING_SAMPLE_BYTES))
    with open_bytes(file) as stream:
        chunks = iter(lambda: stream.read(BLOCK_BYTES), b"")
        if not _is_utf8(encoding):
            chunks = (text.encode() for text in codecs.iterdecode(chunks, encoding, errors="replace"))
        yield next(chunks, b"").removeprefix(codecs.BOM_UTF8)
        yield from chunks


def _span_chunks(file: InputFile, span: ByteSpan) -> Iterator[bytes]:
    """Cut where a pass over the whole file would, because some faults are judged block by block."""
    offset, end = span.start, sys.maxsize if span.end is None else span.end
    with open_bytes(file) as stream:
        stream.seek(offset)
        while chunk := stream.read(min(BLOCK_BYTES - offset % BLOCK_BYTES, end - offset)):
            offset += len(chunk)
            yield chunk


def whole_pieces(chunks: Iterator[bytes], ending: bytes, refused: str | None = None) -> Iterator[Piece]:
    """Cut the chunks again, after the last `ending` in each. Only the final piece can lack one.

    Too much text between two endings is shortened and marked with `TOO_LONG`, or raises if `refused` says what it is.
    """
    rest, done, skipping = b"", 0, False
    for chunk in chunks:
        end = chunk.rfind(ending) + 1
        first = chunk.find(ending) if end else len(chunk)
        if not skipping and len(rest) + first > limits.LINE_BYTES:
            start = (rest or chunk)[:SHOWN_BYTES].decode(errors="ignore")
            if refused:
                raise UnreadableError(too_long(f"the {refused} that starts {start[:30]!r}"))
            rest, skipping = (TOO_LONG + start.replace('"', "")).encode(), True
        if end:
            yield Piece(b"".join((rest, memoryview(chunk)[first if skipping else 0 : end])), done + end)
            rest, skipping = b"", False
        if not skipping:
            rest += chunk[end:]
        done += len(chunk)
    if rest:
        yield Piece(rest, done)


def too_long(what: str) -> str:
    return f"{what} is longer than the limit of {limits.LINE_BYTES // limits.MEGABYTE} MB"


def line_blocks(file: InputFile) -> Iterator[bytes]:
    """Yield whole lines, each ending in a line feed. A line over the limit makes the file unreadable."""
    return (piece.data for piece in line_pieces(file, refused="line"))


def line_pieces(
    file: InputFile, span: ByteSpan | None = None, *, quoted_cells: bool = False, refused: str | None = None
) -> Iterator[Piece]:
    """Yield whole lines, each ending in a line feed. A carriage return ends lines only in a file with no line feed."""
    if span:
        chunks = _span_chunks(file, span)
    else:
        chunks = utf8_chunks(file)
        head = next(chunks)
        chunks = chain([head], chunks)
        if b"\r" in head and b"\n" not in (_QUOTED.sub(b"", head) if quoted_cells else head):
            chunks = (chunk.replace(b"\r", b"\n") for chunk in chunks)
    for data, end in whole_pieces(chunks, b"\n", refused):
        yield Piece(data if data.endswith(b"\n") else data + b"\n", end + (span.start if span else 0))


def cut(block: bytes, starts: Offsets, ends: Offsets) -> pl.Series:
    """Return the text of each span, in order and apart. A stray byte becomes U+FFFD."""
    # The gaps between the spans are values too, so the block itself can serve as the column's buffer.
    offsets = np.column_stack((starts, ends)).ravel()
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(block)]
    return decoded(pl.Series(pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, buffers)).gather_every(2))


def decoded(values: pl.Series) -> pl.Series:
    try:
        return values.cast(pl.String)
    except pl.exceptions.PolarsError:
        texts = [None if value is None else value.decode(errors="replace") for value in values]
        return pl.Series(texts, dtype=pl.String)


def split_lines(block: bytes) -> pl.Series:
    data = np.frombuffer(block, np.uint8)
    ends = np.flatnonzero(data == NEWLINE)
    return cut(block, np.append(0, ends[:-1] + 1), ends - (data[ends - 1] == ord("\r")))
