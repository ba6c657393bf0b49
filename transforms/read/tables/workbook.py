"""Excel workbooks. Every sheet of translations is read, in order."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce

import polars as pl

from schemas import limits
from schemas.errors import UnreadableError
from transforms.read.blocks import BLOCK_BYTES, whole_pieces
from transforms.read.compression import most_unpacked
from transforms.read.files import InputFile, read_whole
from transforms.read.tables.columns import HEADER_ROWS, Wanted, without_empty_rows
from transforms.read.tables.unheaded import SAMPLE_ROWS, guessed_header, is_vague_header, title_count

# A sheet is loaded as one rectangle, at 32 bytes a cell. This allows Excel's million rows in 20 columns.
SHEET_CELLS = 20 << 20
_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})([0-9]{1,10})"[^<>]*+(?<!/)>')


def read_workbook(file: InputFile, wanted: Wanted) -> Iterator[pl.DataFrame]:
    found = list(sheets(read_whole(file, limits.WHOLE_FILE_BYTES)))
    headed = [_below_header(sheet, wanted) for sheet in found]
    beside_header = any(table is not None for table in headed)
    tables = []
    for sheet, table in zip(found, headed, strict=True):
        if table is None and beside_header:
            # It may go on from another sheet, or hold notes. Only its text can tell.
            with suppress(UnreadableError):
                table = _by_text(sheet, replace(wanted, columns={}), file.name)
        elif table is None:
            table = _by_text(sheet, wanted, file.name)
        if table is not None:
            tables.append(table)
    if not tables:
        tops = (_top(sheet, HEADER_ROWS) for sheet in found)
        raise wanted.not_found([name for top in tops for name in top[wanted.header(top) or 0]])
    yield pl.concat(tables, how="diagonal")


def _below_header(sheet: pl.DataFrame, wanted: Wanted) -> pl.DataFrame | None:
    top = _top(sheet, HEADER_ROWS)
    header = wanted.header(top)
    if header is None or wanted.claims(top[header]).keys().isdisjoint(wanted.languages):
        return None
    return _chosen(sheet[header + 1 :], wanted, top[header])


def _by_text(sheet: pl.DataFrame, wanted: Wanted, file_name: str) -> pl.DataFrame | None:
    sheet = sheet[title_count(_top(sheet, SAMPLE_ROWS)) :]
    top = _top(sheet, SAMPLE_ROWS)
    if not (names := guessed_header(top, wanted, file_name)):
        return None
    return _chosen(sheet[1:] if is_vague_header(top[0], names, wanted) else sheet, wanted, names)


def _top(sheet: pl.DataFrame, count: int) -> list[tuple[str, ...]]:
    return sheet.head(count).fill_null("").rows()


def _chosen(rows: pl.DataFrame, wanted: Wanted, names: Sequence[str]) -> pl.DataFrame:
    return rows.select(pl.nth(index).alias(name) for name, index in wanted.choose(names).items())


def sheets(data: bytes) -> Iterator[pl.DataFrame]:
    import fastexcel

    try:
        _check_size(data)
        workbook = fastexcel.read_excel(data)
        for name in workbook.sheet_names:
            sheet = workbook.load_sheet(name, header_row=None, dtypes="string").to_polars()
            if sheet.width and len(sheet := without_empty_rows(sheet)):
                yield sheet
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise UnreadableError("not an Excel workbook, or a damaged or password-protected one") from None


def _check_size(data: bytes) -> None:
    """Refuse what would exhaust memory: the Excel library sets no limit, and ends the process when it runs out."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    parts = [part for part in archive.infolist() if part.filename.lower().endswith(".xml")]
    allowed = min(limits.WHOLE_FILE_BYTES, most_unpacked(len(data)))
    if sum(part.file_size for part in parts) > allowed:
        raise UnreadableError(f"unpacks to more than the limit of {allowed // limits.MEGABYTE} MB: save it as CSV")
    for part in parts:
        height = width = 0
        with archive.open(part) as stream:
            for block, _ in whole_pieces(iter(partial(stream.read, BLOCK_BYTES), b""), b">", "cell"):
                if cells := _FILLED_CELL.findall(block):
                    columns, rows = zip(*cells, strict=True)
                    height = max(height, *map(int, rows))
                    width = max(width, *map(_column_number, set(columns)))
        if height * width > SHEET_CELLS:
            raise UnreadableError(
                f"a sheet spans {height} rows and {width} columns, over the limit of {SHEET_CELLS} cells: "
                "delete stray cells far from the table"
            )


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - ord("A") + 1, letters, 0)
