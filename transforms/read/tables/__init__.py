"""Tables with a column for each language: TSV, CSV, Excel, JSON Lines, Parquet and TMX."""

from collections.abc import Iterator, Mapping

import polars as pl

from transforms.read.blocks import BATCH_BYTES, BATCH_ROWS
from transforms.read.files import InputFile
from transforms.read.tables.columns import Wanted, typed
from transforms.read.tables.delimited import read_delimited
from transforms.read.tables.jsonl import read_jsonl
from transforms.read.tables.parquet import read_parquet
from transforms.read.tables.tmx import read_tmx
from transforms.read.tables.workbook import read_workbook

# Each yields the columns that `Wanted.choose` picked, under their new names.
_READERS = {
    "tsv": read_delimited,
    "csv": read_delimited,
    "xlsx": read_workbook,
    "jsonl": read_jsonl,
    "parquet": read_parquet,
    "tmx": read_tmx,
}
TABLE_FORMATS = tuple(_READERS)


def read_table(file: InputFile, languages: tuple[str, ...], columns: Mapping[str, str]) -> Iterator[pl.DataFrame]:
    """Yield the raw text of the languages that the file has, `position`, and the file's own provenance.

    `columns` maps other column names to language codes. A fault can be raised after batches have been yielded.
    """
    done = 0
    for rows in _batches(_READERS[file.suffix](file, Wanted(languages, columns))):
        yield typed(rows, languages, first_position=done + 1)
        done += len(rows)


def _batches(pieces: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    waiting = pl.DataFrame()
    for piece in pieces:
        waiting = waiting.vstack(piece) if len(waiting) else piece
        while len(waiting) >= BATCH_ROWS or (len(waiting) and waiting.estimated_size() >= BATCH_BYTES):
            yield waiting[:BATCH_ROWS]
            waiting = waiting[BATCH_ROWS:]
    if len(waiting):
        yield waiting
