"""Hashes that are the same on every machine and in every release: row ids and splits depend on them."""

from collections.abc import Iterable

import numpy as np
import polars as pl
import xxhash
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]

# An odd multiplier that spreads bits well.
GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def hash_texts(texts: Iterable[bytes]) -> Hashes:
    return np.fromiter(map(xxhash.xxh3_64_intdigest, texts), np.uint64)


def mix(values: Hashes) -> Hashes:
    """The SplitMix64 finaliser: every bit of the result depends on every bit given."""
    values = (values ^ (values >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> 27)) * np.uint64(0x94D049BB133111EB)
    return (values ^ (values >> 31)).view(np.uint64)


def combine(first: Hashes, *others: Hashes) -> Hashes:
    """Hash several columns of hashes, in order."""
    for other in others:
        first = mix(first + GOLDEN_RATIO) ^ other
    return mix(first)


def is_repeated(hashes: pl.Series) -> pl.Series:
    """As `is_duplicated`, but several times quicker where most are distinct."""
    in_order = np.sort(hashes.to_numpy())
    return hashes.is_in(pl.Series(in_order[1:][in_order[1:] == in_order[:-1]]).implode())


def fractions(hashes: Hashes) -> NDArray[np.float64]:
    """Spread hashes evenly over [0, 1)."""
    return (mix(hashes) >> 11) / float(1 << 53)
