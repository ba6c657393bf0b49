"""CSV and TSV, as programs, spreadsheets and people save them."""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np
import polars as pl

from schemas import limits
from schemas.errors import UnreadableError
from transforms.read.blocks import Offsets, line_blocks
from transforms.read.files import InputFile
from transforms.read.tables.cells import Records, split_records
from transforms.read.tables.columns import FORMULA, HEADER_ROWS, Wanted, is_earlier_build

SEPARATORS = "\t,;|"
# Excel's hint, on a line of its own.
_SEPARATOR_LINE = re.compile(rb'"?sep=([ -~\t])"?[\t,;]*\r?\n', re.IGNORECASE)


def read_delimited(file: InputFile, wanted: Wanted) -> Iterator[pl.DataFrame]:
    blocks = line_blocks(file)
    head = next(blocks, b"\n")
    separator, names, header_line = _find_header(head, wanted)
    chosen = wanted.choose(names)
    ours = is_earlier_build(list(chosen))
    for records, first_line in _records(chain([head], blocks), separator, len(names), ours):
        lines = records.lines + first_line
        filled = records.last_filled()
        body = (filled > 0) & (lines > header_line)
        _check_widths(records.widths[body], filled[body], lines[body], len(names), separator)
        rows = pl.DataFrame({name: records.column(index) for name, index in chosen.items()})
        # Files joined with `cat` repeat their header.
        header = pl.all_horizontal(pl.col(name).eq_missing(names[index]) for name, index in chosen.items())
        rows = rows.filter(pl.Series(body) & ~header)
        if ours and separator == "\t":
            rows = rows.with_columns(pl.all().str.replace(f"^'({FORMULA})", "$1"))
        yield rows


def _find_header(head: bytes, wanted: Wanted) -> tuple[str, list[str], int]:
    """Return the separator under which a row names the most languages, that row, and its line."""
    hint = _SEPARATOR_LINE.match(head)
    headers, seen = [], []
    for separator in hint[1].decode() if hint else SEPARATORS:
        records = split_records(head, separator, quoting=True, final=True)
        assert records, "a final block ends with a record"
        indices = np.flatnonzero(records.last_filled())[bool(hint) : HEADER_ROWS]
        rows = [records.row(index) for index in indices]
        seen += rows[:1]
        if (found := wanted.header(rows)) is not None:
            headers.append((separator, rows[found], int(records.lines[indices[found]]) + 1))
    if not headers:
        raise wanted.not_found(max(seen, key=len, default=[]))
    return max(headers, key=lambda header: (len(wanted.claims(header[1])), len(header[1])))


def _records(blocks: Iterator[bytes], separator: str, width: int, ours: bool) -> Iterator[tuple[Records, int]]:
    """Yield the records of each block, and the number of its first line."""
    quoting = True if ours or (separator != "\t") else None
    rest, line = b"", 1
    for block in chain(blocks, [b""]):
        final = not block or len(rest) > limits.LINE_BYTES
        if not (block := rest + block):
            break
        if quoting is None and b'"' in block:
            quoting = _is_quoted_tsv(block, width)
        records = split_records(block, separator, bool(quoting), final)
        rest = block[records.size if records else 0 :]
        if records:
            yield records, line
            line += records.line_count


def _is_quoted_tsv(block: bytes, width: int) -> bool:
    return False


def _check_widths(widths: Offsets, filled: Offsets, lines: Offsets, width: int, separator: str) -> None:
    if (wrong := filled > width).any():
        index = wrong.argmax()
        raise UnreadableError(
            f"line {lines[index]} has {widths[index]} cells, and the header has {width}: "
            f"put quotes around a cell that holds {separator!r} or a line break"
        )
