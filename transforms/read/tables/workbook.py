"""Excel workbooks. Every sheet with a header is read, in order."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial, reduce

import polars as pl

from schemas import limits
from schemas.errors import UnreadableError
from transforms.read.blocks import BLOCK_BYTES, whole_pieces
from transforms.read.files import InputFile, read_whole
from transforms.read.tables.columns import HEADER_ROWS, Wanted, without_empty_rows
from transforms.read.tables.unheaded import SAMPLE_ROWS, guessed_header, is_vague_header, title_count

# A sheet is loaded as one rectangle, at 32 bytes a cell. This allows Excel's million rows in 20 columns.
SHEET_CELLS = 20 << 20
_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})([0-9]{1,10})"[^<>]*+(?<!/)>')


def read_workbook(file: InputFile, wanted: Wanted) -> Iterator[pl.DataFrame]:
    tables, unheaded = [], []
    seen: list[str] = []
    for sheet in sheets(read_whole(file, limits.WHOLE_FILE_BYTES)):
        top = sheet.head(HEADER_ROWS).fill_null("").rows()
        header = wanted.header(top)
        if header is not None and wanted.claims(top[header]).keys() & wanted.languages:
            chosen = wanted.choose(top[header])
            tables.append(sheet[header + 1 :].select(pl.nth(index).alias(name) for name, index in chosen.items()))
        else:
            seen += top[header or 0]
            unheaded.append(sheet)
    # Beside a sheet with a header, one without is notes.
    for sheet in unheaded if not tables else ():
        sheet = sheet[title_count(sheet.head(SAMPLE_ROWS).fill_null("").rows()) :]
        top = sheet.head(SAMPLE_ROWS).fill_null("").rows()
        if names := guessed_header(top, wanted, file.name):
            body = sheet[1:] if is_vague_header(top[0], names, wanted) else sheet
            tables.append(body.select(pl.nth(index).alias(name) for name, index in wanted.choose(names).items()))
    if not tables:
        raise wanted.not_found(seen)
    yield pl.concat(tables, how="diagonal")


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
    allowed = min(limits.WHOLE_FILE_BYTES, max(limits.EXPANSION_FREE_BYTES, len(data) * limits.EXPANSION_RATIO))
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
