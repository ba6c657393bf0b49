"""A text file as blocks of UTF-8 lines, which become columns without becoming Python strings."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain

import numpy as np
import polars as pl
import pyarrow as pa

from schemas import limits
from schemas.errors import UnreadableError
from transforms.arrays.lists import Offsets
from transforms.read.files import ENCODING_SAMPLE_BYTES, InputFile, encoding_of, open_bytes

# No larger than the line limit, so only a line that crosses into a block can be over it.
BLOCK_BYTES = limits.LINE_BYTES
BATCH_ROWS = 20_000
# Long lines end a batch early.
BATCH_BYTES = 16 * limits.MEGABYTE
NEWLINE = ord("\n")
_QUOTED = re.compile(rb'"[^"]*"')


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


def whole_pieces(chunks: Iterator[bytes], ending: bytes, piece: str) -> Iterator[bytes]:
    """Cut the chunks again, after the last `ending` in each. Only the final block can lack one."""
    rest = b""
    for chunk in chunks:
        end = chunk.rfind(ending) + 1
        if len(rest) + (chunk.find(ending) if end else len(chunk)) > limits.LINE_BYTES:
            raise UnreadableError(too_long(f"the {piece} that starts {(rest or chunk)[:30].decode(errors='ignore')!r}"))
        if end:
            yield b"".join((rest, memoryview(chunk)[:end]))
            rest = b""
        rest += chunk[end:]
    if rest:
        yield rest


def too_long(what: str) -> str:
    return f"{what} is longer than the limit of {limits.LINE_BYTES // limits.MEGABYTE} MB"


def line_blocks(file: InputFile, quoted_cells: bool = False) -> Iterator[bytes]:
    """Yield whole lines, each ending in a line feed. A carriage return ends lines only in a file with no line feed."""
    chunks = utf8_chunks(file)
    head = next(chunks)
    chunks = chain([head], chunks)
    if b"\r" in head and b"\n" not in (_QUOTED.sub(b"", head) if quoted_cells else head):
        chunks = (chunk.replace(b"\r", b"\n") for chunk in chunks)
    for block in whole_pieces(chunks, b"\n", "line"):
        yield block if block.endswith(b"\n") else block + b"\n"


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
