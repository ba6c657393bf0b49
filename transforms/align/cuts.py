"""How sentences start and end, for cutting speech that has no punctuation. It is learnt from the run's own cuts."""

import re
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from schemas.languages import Language, get_language
from transforms.align import marks
from transforms.align.contexts import CONTEXTS
from transforms.align.lattice import Floats
from transforms.align.track import Track
from transforms.arrays.hashing import Hashes
from transforms.lexicon.passages import FOLDS
from transforms.text.words import duplicate_keys

# A context counts as an ordinary one until about this many cuts were expected at it.
PRIOR_CUTS = 0.4


class CutCounts(NamedTuple):
    """For each context seen, and each fold: how many cuts it had in the other folds, and would have had by chance."""

    keys: Hashes
    found: NDArray[np.float32]
    expected: NDArray[np.float32]


NO_CUTS = CutCounts(np.zeros(1, np.uint64), np.zeros((1, FOLDS), np.float32), np.zeros((1, FOLDS), np.float32))


def learn_cuts(tracks: list[tuple[Track, Floats]]) -> CutCounts:
    """Each track is cut by word, and comes with the chance that each of its inner boundaries ends a sentence."""
    if not (chances := np.concatenate([[], *(chances for _, chances in tracks)])).any():
        return NO_CUTS
    contexts = np.concatenate([track.contexts for track, _ in tracks], axis=1)
    folds = np.concatenate([_folds(track) for track, _ in tracks])
    keys, places, counts = np.unique(contexts.ravel(), return_inverse=True, return_counts=True)
    cells = (places.reshape(contexts.shape) * FOLDS + folds).ravel()
    # A context that occurs once is in its own fold alone, and so never counts.
    repeated = counts > 1
    repeated[0] = True
    sums = []
    for weights in (chances, np.full(len(chances), chances.mean())):
        by_fold = np.bincount(cells, np.tile(weights, len(CONTEXTS)), len(keys) * FOLDS).reshape(-1, FOLDS)[repeated]
        sums.append((by_fold.sum(axis=1, keepdims=True) - by_fold).round(3).astype(np.float32))
    return CutCounts(keys[repeated], *sums)


def cut_features(counts: CutCounts, track: Track) -> dict[str, Floats]:
    """What speaks for a cut at each boundary of a track that is cut by word. Its start and end have zeros."""
    contexts, folds = track.contexts, _folds(track)
    places = np.minimum(np.searchsorted(counts.keys, contexts), len(counts.keys) - 1)
    lifts = np.log((counts.found[places, folds] + PRIOR_CUTS) / (counts.expected[places, folds] + PRIOR_CUTS))
    features = dict(zip(CONTEXTS, lifts * (counts.keys[places] == contexts), strict=True))
    keys, endings = track.words.keys, track.marks.endings[1:-1]
    for name, listed in _listed(get_language(track.language)).items():
        features[name] = np.isin(keys[2:] if name.endswith("first") else keys[1:-1], listed)
    if endings_of_verbs := get_language(track.language).speech.last_endings:
        pattern = f"(?:{'|'.join(map(re.escape, endings_of_verbs))})$"
        features["likely_last"] |= track.sentences["text"].str.contains(pattern).to_numpy()[:-1]
    readers = np.diff(track.sentence_numbers) > 0
    features["stop"] = readers & (endings >= marks.STOP)
    features["clause"] = (endings > marks.NO_MARK) & ~features["stop"]
    features["readers_cut"] = readers & ~features["stop"]
    features["pause"] = np.zeros(len(readers))
    if track.times is not None:
        features["pause"] = np.clip(track.times[0, 2:] - track.times[1, 1:-1], 0, 1) * readers
    return {name: np.concatenate([[0.0], values, [0.0]]) for name, values in features.items()}


def _folds(track: Track) -> NDArray[np.int64]:
    return track.sentence_numbers[1:] % FOLDS


@cache
def _listed(language: Language) -> dict[str, Hashes]:
    speech = language.speech
    lists = {
        "likely_first": speech.likely_first,
        "possibly_first": speech.possibly_first,
        "never_first": speech.never_first,
        "likely_last": speech.likely_last,
        "never_last": speech.never_last,
    }
    return {name: duplicate_keys(pl.Series(sorted(words), dtype=pl.String)) for name, words in lists.items()}
