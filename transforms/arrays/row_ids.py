"""Row ids: a hash of the document, the row's first text and how often the document had that text before."""

import binascii

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

from schemas.part import first_text
from transforms.arrays.hashing import Hashes, combine, hash_texts, is_repeated


def first_text_hashes(rows: pl.DataFrame, languages: tuple[str, ...]) -> Hashes:
    present = tuple(code for code in languages if code in rows.columns)
    return text_hashes(rows["document"], rows.select(first_text(present)).to_series())


def ids_within(hashes: Hashes) -> pl.Series:
    """The ids of rows with these hashes, if no row came before them."""
    return row_ids(hashes, times_seen_before(hashes).astype(np.uint64))


def times_seen_before(hashes: Hashes) -> NDArray[np.int64]:
    order, before = np.argsort(hashes, kind="stable"), np.empty(len(hashes), np.int64)
    before[order] = np.arange(len(hashes)) - np.searchsorted(hashes[order], hashes[order])
    return before


def count_hashes(hashes: Hashes) -> pl.DataFrame:
    """Each distinct `key` with its `count`, so that a text which fills a corpus is shuffled only once for a part."""
    keys, counts = np.unique(hashes, return_counts=True)
    return pl.DataFrame({"key": keys, "count": counts.astype(np.uint32)})


def with_earlier_counts(counts: pl.DataFrame) -> pl.DataFrame:
    """Take the counts of several parts in order. Return those whose key had some rows `before`."""
    repeats = counts.filter(is_repeated(counts["key"]))
    before = pl.col("count").cast(pl.UInt64).cum_sum().over("key") - pl.col("count")
    return repeats.with_columns(before=before).filter(pl.col("before") > 0)


def ids_after_earlier_parts(ids: pl.Series, counts: pl.DataFrame) -> pl.Series:
    """Correct what `ids_within` gave a part, by its rows of `with_earlier_counts`."""
    copies = counts.with_columns(within=pl.int_ranges("count", dtype=pl.UInt64)).explode("within")
    keys, within, before = (copies[name].to_numpy() for name in ("key", "within", "before"))
    return ids.replace(row_ids(keys, within), row_ids(keys, before + within))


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
