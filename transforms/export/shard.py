"""Choose a format's columns and its writer."""

from functools import partial
from typing import BinaryIO

import polars as pl

from schemas.languages import LANGUAGES
from schemas.row import row_schema
from schemas.settings import Format
from transforms.export.arrow import write_arrow
from transforms.export.text import write_lines, write_tmx, write_tsv
from transforms.export.tfrecord import write_tfrecord
from transforms.export.written import WrittenFile, write_file

# A reader holds one group at a time.
ROW_GROUP_ROWS = 20_000


def write_parquet(rows: pl.DataFrame, url: str) -> WrittenFile:
    """Write any frame as Parquet."""
    return write_file(rows, url, _write_parquet)


def _write_parquet(rows: pl.DataFrame, file: BinaryIO) -> None:
    import pyarrow.parquet as pq

    pq.write_table(
        rows.rechunk().to_arrow(),
        file,
        row_group_size=ROW_GROUP_ROWS,
        # As quick as Snappy or LZ4 on text, and smaller.
        compression="zstd",
        compression_level=1,
        # Sentences and ids seldom repeat, and nobody looks them up by range.
        use_dictionary=[name for name in rows.columns if name not in (*LANGUAGES, "id", "position")],
        write_statistics=False,
        # Without Arrow's schema, readers see `string` rather than `large_string`.
        store_schema=False,
    )


def write_shard(rows: pl.DataFrame, languages: tuple[str, ...], format: Format, stem: str) -> list[WrittenFile]:
    """Write `stem.FORMAT`, or `stem.LANG` for each language as `text`.

    The rows have `row_schema(languages)`, and for Arrow and TFRecord also each language's `_tokens` and `_ids`.
    """
    url = f"{stem}.{format}"
    published = rows.select(row_schema(languages).names())
    tokens = [language + suffix for suffix in ("_tokens", "_ids") for language in languages]
    match format:
        case "parquet":
            return [write_parquet(published, url)]
        case "arrow":
            return [write_file(rows.select(*published.columns, *tokens), url, partial(write_arrow, languages))]
        case "tfrecord":
            return [write_file(rows.select(*published.columns, *tokens), url, write_tfrecord)]
        case "text":
            return [write_file(rows.select(language), f"{stem}.{language}", write_lines) for language in languages]
        case "tsv":
            return [write_file(published, url, write_tsv)]
        case "jsonl":
            return [write_file(published, url, pl.DataFrame.write_ndjson)]
        case "tmx":
            return [write_file(published, url, partial(write_tmx, languages))]
