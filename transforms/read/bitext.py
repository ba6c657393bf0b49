"""Read line files or a table as batches of rows, with their provenance."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from posixpath import basename

import polars as pl

from schemas import columns
from schemas.errors import UnreadableError
from schemas.limits import MEGABYTE
from transforms.arrays.row_ids import parse_ids
from transforms.read.document import Document, Facts, describe
from transforms.read.faults import FAULT
from transforms.read.files import InputFile
from transforms.read.lines import line_ranges, read_aligned
from transforms.read.ranges import RANGE_ROWS, RANGED_BYTES, WHOLE_FILE, Range
from transforms.read.tables import read_table, table_ranges
from transforms.text.normalise import normalise

# Threads would only cost time in a smaller file, which is one batch, and in ranges, which already run side by side.
THREADED_BYTES = MEGABYTE

_SHARD = re.compile(r"(train|dev|test)-\d{5}-of-\d{5}\.")


def cut_ranges(document: Document, languages: tuple[str, ...], range_rows: int | None = None) -> list[Range]:
    """Cut a bitext into ranges that together give the rows of one pass. This reads it once, but keeps no text.

    A small file stays whole, unless `range_rows` is given. So does one that can only be read from its start.
    """
    if range_rows is None and document.size < RANGED_BYTES:
        return [WHOLE_FILE]
    files = _best_files(document)
    if table := files.get(""):
        return table_ranges(table, languages, document.source.columns, range_rows or RANGE_ROWS)
    return line_ranges(files, range_rows or RANGE_ROWS)


def read_rows(document: Document, languages: tuple[str, ...], part: Range = WHOLE_FILE) -> Iterator[pl.DataFrame]:
    """Yield rows of a part. Only an earlier build's have an `id`. An error can be raised after some have been yielded.

    The stages run side by side: parsing, normalising, and whatever the caller does.
    """
    files = _best_files(document)
    # A test set must be whole: a sentence that was left out of it could leak.
    keep_faults = document.role == "corpus"
    if table := files.get(""):
        raw = read_table(table, languages, document.source.columns, part, keep_faults=keep_faults, guess_columns=True)
    else:
        raw = read_aligned(files, part, keep_faults=keep_faults)
    facts = describe(document, languages)
    shard = _SHARD.match(basename(table.name)) if table and document.role == "corpus" else None
    stage = _ahead if document.size > THREADED_BYTES and part == WHOLE_FILE else iter
    count = 0
    for rows in stage(_described(rows, languages, facts, shard[1] if shard else None) for rows in stage(raw)):
        count += len(rows)
        yield rows.with_columns(parse_ids(rows["id"])) if "id" in rows.columns else rows
    if not count:
        raise UnreadableError("no rows")


def _best_files(document: Document) -> dict[str, InputFile]:
    return {language: best for language, (best, *_) in document.files.items()}


def _described(rows: pl.DataFrame, languages: tuple[str, ...], facts: Facts, split: str | None) -> pl.DataFrame:
    """Normalise the text, and add the document's facts where the rows have none of their own."""
    # An earlier build's rows stay in their split: it knew which of them were one lecture.
    if split and "id" in rows.columns:
        facts = facts | {"split": split}
    present = [language for language in languages if language in rows.columns]
    absent = {name for language in languages if language not in present for name in columns.of_cell(language)}
    rows = rows.with_columns(
        *(normalise(rows[language].fill_null("")) for language in present),
        *(
            pl.col(name).fill_null(value) if name in rows.columns else pl.lit(value).alias(name)
            for name, value in facts.items()
            if value is not None and name not in absent
        ),
    )
    return _with_rejections(rows, present) if FAULT in rows.columns else rows


def _with_rejections(rows: pl.DataFrame, languages: list[str]) -> pl.DataFrame:
    broken = pl.col(FAULT).is_not_null()
    # A row with no text would count in no corpus.
    textless = broken & pl.all_horizontal(pl.col(language) == "" for language in languages)
    return rows.with_columns(
        *(pl.when(textless).then(pl.lit("\ufffd")).otherwise(language).alias(language) for language in languages),
        *(pl.when(broken).then(pl.lit("malformed")).alias(columns.cell_reason(language)) for language in languages),
        *(pl.col(FAULT).alias(columns.cell_detail(language)) for language in languages),
    ).drop(FAULT)


def _ahead(batches: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Make each batch in another thread, while the caller has the one before. Polars, zlib and I/O release the GIL."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = thread.submit(next, batches, None)
            yield batch
