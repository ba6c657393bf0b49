"""CSV and TSV, as programs, spreadsheets and people save them."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from schemas import limits
from transforms.read.blocks import SHOWN_BYTES, TOO_LONG, ByteSpan, Piece, line_pieces, plain_start, too_long
from transforms.read.faults import FAULT
from transforms.read.files import InputFile
from transforms.read.ranges import WHOLE_FILE, Cut, Range, ranges_between
from transforms.read.tables.cells import Records, split_records
from transforms.read.tables.columns import FORMULA, Wanted, is_earlier_build
from transforms.read.tables.header import SEPARATORS, TRIPLE_BAR, Header, find_header, top_rows, without_triple_bars


class _Block(NamedTuple):
    records: Records
    first_line: int
    # The byte at which the next block starts, unless a quoted cell runs on into it.
    end: int | None
    quoting: bool | None


class _Table:
    def __init__(self, file: InputFile, wanted: Wanted) -> None:
        self._file = file
        written = _head(file)
        head = without_triple_bars(written)
        self._barred = len(head) < len(written)
        self.header = find_header(head, wanted, file.name)
        self.chosen = wanted.choose(self.header.names)
        self.ours = is_earlier_build(self.chosen)

    def blocks(self, part: Range) -> Iterator[_Block]:
        pieces = line_pieces(self._file, part.span, quoted_cells=True)
        if part.first_line == 1 and (head := list(islice(pieces, 2))):
            # A short file with no final line break comes as two pieces.
            pieces = chain([Piece(b"".join(piece.data for piece in head), head[-1].end)], pieces)
        if self._barred:
            pieces = (Piece(data.replace(TRIPLE_BAR, b"\t"), end) for data, end in pieces)
        quoted = self.ours or self.header.quoted or self.header.separator != "\t"
        return _records(pieces, self.header, True if quoted else part.quoting, part.first_line)

    def cells(self, block: _Block) -> tuple[pl.DataFrame, NDArray[np.bool_]]:
        """The chosen cells of every record, and which records are rows: not titles, headers or blanks."""
        records, header = block.records, self.header
        rows = pl.DataFrame({name: records.column(index) for name, index in self.chosen.items()})
        # Files joined with `cat` repeat their header.
        repeated = [rows[name].eq_missing(header.names[index]).to_numpy() for name, index in self.chosen.items()]
        below_header = records.lines + block.first_line > header.line
        return rows, (records.last_filled > 0) & below_header & ~np.all(repeated, axis=0)


def _head(file: InputFile) -> bytes:
    return b"".join(piece.data for piece in islice(line_pieces(file, quoted_cells=True), 2)) or b"\n"


def read_delimited(file: InputFile, wanted: Wanted, part: Range = WHOLE_FILE) -> Iterator[pl.DataFrame]:
    table = _Table(file, wanted)
    for block in table.blocks(part):
        rows, body = table.cells(block)
        if faults := _faults(block, np.flatnonzero(body), table.header):
            rows = _with_faults(rows, faults, block.records, table.header.separator)
        rows = rows.filter(body)
        yield rows.with_columns(pl.all().str.replace(f"^'({FORMULA})", "$1")) if table.ours else rows


def delimited_ranges(file: InputFile, wanted: Wanted, range_rows: int) -> list[Range]:
    if (start := plain_start(file)) is None:
        return [WHOLE_FILE]
    table = _Table(file, wanted)
    cuts = (
        Cut(int(table.cells(block)[1].sum()), block.end, block.first_line + block.records.line_count, block.quoting)
        for block in table.blocks(Range(spans=(ByteSpan(start),)))
    )
    return ranges_between(cuts, start, range_rows)


def delimited_texts(file: InputFile, separators: str = SEPARATORS) -> Iterator[pl.Series]:
    """Every cell, whatever the columns hold. Where no separator gives even columns, each is tried."""
    readings = [top for top in top_rows(_head(file)) if top.separator in separators or separators == SEPARATORS]
    for top in [top for top in readings if top.is_even] or readings:
        pieces = line_pieces(file, quoted_cells=True, refused="line")
        yield from (block.records.cells for block in _records(pieces, Header(top.separator, [], 0), True, 1))


def _records(pieces: Iterator[Piece], header: Header, quoting: bool | None, line: int) -> Iterator[_Block]:
    """The first quotes settle an unknown quoting."""
    rest = b""
    for block, end in chain(pieces, [Piece(b"", 0)]):
        final = not block or len(rest) > limits.LINE_BYTES
        is_last = not block
        if not (block := rest + block):
            break
        records = split_records(block, header.separator, quoting is not False, final)
        if records and quoting is None and block.find(b'"', 0, records.size) >= 0:
            plain = split_records(block[: records.size], header.separator, quoting=False, final=True)
            assert plain, "a final block ends with a record"
            quoting = _was_quoted(records, plain, len(header.names))
            records = records if quoting else plain
        rest = block[records.size if records else 0 :]
        if records:
            yield _Block(records, line, None if rest or is_last else end, quoting)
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


def _faults(block: _Block, body: NDArray[np.intp], header: Header) -> dict[int, str]:
    """The records whose cells may have shifted. Blank cells at the end of a record may be missing or surplus."""
    records, width = block.records, len(header.names)
    widths, filled, lines = records.widths[body], records.last_filled[body], records.lines + block.first_line
    wrong = filled > width
    # Where last cells are often blank, a surplus blank may be one that a stray separator pushed out.
    if ((widths == width) & (filled < width)).any():
        wrong |= (widths > width) & (filled == width)
    # A line break in an unquoted cell leaves two short records that make a whole one.
    short = widths < width
    broken = short[:-1] & short[1:] & (widths[:-1] + widths[1:] == width + 1)
    if 2 * broken.sum() == short.sum() < len(widths):
        wrong[:-1] |= broken
        wrong[1:] |= broken
    others = "the header has" if header.line else "the others have"
    faults = {
        index: f"line {lines[index]} has {records.widths[index]} cells, but {others} {width}: "
        f"put quotes around any cell that holds {header.separator!r} or a line break"
        for index in body[wrong].tolist()
    }
    shortened = records.column(0).str.starts_with(TOO_LONG).arg_true()
    return faults | {index: too_long(f"line {lines[index]}") for index in shortened}


def _with_faults(rows: pl.DataFrame, faults: dict[int, str], records: Records, separator: str) -> pl.DataFrame:
    """Which cell is which is not known, so the fault shows the record as it was."""
    indices = sorted(faults)
    whole = [separator.join(records.row(index)) for index in indices]
    causes = [f"{faults[index]}: {text[:SHOWN_BYTES]!r}" for index, text in zip(indices, whole, strict=True)]
    fault = pl.repeat(None, len(rows), dtype=pl.String, eager=True).scatter(indices, causes)
    # A row with no text would count in no corpus.
    first = rows.to_series(0)
    texts = [(first[index] or "").strip() or text for index, text in zip(indices, whole, strict=True)]
    return rows.with_columns(first.clone().scatter(indices, texts), fault.alias(FAULT))
