"""The words around each boundary of running speech, as hashes that can be counted."""

import numpy as np
import polars as pl

from transforms.align.marks import ALL_MARKS
from transforms.arrays.hashing import Hashes, combine
from transforms.text.words import duplicate_keys

# The ends of words stand in for the many forms of a verb that a run never repeats.
CONTEXTS = (
    "last", "first", "second_last", "second", "last_ending", "last_letters", "first_letters", "last_two", "first_two",
)  # fmt: skip
ENDING_LETTERS, LAST_LETTERS = 4, 2


def find_contexts(words: pl.Series) -> Hashes:
    """A row for each of `CONTEXTS`, with a column for each boundary between two words."""
    keys = np.pad(duplicate_keys(words), 1)
    second_last, last, first, second = keys[:-3], keys[1:-2], keys[2:-1], keys[3:]
    bare = words.str.strip_chars_end(ALL_MARKS)
    endings, letters = (duplicate_keys(bare.str.tail(size)) for size in (ENDING_LETTERS, LAST_LETTERS))
    pairs = combine(second_last, last), combine(first, second)
    contexts = np.stack([last, first, second_last, second, endings[:-1], letters[:-1], letters[1:], *pairs])
    # The same word is another context in another row.
    contexts += np.arange(len(CONTEXTS), dtype=np.uint64)[:, None]
    return contexts
