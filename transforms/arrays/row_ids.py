"""Row ids: a hash of the document, the row's first text and how often the document had that text before."""

import binascii

import numpy as np
import polars as pl
import pyarrow as pa

from schemas.part import first_text
from transforms.arrays.hashing import Hashes, combine, hash_texts


class Ids:
    """Gives ids to rows that arrive in order, batch by batch."""

    def __init__(self, languages: tuple[str, ...]) -> None:
        self._languages = languages
        # Sorted runs, each over twice the size of the next, so that few need searching or merging.
        self._seen: list[Hashes] = []

    def assign(self, rows: pl.DataFrame) -> pl.Series:
        hashes = text_hashes(rows["document"], rows.select(first_text(self._languages)).to_series())
        order = np.argsort(hashes, kind="stable")
        run = hashes[order]
        earlier = np.arange(len(run)) - np.searchsorted(run, run)
        for seen in self._seen:
            earlier += np.searchsorted(seen, run, side="right") - np.searchsorted(seen, run)
        while self._seen and len(self._seen[-1]) <= 2 * len(run):
            run = np.concatenate([self._seen.pop(), run])
            run.sort()
        self._seen.append(run)
        occurrences = np.empty_like(hashes)
        occurrences[order] = earlier
        return row_ids(hashes, occurrences)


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
