"""Choose a format's columns and its writer."""

from functools import partial

import polars as pl

from schemas.row import row_schema
from transforms.export.text import write_lines, write_tmx, write_tsv
from transforms.export.written import WrittenFile, write_file

FORMATS = ("parquet", "arrow", "tfrecord", "text", "tsv", "jsonl", "tmx")


def write_parquet(rows: pl.DataFrame, url: str) -> WrittenFile:
    return write_file(rows, url, lambda rows, file: rows.write_parquet(file, compression="snappy", statistics=False))


def write_shard(rows: pl.DataFrame, languages: tuple[str, ...], format: str, stem: str) -> list[WrittenFile]:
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
            from transforms.export.arrow import write_arrow

            return [write_file(rows.select(*published.columns, *tokens), url, partial(write_arrow, languages))]
        case "tfrecord":
            from transforms.export.tfrecord import write_tfrecord

            return [write_file(rows.select(*published.columns, *tokens), url, write_tfrecord)]
        case "text":
            return [write_file(rows.select(language), f"{stem}.{language}", write_lines) for language in languages]
        case "tsv":
            return [write_file(published, url, write_tsv)]
        case "jsonl":
            return [write_file(published, url, pl.DataFrame.write_ndjson)]
        case "tmx":
            return [write_file(published, url, partial(write_tmx, languages))]
    raise ValueError(f"unknown format {format!r}")
