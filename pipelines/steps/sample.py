"""Bounded samples that are the same on every run, for the steps that learn a small model."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from transforms.arrays.hashing import hash_texts

T = TypeVar("T")

# A sample is drawn from this many parts at most, so that learning reads little of a large corpus.
MOST_PARTS = 32


def choose_parts(
    parts: Sequence[T], describe: Callable[[T], tuple[str, int]], wanted: int, most: int = MOST_PARTS
) -> tuple[list[T], float]:
    """Return the parts to read, in the order given, and the share of their rows that makes up the sample.

    `describe` gives a part's name and how many of its rows could be sampled.
    """
    found = [(part, *describe(part)) for part in parts]
    found = [entry for entry in found if entry[2]]
    order = np.argsort(hash_texts(name.encode() for _, name, _ in found), kind="stable")
    enough = int(np.searchsorted(np.cumsum([found[number][2] for number in order]), wanted)) + 1
    chosen = [found[number] for number in np.sort(order[: max(most, enough)])]
    return [part for part, _, _ in chosen], min(1.0, wanted / max(sum(rows for _, _, rows in chosen), 1))
