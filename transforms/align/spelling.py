"""Evidence for languages that share a script: runs of letters in common, as in cognates, names and compounds."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from transforms.align.band import Indexes
from transforms.align.lattice import Floats
from transforms.arrays.compiled import compiled, unsigned
from transforms.arrays.hashing import Hashes

# A gram is four characters of one word, which has a space at each end. They take 16 bits each of one number.
GRAM = 4
# Only the start of a longer sentence is looked at.
MOST_CHARACTERS = 2000
# A short track cannot show that a gram is rare, so it counts as having this many more sentences without it.
UNSEEN_SENTENCES = 20


class Grams(NamedTuple):
    """Sentence `n` has the grams `distinct[ids[offsets[n] : offsets[n + 1]]]`, each once."""

    offsets: Indexes
    ids: Indexes
    distinct: Hashes


def find_grams(sentences: pl.Series) -> Grams:
    """Without case or accents."""
    bare = pl.first().str.head(MOST_CHARACTERS).str.to_lowercase().str.normalize("NFD")
    words = bare.str.replace_all("[\u0300-\u036f]", "").str.replace_all(r"\W+", " ")
    texts = [f" {text} " for text in sentences.to_frame().select(words).to_series().to_list()]
    points = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32).astype(np.uint16)
    windows = np.stack([np.roll(points, -at) for at in range(GRAM)], axis=1).view(np.uint64).ravel()
    in_word = (np.roll(points, -1) != ord(" ")) & (np.roll(points, -2) != ord(" "))
    distinct, ids = np.unique(windows[in_word], return_inverse=True)
    numbers = np.repeat(np.arange(len(texts)), list(map(len, texts)))[in_word]
    keys = np.sort(numbers << 32 | ids)
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return Grams(np.searchsorted(keys, np.arange(len(texts) + 1) << 32), keys & 0xFFFFFFFF, distinct)


def spelling_scores(ours: Grams, theirs: Grams, spans: Indexes) -> Floats:
    """For each span, the sum over the grams that its sides share of how much each says."""
    _, our_ids, their_ids = np.intersect1d(ours.distinct, theirs.distinct, assume_unique=True, return_indices=True)
    counts = np.bincount(ours.ids)[our_ids], np.bincount(theirs.ids)[their_ids]
    fewer, more, sentences = np.minimum(*counts), np.maximum(*counts), max(len(ours.offsets), len(theirs.offsets)) - 1
    # A gram says more if it is rare, and about as frequent in both tracks. One that we lack has the last place.
    worth, as_ours = np.zeros(len(ours.distinct) + 1), np.full(len(theirs.distinct), len(ours.distinct))
    worth[our_ids], as_ours[their_ids] = np.log((sentences + UNSEEN_SENTENCES) / more) * fewer / more, our_ids
    scores = np.zeros(len(spans))
    _add_shared(ours, theirs._replace(ids=as_ours[theirs.ids]), worth, spans, np.full(len(worth), -1), scores)
    return scores


@compiled
def _add_shared(ours: Any, theirs: Any, worth: Any, spans: Any, held_by: Any, scores: Any) -> None:
    for span in range(len(spans)):
        for at in unsigned(ours.offsets[spans[span, 0]], ours.offsets[spans[span, 1]]):
            held_by[ours.ids[at]] = span
        for at in unsigned(theirs.offsets[spans[span, 2]], theirs.offsets[spans[span, 3]]):
            if held_by[theirs.ids[at]] == span:
                scores[span] += worth[theirs.ids[at]]
                held_by[theirs.ids[at]] = -1
