"""Evidence for runs too small to teach a lexicon: a few frequent words that translations usually keep."""

from functools import cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from schemas.languages import Language, get_language
from transforms.align.band import Indexes
from transforms.align.lattice import Floats
from transforms.align.track import Track
from transforms.text.words import find_words

# A translation keeps such a word this often. By chance, two sentences share one in this many.
KEPT, CHANCE = 0.6, 30
# The cost of a word that only one side has.
UNMATCHED = 0.45


def frequent_word_scores(first: Track, second: Track, spans: Indexes) -> Floats:
    """A log-likelihood ratio for each span. It is 0 unless both languages' files list basic words."""
    forms = _forms(get_language(first.language), get_language(second.language))
    ours, our_shares = _meanings_in(first, *forms[0], spans[:, :2])
    theirs, their_shares = _meanings_in(second, *forms[1], spans[:, 2:])
    candidates = np.sqrt(np.maximum(ours.sum(axis=1) * theirs.sum(axis=1), 1))
    # A word is worth less in a crowded sentence, and less if these tracks use it all the time.
    lifts = CHANCE / candidates[:, None], 1 / np.maximum(our_shares, their_shares).clip(1 / CHANCE, 1)
    worth = np.minimum(*(np.log(1 - KEPT + KEPT * lift) for lift in lifts))
    scores: Floats = (worth * (ours & theirs)).sum(axis=1) - UNMATCHED * (ours ^ theirs).sum(axis=1)
    return scores


def _meanings_in(
    track: Track, hashes: NDArray[np.uint32], meanings: NDArray[np.bool_], spans: Indexes
) -> tuple[NDArray[np.bool_], Floats]:
    """Whether each span has each meaning, and about what share of the units have it."""
    words = track.words
    places = np.flatnonzero(np.isin(words.hashes, hashes))
    running = np.zeros((len(places) + 1, meanings.shape[1]), np.int32)
    np.cumsum(meanings[np.searchsorted(hashes, words.hashes[places])], axis=0, out=running[1:])
    starts, stops = np.searchsorted(places, words.offsets[spans + 1]).T
    return np.greater(running[stops], running[starts]), running[-1] / (len(track) + CHANCE)


@cache
def _forms(first: Language, second: Language) -> list[tuple[NDArray[np.uint32], NDArray[np.bool_]]]:
    """For each language, its forms' sorted hashes, and for each form whether it has each meaning that both list."""
    shared = sorted(first.basic_words.keys() & second.basic_words.keys())
    forms = []
    for language in (first, second):
        words = find_words(pl.Series([language.basic_words[meaning] for meaning in shared], dtype=pl.String))
        hashes, rows = np.unique(words.hashes, return_inverse=True)
        meanings = np.zeros((len(hashes), len(shared)), np.bool_)
        meanings[rows, np.repeat(np.arange(len(shared)), words.counts)] = True
        forms.append((hashes, meanings))
    return forms
