"""Read line files or a table as batches of rows, with their provenance and ids."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from posixpath import basename

import polars as pl

from schemas.errors import UnreadableError
from schemas.limits import MEGABYTE
from transforms.arrays.row_ids import Ids, parse_ids
from transforms.read.discover import Document
from transforms.read.document import Facts, describe
from transforms.read.lines import read_aligned
from transforms.read.tables import read_table
from transforms.text.normalise import normalise

# A smaller file is one batch, and threads would only cost time.
THREADED_BYTES = MEGABYTE

_SHARD = re.compile(r"(train|dev|test)-\d{5}-of-\d{5}\.")


def read_bitext(document: Document, languages: tuple[str, ...]) -> Iterator[pl.DataFrame]:
    """Yield rows of a part. A fault can be raised after some have been yielded.

    Positions and ids depend on all earlier rows, so a file is read in one pass. Its stages run side by side: parsing,
    normalising, and whatever the caller does.
    """
    files = {language: best for language, (best, *_) in document.files.items()}
    table = files.get("")
    raw = read_table(table, languages, document.source.columns) if table else read_aligned(files)
    facts = describe(document, languages)
    shard = _SHARD.match(basename(table.name)) if table and document.role == "corpus" else None
    stage = _ahead if document.size > THREADED_BYTES else iter
    ids = None
    for rows in stage(_described(rows, languages, facts, shard[1] if shard else None) for rows in stage(raw)):
        ids = ids or Ids(tuple(language for language in languages if language in rows.columns))
        fresh = ids.assign(rows)
        yield rows.with_columns(parse_ids(rows["id"]).fill_null(fresh) if "id" in rows.columns else fresh)
    if ids is None:
        raise UnreadableError("no rows")


def _described(rows: pl.DataFrame, languages: tuple[str, ...], facts: Facts, split: str | None) -> pl.DataFrame:
    """Normalise the text, and add the document's facts where the rows have none of their own."""
    # An earlier build's rows stay in their split: it knew which of them were one lecture.
    if split and "id" in rows.columns:
        facts = facts | {"split": split}
    absent = set(languages).difference(rows.columns)
    return rows.with_columns(
        *(normalise(rows[language].fill_null("")) for language in languages if language not in absent),
        *(
            pl.col(name).fill_null(value) if name in rows.columns else pl.lit(value).alias(name)
            for name, value in facts.items()
            if value is not None and name.partition("_")[0] not in absent
        ),
    )


def _ahead(batches: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Make each batch in another thread, while the caller has the one before. Polars, zlib and I/O release the GIL."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = thread.submit(next, batches, None)
            yield batch
