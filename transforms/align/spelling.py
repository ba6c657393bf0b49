"""Evidence for languages that share a script: runs of letters in common, as in cognates, names and compounds."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from schemas.languages import get_language
from transforms.align.band import Indexes
from transforms.align.lattice import Floats
from transforms.align.track import Track
from transforms.arrays.compiled import compiled, unsigned

# A gram is this many characters of one word, which has a space at each end. Each takes 16 bits of a number.
GRAM = 4
# Only the start of a longer sentence is looked at.
MOST_CHARACTERS = 2000
# A short track cannot show that a gram is rare, so it counts as having this many more sentences without it.
UNSEEN_SENTENCES = 20


class _Grams(NamedTuple):
    """Sentence `n` has the grams `ids[offsets[n] : offsets[n + 1]]`."""

    offsets: Indexes
    ids: Indexes


def spelling_scores(first: Track, second: Track, spans: Indexes) -> Floats:
    """For each span, the sum over the grams that its sides share of how much each says."""
    scores = np.zeros(len(spans))
    if get_language(first.language).script != get_language(second.language).script:
        return scores
    ours, theirs = _find_grams(first), _find_grams(second)
    counts = ours.group_by("gram").len("ours").join(theirs.group_by("gram").len("theirs"), on="gram")
    fewer, more = np.sort(counts.select("ours", "theirs").to_numpy(), axis=1).T
    # A gram says more if it is rare, and about as frequent in both tracks.
    worth = np.log((max(len(first), len(second)) + UNSEEN_SENTENCES) / more) * fewer / more
    ids = counts.select("gram").with_row_index("id")
    sides = _numbered(ours, ids, len(first)), _numbered(theirs, ids, len(second))
    _add_shared(*sides, worth, spans, np.full(len(worth), -1), scores)
    return scores


def _find_grams(track: Track) -> pl.DataFrame:
    """Each sentence's distinct grams, without case or accents."""
    bare = pl.col("text").str.head(MOST_CHARACTERS).str.to_lowercase().str.normalize("NFD")
    words = bare.str.replace_all("[\u0300-\u036f]", "").str.replace_all(r"\W+", " ")
    texts = track.sentences.select(" " + words + " ").to_series()
    points = np.frombuffer("".join(texts.to_list()).encode("utf-32-le"), np.uint32).astype(np.uint16)
    sentences = np.repeat(np.arange(len(texts)), texts.str.len_chars().to_numpy())
    windows = np.stack([np.roll(points, -at) for at in range(GRAM)], axis=1)
    in_word = (windows[:, 1:-1] != ord(" ")).all(axis=1)
    grams: NDArray[np.uint64] = windows[in_word].view(np.uint64).ravel()
    return pl.DataFrame({"sentence": sentences[in_word], "gram": grams}).unique(maintain_order=True)


def _numbered(grams: pl.DataFrame, ids: pl.DataFrame, sentences: int) -> _Grams:
    shared = grams.join(ids, on="gram", maintain_order="left")
    offsets = np.searchsorted(shared["sentence"].to_numpy(), np.arange(sentences + 1))
    return _Grams(offsets, shared["id"].to_numpy().astype(np.int64))


@compiled
def _add_shared(ours: Any, theirs: Any, worth: Any, spans: Any, held_by: Any, scores: Any) -> None:
    for span in range(len(spans)):
        for at in unsigned(ours.offsets[spans[span, 0]], ours.offsets[spans[span, 1]]):
            held_by[ours.ids[at]] = span
        for at in unsigned(theirs.offsets[spans[span, 2]], theirs.offsets[spans[span, 3]]):
            if held_by[theirs.ids[at]] == span:
                scores[span] += worth[theirs.ids[at]]
                held_by[theirs.ids[at]] = -1
