"""Divide triples so that whatever is judged was not learnt from."""

import polars as pl

from transforms.arrays.hashing import fractions
from transforms.text.words import duplicate_keys

FOLDS = 5
# A network's rewrites are slow to make, and a gate needs no more than these.
MOST_HELD_OUT = 3000


def with_place(triples: pl.DataFrame) -> pl.DataFrame:
    """Sort by a hash in [0, 1), which the copies of a sentence share. The order of the files then changes nothing."""
    texts = triples.select(pl.when(pl.col("source") != "").then("source").otherwise("edited")).to_series()
    return triples.with_columns(place=fractions(duplicate_keys(texts))).sort("place", *triples.columns)


def fold() -> pl.Expr:
    return (pl.col("place") * FOLDS).cast(pl.UInt8)


def hold_out(triples: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the rows to train a network on, and those to fit its gate on."""
    held_out = pl.col("place") < min(1 / FOLDS, MOST_HELD_OUT / len(triples))
    return triples.filter(~held_out), triples.filter(held_out)
