"""A text file as blocks of UTF-8 lines, which become columns without becoming Python strings."""

import codecs
from collections.abc import Iterator

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

from schemas import limits
from schemas.errors import UnreadableError
from transforms.read.files import ENCODING_SAMPLE_BYTES, InputFile, encoding_of, open_bytes

# No larger than the line limit, so only a line that crosses into a block can be over it.
BLOCK_BYTES = limits.LINE_BYTES
BATCH_ROWS = 20_000
# Long lines end a batch early.
BATCH_BYTES = 16 * limits.MEGABYTE
NEWLINE = ord("\n")

Offsets = NDArray[np.int64]


def utf8_chunks(file: InputFile) -> Iterator[bytes]:
    """Yield the file as UTF-8, cut anywhere. Stray bytes in a UTF-8 file pass through."""
    with open_bytes(file) as stream:
        encoding = encoding_of(stream.read(ENCODING_SAMPLE_BYTES))
    with open_bytes(file) as stream:
        chunks = iter(lambda: stream.read(BLOCK_BYTES), b"")
        if not codecs.lookup(encoding).name.startswith("utf-8"):
            chunks = (text.encode() for text in codecs.iterdecode(chunks, encoding, errors="replace"))
        yield next(chunks, b"").removeprefix(codecs.BOM_UTF8)
        yield from chunks


def line_blocks(file: InputFile) -> Iterator[bytes]:
    """Yield whole lines, each ending in a line feed, which may follow a carriage return."""
    rest = b""
    old_mac = None
    for chunk in utf8_chunks(file):
        if old_mac is None:
            old_mac = b"\r" in chunk and b"\n" not in chunk[:-1].rstrip(b"\n") and not chunk.endswith(b"\n")
        if old_mac:
            chunk = chunk.replace(b"\r", b"\n")
        end = chunk.rfind(b"\n") + 1
        if len(rest) + (chunk.find(b"\n") if end else len(chunk)) > limits.LINE_BYTES:
            raise UnreadableError(f"has a line longer than the limit of {limits.LINE_BYTES // limits.MEGABYTE} MB")
        if end:
            yield b"".join((rest, memoryview(chunk)[:end]))
            rest = b""
        rest += chunk[end:]
    if rest:
        yield rest + b"\n"


def cut(block: bytes, starts: Offsets, ends: Offsets) -> pl.Series:
    """Return the text of each span, in order and apart. A stray byte becomes U+FFFD."""
    # The gaps between the spans are values too, so the block itself can serve as the column's buffer.
    offsets = np.column_stack((starts, ends)).ravel()
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(block)]
    spans = pl.Series(pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, buffers)).gather_every(2)
    try:
        return spans.cast(pl.String)
    except pl.exceptions.PolarsError:
        return pl.Series([span.decode(errors="replace") for span in spans], dtype=pl.String)


def split_lines(block: bytes) -> pl.Series:
    data = np.frombuffer(block, np.uint8)
    ends = np.flatnonzero(data == NEWLINE)
    return cut(block, np.append(0, ends[:-1] + 1), ends - (data[ends - 1] == ord("\r")))
