"""What the second pass sees of each edge. Every feature is the same with the tracks swapped."""

import numpy as np
from numpy.typing import NDArray

from transforms.align.band import Indexes
from transforms.align.frequent_words import frequent_word_scores
from transforms.align.habits import length_misfit
from transforms.align.lattice import Floats, Lattice
from transforms.align.model import AlignmentModel
from transforms.align.timing import Clock, Times, timing_scores
from transforms.align.track import Track
from transforms.lexicon.links import Running, span_evidence

# A value for each edge. An edge's score is their weighted sum.
Features = dict[str, Floats]

# A run with this many repeated words has learnt the frequent ones itself.
AMPLE_VOCABULARY = 1000


def weigh(features: Features, weights: dict[str, float]) -> Floats:
    scores = np.zeros(len(features[next(iter(weights))]))
    for name, weight in weights.items():
        scores += weight * features[name]
    return scores


def match_features(
    model: AlignmentModel, first: Track, second: Track, lattice: Lattice, wanted: NDArray[np.bool_]
) -> Features:
    """Words and lengths: what is known of a bead however its tracks are cut. Edges not `wanted` have zeros."""
    spans = lattice.spans[wanted]
    texts = [
        Running.of(track.passages_in(spans[:, 2 * side : 2 * side + 2]), model.vocabularies[side])
        for side, track in enumerate((first, second))
    ]
    forward, backward = (
        span_evidence(model.partners[side], texts[side], texts[1 - side], turned, model.habits.order_for(1 - side))
        for side, turned in enumerate((spans, np.ascontiguousarray(spans[:, [2, 3, 0, 1]])))
    )
    ordered, strong = (forward + backward).T
    ours, theirs = letters_in(model, first, second, spans)
    misfit, error = length_misfit(ours, theirs, model.habits.spread)
    features = {
        "bead": 1.0,
        "words": ordered,
        # Words that fail to match say more than words that match, which a neighbour might too.
        "words_against": np.minimum(ordered, 0),
        "strong_links": strong,
        "misfit": misfit,
        "sharpness": -np.log(error),
        "frequent_words": 0.0,
    }
    if (ignorance := 1 - len(model.vocabularies[0].stems) / AMPLE_VOCABULARY) > 0:
        features["frequent_words"] = ignorance * frequent_word_scores(first, second, spans)
    table = np.zeros((len(features), len(wanted)))
    for row, values in zip(table, features.values(), strict=True):
        row[wanted] = values
    return dict(zip(features, table, strict=True))


def time_scores(clock: Clock | None, theirs: Times | None, lattice: Lattice) -> Floats:
    if clock is None or theirs is None:
        return np.zeros(len(lattice.spans))
    starts, stops = lattice.spans[:, ::2], lattice.spans[:, 1::2]
    together = (
        timing_scores(clock, theirs, *np.minimum(starts + 1, stops).T)[0] + timing_scores(clock, theirs, *stops.T)[1]
    )
    return np.where(lattice.matched, together, 0.0)


def letters_in(model: AlignmentModel, first: Track, second: Track, spans: Indexes) -> tuple[Floats, Floats]:
    """Each side's length, in letters of the first language."""
    ours, theirs = _within(first.letters, spans[:, :2]), _within(second.letters, spans[:, 2:])
    return ours, theirs / model.stretch_of(first, second)


def _within(running: Indexes | Floats, spans: Indexes) -> Floats:
    return np.subtract(running[spans[:, 1]], running[spans[:, 0]], dtype=np.float64)
