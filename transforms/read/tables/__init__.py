"""Tables with a column for each language: TSV, CSV, Excel, JSON Lines, Parquet, TMX, XLIFF and PO."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import polars as pl

from transforms.read.blocks import BATCH_BYTES, BATCH_ROWS
from transforms.read.faults import FAULT, refuse_faults, refuse_mostly_faults
from transforms.read.files import InputFile
from transforms.read.ranges import WHOLE_FILE, Range
from transforms.read.tables.catalogue import read_po
from transforms.read.tables.columns import Wanted, typed
from transforms.read.tables.delimited import delimited_ranges, read_delimited
from transforms.read.tables.jsonl import jsonl_ranges, read_jsonl
from transforms.read.tables.parquet import parquet_ranges, read_parquet
from transforms.read.tables.tmx import read_tmx
from transforms.read.tables.workbook import read_workbook
from transforms.read.tables.xliff import read_xliff


class _TableFormat(NamedTuple):
    # Yields the columns that `Wanted` picked, under their new names. It takes a range if the format has them.
    read: Callable[..., Iterator[pl.DataFrame]]
    ranges: Callable[[InputFile, Wanted, int], list[Range]] | None = None


XLIFF_FORMATS = ("xliff", "xlf", "sdlxliff", "mqxliff")
_FORMATS = {
    "tsv": _TableFormat(read_delimited, delimited_ranges),
    "csv": _TableFormat(read_delimited, delimited_ranges),
    "xlsx": _TableFormat(read_workbook),
    "jsonl": _TableFormat(read_jsonl, jsonl_ranges),
    "parquet": _TableFormat(read_parquet, parquet_ranges),
    "tmx": _TableFormat(read_tmx),
    **dict.fromkeys(XLIFF_FORMATS, _TableFormat(read_xliff)),
    "po": _TableFormat(read_po),
}
TABLE_FORMATS = tuple(_FORMATS)


def read_table(
    file: InputFile,
    languages: tuple[str, ...],
    columns: Mapping[str, str],
    part: Range = WHOLE_FILE,
    *,
    keep_faults: bool = False,
    guess_columns: bool = False,
) -> Iterator[pl.DataFrame]:
    """Yield the raw text of the languages that the file has, `position`, and the file's own provenance.

    `columns` maps other column names to language codes. A broken record makes the file unreadable, or with
    `keep_faults` is a row with a `FAULT`. An error can be raised after batches have been yielded.
    """
    wanted = Wanted(languages, columns, guess_columns)
    pieces = _format(file).read(file, wanted, part) if part.spans else _format(file).read(file, wanted)
    position = part.first_position
    for rows in _batches(pieces):
        if position == 1:
            refuse_mostly_faults(rows)
        if not keep_faults or FAULT not in rows.columns or not rows[FAULT].count():
            rows = refuse_faults(rows)
        yield typed(rows, languages, position)
        position += len(rows)


def table_ranges(
    file: InputFile, languages: tuple[str, ...], columns: Mapping[str, str], range_rows: int
) -> list[Range]:
    if not (ranges := _format(file).ranges):
        return [WHOLE_FILE]
    parts = ranges(file, Wanted(languages, columns, guess=True), range_rows)
    if len(parts) > 1:
        # What makes the whole file unreadable is raised once, here.
        next(read_table(file, languages, columns, parts[0], keep_faults=True, guess_columns=True), None)
    return parts


def _format(file: InputFile) -> _TableFormat:
    """Pairs in a `.txt` are a TSV."""
    return _FORMATS.get(file.suffix, _FORMATS["tsv"])


def _batches(pieces: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    waiting = pl.DataFrame()
    for piece in pieces:
        waiting = pl.concat([waiting, piece], how="diagonal") if len(waiting) else piece
        while len(waiting) >= BATCH_ROWS or (len(waiting) and waiting.estimated_size() >= BATCH_BYTES):
            yield waiting[:BATCH_ROWS]
            waiting = waiting[BATCH_ROWS:]
    if len(waiting):
        yield waiting
