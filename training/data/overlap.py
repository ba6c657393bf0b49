"""Which sentences a model has trained on, kept as their duplicate keys."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from training.data.examples import Examples
from transforms.arrays.hashing import Hashes
from transforms.text.normalise import where_unclean
from transforms.text.words import duplicate_keys

KEYS_FILE = "sentence-keys.npy"


def sentence_keys(texts: pl.Series) -> Hashes:
    return duplicate_keys(where_unclean(texts, lambda unclean: unclean.str.normalize("NFC")))


def pair_keys(pairs: pl.DataFrame) -> Hashes:
    return np.concatenate([sentence_keys(pairs["source"]), sentence_keys(pairs["target"])])


def occur_in(pairs: pl.DataFrame, sorted_keys: Hashes) -> NDArray[np.bool_]:
    """For each pair, whether either side has one of the keys."""
    keys = pair_keys(pairs)
    found: NDArray[np.bool_] = sorted_keys.searchsorted(keys, "left") < sorted_keys.searchsorted(keys, "right")
    return found[: len(pairs)] | found[len(pairs) :]


def save_keys(examples: Sequence[Examples], parent: Path | None, folder: Path) -> None:
    keys = [pair_keys(frame) for part in examples for frame in part.read()]
    every = pl.Series(np.concatenate([*keys, load_keys(parent)] if parent else keys))
    np.save(folder / KEYS_FILE, every.sort().unique(maintain_order=True).to_numpy())


def load_keys(folder: Path) -> Hashes:
    """Of both sides of every example of the model and its parents. What a pretrained model saw before is unknown."""
    keys: Hashes = np.load(folder / KEYS_FILE, mmap_mode="r", allow_pickle=False)
    return keys
