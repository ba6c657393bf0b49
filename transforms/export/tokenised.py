"""The formats that hold tokens and ids: Arrow and TFRecord."""

import gzip
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack
from typing import BinaryIO, cast

import polars as pl
import pyarrow as pa

from schemas import columns
from schemas.export import Compression
from transforms.export.arrow import arrow_stream, plain, with_dictionaries
from transforms.export.tfrecord import encode_feature, write_records
from transforms.export.written import ShardFiles
from transforms.text.tokenise import subword_ids, word_tokens

# Tokens take several times the room of their text. Batches this small stay in the processor's cache.
BATCH_ROWS = 2000


class TokenisedBatch:
    """Some rows with the columns of every corpus. A cell is tokenised and encoded once for all of them."""

    def __init__(self, arrays: dict[str, pa.Array]) -> None:
        self._columns = arrays
        self._features: dict[str, pa.Array] = {}

    def arrow(self, names: Mapping[str, str], kept: str) -> pa.RecordBatch:
        """The rows where the column `kept` is true. `names` gives the column that each published one comes from."""
        return self._only(kept, {name: self._columns[column] for name, column in names.items()})

    def features(self, names: Mapping[str, str], kept: str) -> pa.RecordBatch:
        for name, column in names.items():
            if column not in self._features:
                self._features[column] = encode_feature(name, self._columns[column])
        return self._only(kept, {name: self._features[column] for name, column in names.items()})

    def holds(self, kept: str) -> bool:
        return bool(self._columns[kept].true_count)

    def _only(self, kept: str, arrays: dict[str, pa.Array]) -> pa.RecordBatch:
        batch, mask = pa.RecordBatch.from_pydict(arrays), self._columns[kept]
        return batch.filter(mask) if mask.false_count else batch


def tokenised_batches(rows: pl.DataFrame, subwords: Mapping[str, bytes]) -> Iterator[TokenisedBatch]:
    """`subwords` has a SentencePiece model for each language to tokenise."""
    # Gathering clears the spare bits after a column's null flags, which would make equal rows unequal files.
    table = with_dictionaries(plain(rows.select(pl.all().gather(pl.int_range(pl.len())))))
    whole = {name: table[name].chunk(0) for name in table.column_names}
    for start in range(0, len(rows), BATCH_ROWS):
        batch = {name: column.slice(start, BATCH_ROWS) for name, column in whole.items()}
        for code, model in subwords.items():
            texts = rows[code].slice(start, BATCH_ROWS)
            batch[columns.tokens(code)] = word_tokens(texts, code)
            batch[columns.subword_ids(code)] = subword_ids(texts, model)
        yield TokenisedBatch(batch)


def write_tokenised(
    batches: Iterable[TokenisedBatch],
    corpus: str,
    languages: tuple[str, ...],
    published: Iterable[str],
    formats: Collection[str],
    compression: Compression,
    files: ShardFiles,
) -> None:
    """Write the corpus's rows, with the `published` columns and then the tokens and ids."""
    names = {name: name for name in (*published, *map(columns.tokens, languages), *map(columns.subword_ids, languages))}
    names["score"], kept = columns.score(corpus), columns.kept(corpus)
    with ExitStack() as stack:
        write_arrow = records = None
        if "arrow" in formats:
            write_arrow = stack.enter_context(arrow_stream(stack.enter_context(files.open("arrow")), languages))
        if "tfrecord" in formats:
            records = _open_tfrecord(files, compression, stack)
        for batch in batches:
            if write_arrow and batch.holds(kept):
                write_arrow(batch.arrow(names, kept))
            if records and batch.holds(kept):
                write_records(batch.features(names, kept).columns, records)


def _open_tfrecord(files: ShardFiles, compression: Compression, stack: ExitStack) -> BinaryIO:
    if compression == "none":
        return stack.enter_context(files.open("tfrecord"))
    file = stack.enter_context(files.open("tfrecord.gz"))
    # With no name or time in its header, equal rows make equal files.
    return cast(BinaryIO, stack.enter_context(gzip.GzipFile("", "wb", 1, file, mtime=0)))
