"""Choose each format's columns and its writer."""

from collections.abc import Callable, Collection
from contextlib import ExitStack
from functools import partial
from typing import BinaryIO

import polars as pl
import pyarrow as pa

from schemas.export import TOKENISED_FORMATS
from schemas.row import row_schema
from transforms.export.arrow import arrow_stream, plain, write_parquet
from transforms.export.text import write_lines, write_tmx, write_tsv
from transforms.export.tfrecord import write_tfrecord
from transforms.export.written import ShardFiles, WrittenFile

# Tokens take several times the room of their text. Batches this small stay in the processor's cache.
BATCH_ROWS = 2000

# Gives some rows with each language's `_tokens` and `_ids`.
Tokenise = Callable[[pl.DataFrame], pl.DataFrame]


def write_table(rows: pl.DataFrame, stem: str) -> list[WrittenFile]:
    """Write any columns as `stem.parquet`."""
    files = ShardFiles(stem, len(rows))
    with files.open("parquet") as file:
        write_parquet(rows.rechunk().to_arrow(), file)
    return files.written


def write_shard(
    rows: pl.DataFrame,
    languages: tuple[str, ...],
    formats: Collection[str],
    stem: str,
    tokenise: Tokenise = lambda tokenised: tokenised,
) -> list[WrittenFile]:
    """Write `stem.FORMAT`, or `stem.LANG` for each language as `text`. The rows have `row_schema(languages)`."""
    files, published = ShardFiles(stem, len(rows)), rows.select(row_schema(languages).names())
    # Gathering clears the spare bits after a column's null flags, which would make equal rows unequal files.
    table = plain(published.select(pl.all().gather(pl.int_range(pl.len()))))
    writers: dict[str, Callable[[BinaryIO], object]] = {
        "parquet": partial(write_parquet, table),
        "tsv": partial(write_tsv, published),
        "jsonl": published.write_ndjson,
        "tmx": partial(write_tmx, languages, published),
    }
    writers = {format: write for format, write in writers.items() if format in formats}
    if "text" in formats:
        writers |= {code: partial(write_lines, rows.select(code)) for code in languages}
    for suffix, write in writers.items():
        with files.open(suffix) as file:
            write(file)

    def with_tokens(start: int, count: int) -> pa.Table:
        names = [code + suffix for suffix in ("_tokens", "_ids") for code in languages]
        tokens = plain(tokenise(rows.slice(start, count)).select(names))
        return pa.table([*table.slice(start, count).columns, *tokens.columns], [*table.column_names, *names])

    if any(format in formats for format in TOKENISED_FORMATS):
        with ExitStack() as stack:
            streams = []
            if "arrow" in formats:
                file = stack.enter_context(files.open("arrow"))
                streams.append(stack.enter_context(arrow_stream(file, with_tokens(0, 0).schema, languages)))
            if "tfrecord" in formats:
                streams.append(partial(write_tfrecord, file=stack.enter_context(files.open("tfrecord"))))
            for start in range(0, len(rows), BATCH_ROWS):
                (batch,) = with_tokens(start, BATCH_ROWS).to_batches()
                for stream in streams:
                    stream(batch)
    return files.written
