"""Find the edits that turn one version of some sentences into another."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import polars as pl
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from transforms.postedit.tokens import EDIT, LETTERS, Sentences

# A word that moved past this many tokens is also taken as one edit, since either half alone would do harm.
LONGEST_GAP = 2
# What two words' association, likeness and nearness must add up to. Standing in the same place gives only 0.5.
LEAST_AFFINITY = 0.55


def differences(before: Sentences, after: Sentences) -> pl.DataFrame:
    """Each run of changed tokens, and each two runs that lie close together. So the edits may overlap."""
    pairs = enumerate(zip(before.lists.to_list(), after.lists.to_list(), strict=True))
    return pl.DataFrame([(row, *edit) for row, pair in pairs for edit in _runs(*pair)], EDIT, orient="row")


def _runs(old: list[str], new: list[str]) -> Iterator[tuple[int, int, str]]:
    matches = Indel.editops(old, new).as_matching_blocks()
    runs = [(one.a + one.size, other.a, one.b + one.size, other.b) for one, other in pairwise(matches)]
    runs = [run for run in runs if run[0] < run[1] or run[2] < run[3]]
    runs += [(one[0], other[1], one[2], other[3]) for one, other in pairwise(runs) if other[0] - one[1] <= LONGEST_GAP]
    return ((start, end, "".join(new[first:last])) for start, end, first, last in runs)


def replaced_words(before: Sentences, after: Sentences) -> pl.DataFrame:
    """Pair the words that a row lost with those that it gained, wherever the editor moved them."""
    pairs = _only_in(before, after).join(_only_in(after, before), on="row", suffix="_new")
    likeness = cpdist(pairs["word"].to_list(), pairs["word_new"].to_list(), scorer=Indel.normalized_similarity)
    # One less, or any two rare words of one row would look inseparable.
    association = 2 * (pl.len().over("id", "id_new") - 1) / (pl.col("rows") + pl.col("rows_new"))
    nearness = np.exp(-(pairs["at"] - pairs["at_new"]).abs() / 4)
    pairs = pairs.with_columns(affinity=association.sqrt() + pl.Series(likeness) + nearness / 2)
    affinity = pl.col("affinity")
    best = (affinity == affinity.max().over("row", "id")) & (affinity == affinity.max().over("row", "id_new"))
    return pairs.filter(best, affinity >= LEAST_AFFINITY).select(
        "row", start="at", end=pl.col("at") + 1, new=in_place_of("token", "word_new")
    )


def in_place_of(token: str, word: str) -> pl.Expr:
    """The word, spaced as the token is."""
    return pl.when(pl.col(token).str.starts_with(" ")).then(" " + pl.col(word)).otherwise(word)


def _only_in(ours: Sentences, theirs: Sentences) -> pl.DataFrame:
    words = ours.words.join(theirs.words, on=["row", "id"], how="anti").filter(pl.col("word").str.contains(LETTERS))
    return words.select("row", "at", "token", "word", "id", rows=pl.len().over("id"))
