"""CSV and TSV, as programs, spreadsheets and people save them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import polars as pl

from schemas import limits
from schemas.errors import UnreadableError
from transforms.arrays.lists import Offsets
from transforms.read.blocks import line_blocks
from transforms.read.files import InputFile
from transforms.read.tables.cells import Records, split_records
from transforms.read.tables.columns import FORMULA, HEADER_ROWS, Wanted, is_earlier_build

SEPARATORS = "\t,;|"
# Each separator is tried on this much of the file.
HEADER_BYTES = 1 << 18
# Excel's hint, on a line of its own.
_SEPARATOR_LINE = re.compile(rb'"?sep=([ -~\t])"?[\t,;]*\r?\n', re.IGNORECASE)


@dataclass(frozen=True)
class _Header:
    separator: str
    names: list[str]
    line: int
    quoted: bool


def read_delimited(file: InputFile, wanted: Wanted) -> Iterator[pl.DataFrame]:
    blocks = line_blocks(file, quoted_cells=True)
    # A short file with no final line break comes as two blocks.
    head = b"".join(islice(blocks, 2)) or b"\n"
    header = _find_header(head, wanted)
    chosen = wanted.choose(header.names)
    ours = is_earlier_build(chosen)
    quoting = True if ours or header.quoted or header.separator != "\t" else None
    for records, first_line in _records(chain([head], blocks), header, quoting):
        lines = records.lines + first_line
        filled = records.last_filled()
        body = (filled > 0) & (lines > header.line)
        _check_widths(records.widths[body], filled[body], lines[body], header)
        rows = pl.DataFrame({name: records.column(index) for name, index in chosen.items()})
        # Files joined with `cat` repeat their header.
        repeated = [rows[name].eq_missing(header.names[index]).to_numpy() for name, index in chosen.items()]
        rows = rows.filter(body & ~np.all(repeated, axis=0))
        yield rows.with_columns(pl.all().str.replace(f"^'({FORMULA})", "$1")) if ours else rows


def _find_header(head: bytes, wanted: Wanted) -> _Header:
    """Choose the separator under which one of the first rows names the most languages."""
    if len(head) > HEADER_BYTES:
        head = head[:HEADER_BYTES] + b"\n"
    hint = _SEPARATOR_LINE.match(head)
    headers, seen = [], []
    for separator in hint[1].decode() if hint else SEPARATORS:
        records = split_records(head, separator, quoting=True, final=True)
        assert records, "a final block ends with a record"
        indices = np.flatnonzero(records.last_filled())[bool(hint) : HEADER_ROWS]
        rows = [records.row(index) for index in indices]
        seen += rows[:1]
        if (found := wanted.header(rows)) is not None:
            start = records.firsts[indices[found]]
            quoted = np.isin(records.quoted, start + np.concatenate([*wanted.claims(rows[found]).values()])).any()
            headers.append(_Header(separator, rows[found], int(records.lines[indices[found]]) + 1, bool(quoted)))
    if not headers:
        raise wanted.not_found(max(seen, key=len, default=[]))
    return max(headers, key=lambda header: (len(wanted.claims(header.names)), len(header.names)))


def _records(blocks: Iterator[bytes], header: _Header, quoting: bool | None) -> Iterator[tuple[Records, int]]:
    """Yield the records of each block, and the number of its first line. The first quotes settle an unknown quoting."""
    rest, line = b"", 1
    for block in chain(blocks, [b""]):
        final = not block or len(rest) > limits.LINE_BYTES
        if not (block := rest + block):
            break
        records = split_records(block, header.separator, quoting is not False, final)
        if records and quoting is None and b'"' in block[: records.size]:
            plain = split_records(block[: records.size], header.separator, quoting=False, final=True)
            assert plain, "a final block ends with a record"
            quoting = _was_quoted(records, plain, len(header.names))
            records = records if quoting else plain
        rest = block[records.size if records else 0 :]
        if records:
            yield records, line
            line += records.line_count


def _was_quoted(records: Records, plain: Records, width: int) -> bool:
    """Tell a TSV that a spreadsheet quoted from one whose quotes are text, given both readings.

    A spreadsheet quotes every cell that holds a quote, a tab or a line break, and Excel those with a comma too.
    """
    inside = records.cells.gather(records.quoted)
    outside = records.cells.gather(np.delete(np.arange(len(records.cells)), records.quoted))
    if evidence := int(inside.str.contains('"').sum()) - int(outside.str.contains('"').sum()):
        return evidence > 0
    if inside.str.contains("[\t\n]").any():
        return bool((records.widths != width).sum() < (plain.widths != width).sum())
    return inside.str.contains(',|"|^$').all() and not outside.str.contains(",").any()


def _check_widths(widths: Offsets, filled: Offsets, lines: Offsets, header: _Header) -> None:
    """Refuse records whose cells may have shifted. Blank cells at the end of a record may be missing or surplus."""
    width = len(header.names)
    wrong = filled > width
    # Where last cells are often blank, a surplus blank may be one that a stray separator pushed out.
    if ((widths == width) & (filled < width)).any():
        wrong |= (widths > width) & (filled == width)
    # A line break in an unquoted cell leaves two short records that make a whole one.
    short = widths < width
    broken = short[:-1] & short[1:] & (widths[:-1] + widths[1:] == width + 1)
    if 2 * broken.sum() == short.sum() < len(widths):
        wrong[:-1] |= broken
    if wrong.any():
        index = wrong.argmax()
        raise UnreadableError(
            f"line {lines[index]} has {widths[index]} cells, but the header has {width}: "
            f"put quotes around any cell that holds {header.separator!r} or a line break"
        )
