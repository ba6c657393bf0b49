"""Write every corpus and split of some rows, in each format."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO

import polars as pl

from schemas import columns
from schemas.export import TOKENISED_FORMATS, Shards
from schemas.row import SPLITS, row_schema
from transforms.export import tokenised
from transforms.export.arrow import plain, write_parquet
from transforms.export.chat import write_chat
from transforms.export.text import write_lines, write_tmx, write_tsv
from transforms.export.written import ShardFiles, WrittenFile

Corpora = Mapping[str, tuple[str, ...]]


@dataclass(frozen=True)
class WrittenShard:
    corpus: str
    split: str
    # Orders the shards of one corpus and split that one call wrote.
    number: int
    # Each file is at `stem.SUFFIX`.
    stem: str
    files: list[WrittenFile]


def write_corpora(
    rows: pl.DataFrame,
    corpora: Corpora,
    stem: str,
    formats: Collection[str],
    subwords: Mapping[str, bytes],
    settings: Shards,
) -> Iterator[WrittenShard]:
    """Write `stem-CORPUS-SPLIT-NUMBER.FORMAT`. A split with no rows gets no file.

    The rows have `split`, the published columns of every language, and each corpus's `kept` and `score`. `subwords`
    has each language's SentencePiece model, which only Arrow and TFRecord need.
    """
    wants_tokens = any(format in formats for format in TOKENISED_FORMATS)
    rows = rows.with_columns(pl.col(map(columns.kept, corpora)).fill_null(False))
    for split in SPLITS:
        in_split = rows.filter(pl.any_horizontal(map(columns.kept, corpora)), split=split)
        for number, piece in enumerate(in_split.iter_slices(settings.rows)):
            present = {name: languages for name, languages in corpora.items() if piece[columns.kept(name)].any()}
            batches: Iterable[tokenised.TokenisedBatch] = _batches(piece, present, subwords)
            if wants_tokens and len(present) > 1:
                batches = list(batches)
            for corpus, languages in present.items():
                kept = piece.lazy().filter(columns.kept(corpus)).with_columns(score=columns.score(corpus))
                published = kept.select(row_schema(languages).names()).collect()
                files = ShardFiles(f"{stem}-{corpus}-{split}-{number}", len(published))
                _write_untokenised(published, languages, formats, files)
                if wants_tokens:
                    compression = settings.tfrecord_compression
                    tokenised.write_tokenised(
                        batches, corpus, languages, published.columns, formats, compression, files
                    )
                yield WrittenShard(corpus, split, number, files.stem, files.written)


def write_table(rows: pl.DataFrame, stem: str) -> list[WrittenFile]:
    """Write any columns as `stem.parquet`."""
    files = ShardFiles(stem, len(rows))
    with files.open("parquet") as file:
        write_parquet(rows.rechunk().to_arrow(), file)
    return files.written


def _write_untokenised(
    rows: pl.DataFrame, languages: tuple[str, ...], formats: Collection[str], files: ShardFiles
) -> None:
    writers: dict[str, Callable[[BinaryIO], object]] = {
        "parquet": lambda file: write_parquet(plain(rows), file),
        "tsv": partial(write_tsv, rows),
        "jsonl": rows.write_ndjson,
        "tmx": partial(write_tmx, languages, rows),
    }
    by_suffix = {format: write for format, write in writers.items() if format in formats}
    if "chat" in formats:
        by_suffix["chat.jsonl"] = partial(write_chat, languages, rows)
    if "text" in formats:
        by_suffix |= {code: partial(write_lines, rows.select(code)) for code in languages}
    for suffix, write in by_suffix.items():
        with files.open(suffix) as file:
            write(file)


def _batches(rows: pl.DataFrame, corpora: Corpora, subwords: Mapping[str, bytes]) -> Iterator[tokenised.TokenisedBatch]:
    languages = tuple(dict.fromkeys(code for members in corpora.values() for code in members))
    shared = [name for name in row_schema(languages) if name != "score"]
    rows = rows.select(*shared, *map(columns.kept, corpora), *map(columns.score, corpora))
    # A cell that no corpus keeps is not worth tokenising.
    wanted = {
        code: pl.any_horizontal(columns.kept(name) for name, members in corpora.items() if code in members)
        for code in languages
    }
    rows = rows.with_columns(pl.when(kept).then(code) for code, kept in wanted.items())
    yield from tokenised.tokenised_batches(rows, {code: subwords[code] for code in languages})
