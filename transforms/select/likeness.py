"""Cross-entropy difference (Moore and Lewis, 2010), between models of words and word pairs.

The wanted text's model is mixed with the corpus's own, so a word that neither has seen counts for nothing, and a small
sample cannot rule a word out.
"""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from transforms.text.characters import NUMBER
from transforms.text.words import Words

SLOTS = 1 << 20
# The wanted text's share in the mixture, and what is added to each count of the corpus.
WANTED_SHARE, PRIOR_COUNT = 0.8, 1.0
# Where less of the corpus than this seems alike, most of that only seems so, and learning from it would mislead.
LEAST_ALIKE = 0.2
# A row counts as if it had this many more words that say nothing, so a short one needs more to rank high.
SHORTNESS = 3
# Weights are whole numbers of this, so that their sums are exact.
_STEP = 1 / 256

Weights = NDArray[np.int16]
Counts = NDArray[Any]


def _slots(words: Words) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """For each word, the slot of its stem, and that of the word with the one before it."""
    stems, hashes = (np.where(words.scripts == NUMBER, 1, values) for values in (words.stems, words.hashes))
    previous = np.roll(hashes, 1)
    previous[words.offsets[:-1][words.counts > 0]] = 0
    pairs = (previous * np.uint32(0x9E3779B1) + hashes) * np.uint32(0x85EBCA6B)
    return stems % (SLOTS // 2), SLOTS // 2 + (pairs >> 13)


def count_grams(words: Words) -> pl.DataFrame:
    """`slot` and `count`, for the slots that occur."""
    slots, counts = np.unique(np.concatenate(_slots(words)), return_counts=True)
    return pl.DataFrame({"slot": slots, "count": counts}, {"slot": pl.UInt32, "count": pl.Int64})


def learn_weights(wanted: Counts, general: Counts, alike: Counts) -> Weights:
    """How much likelier each slot is in the wanted text than in the corpus, in logarithms.

    `alike` counts the corpus's rows that an earlier model chose. They weigh as much as the wanted text at most.
    """
    if alike.sum() > LEAST_ALIKE * general.sum():
        wanted = wanted + alike * min(1, wanted.sum() / alike.sum())
    scale = general.sum() / max(wanted.sum(), 1)
    # The count that a slot would have in the wanted text, were that as long as the corpus's sample.
    prior = PRIOR_COUNT * max(scale, 1)
    ratio = (wanted * scale + prior) / (general + prior)
    return np.asarray(np.round(np.log(WANTED_SHARE * ratio + 1 - WANTED_SHARE) / _STEP), np.int16)


def likeness(weights: Weights, words: Words) -> NDArray[np.float64]:
    """Above zero for a cell that is more like the wanted text than like the corpus."""
    stems, pairs = _slots(words)
    totals = words.per_cell(weights[stems].astype(np.int32) + weights[pairs], dtype=np.int64)
    return np.asarray(totals * _STEP / (words.counts + SHORTNESS))
