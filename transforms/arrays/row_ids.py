"""Row ids: a hash of the document, the row's first text and how often the document had that text before."""

import binascii

import numpy as np
import polars as pl
import pyarrow as pa

from schemas.part import first_text
from transforms.arrays.hashing import Hashes, combine, hash_texts


def first_text_hashes(rows: pl.DataFrame, languages: tuple[str, ...]) -> Hashes:
    present = tuple(code for code in languages if code in rows.columns)
    return text_hashes(rows["document"], rows.select(first_text(present)).to_series())


def ids_within(hashes: Hashes) -> pl.Series:
    """The ids of rows with these hashes, if no row came before them."""
    order = np.argsort(hashes, kind="stable")
    occurrences = np.empty_like(hashes)
    occurrences[order] = np.arange(len(hashes)) - np.searchsorted(hashes[order], hashes[order])
    return row_ids(hashes, occurrences)


def ids_after_earlier_parts(rows: pl.DataFrame) -> pl.DataFrame:
    """Take every row of some hashes in order, as `key` and `part`. Return those that `ids_within` had wrong."""
    repeats = rows.filter(pl.col("key").is_duplicated())
    in_later_part = pl.col("part") != pl.col("part").first().over("key")
    return repeats.with_columns(ids_within(repeats["key"].to_numpy())).filter(in_later_part)


def text_hashes(documents: pl.Series, texts: pl.Series) -> Hashes:
    runs = documents.rle().struct.unnest()
    names = np.repeat(hash_texts(runs["value"].cast(pl.Binary)), runs["len"].to_numpy())
    return combine(names, hash_texts(texts.cast(pl.Binary).to_list()))


def row_ids(hashes: Hashes, occurrences: Hashes) -> pl.Series:
    return pl.Series("id", combine(hashes, occurrences))


def format_ids(ids: pl.Series) -> pl.Series:
    digits = pa.py_buffer(binascii.hexlify(ids.to_numpy().astype(">u8").tobytes()))
    offsets = pa.py_buffer(np.arange(len(ids) + 1, dtype=np.int64) * 16)
    return pl.Series(ids.name, pa.Array.from_buffers(pa.large_string(), len(ids), [None, offsets, digits]))


def parse_ids(ids: pl.Series) -> pl.Series:
    """Text that is not an id becomes null."""
    return ids.str.to_integer(base=16, dtype=pl.UInt64, strict=False)
