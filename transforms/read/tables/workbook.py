"""Excel workbooks. Every sheet with a header is read, in order."""

import io
import zipfile
from collections.abc import Iterator

import polars as pl

from schemas import limits
from schemas.errors import UnreadableError
from transforms.read.files import InputFile, read_whole
from transforms.read.tables.columns import HEADER_ROWS, Wanted, without_empty_rows


def read_workbook(file: InputFile, wanted: Wanted) -> Iterator[pl.DataFrame]:
    tables, seen = [], []
    for sheet in _sheets(read_whole(file, limits.WHOLE_FILE_BYTES)):
        top = sheet.head(HEADER_ROWS).fill_null("").rows()
        header = wanted.header(top)
        if header is not None and wanted.claims(top[header]).keys() & wanted.languages:
            chosen = wanted.choose(top[header])
            tables.append(sheet[header + 1 :].select(pl.nth(index).alias(name) for name, index in chosen.items()))
        else:
            seen += top[header or 0]
    if not tables:
        raise wanted.not_found(seen)
    yield pl.concat(tables, how="diagonal")


def _sheets(data: bytes) -> Iterator[pl.DataFrame]:
    import fastexcel

    try:
        zipfile.ZipFile(io.BytesIO(data))
        workbook = fastexcel.read_excel(data)
        for name in workbook.sheet_names:
            sheet = workbook.load_sheet(name, header_row=None, dtypes="string").to_polars()
            if sheet.width and len(sheet := without_empty_rows(sheet)):
                yield sheet
    except (fastexcel.FastExcelError, zipfile.BadZipFile):
        raise UnreadableError("not an Excel workbook, or a damaged or password-protected one") from None
