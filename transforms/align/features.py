"""What the second pass sees of each edge. Every feature is the same with the tracks swapped."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from transforms.align import marks
from transforms.align.band import Indexes
from transforms.align.frequent_words import frequent_word_scores
from transforms.align.habits import SIGNS, length_misfit, shape_of
from transforms.align.lattice import Floats, Lattice
from transforms.align.model import AlignmentModel
from transforms.align.timing import Clock, Times, timing_scores
from transforms.align.track import Track
from transforms.lexicon.links import Running, span_evidence

# A value for each edge. An edge's score is their weighted sum.
Features = dict[str, Floats]

# A sentence this short costs little more to leave out than an empty one.
SHORT_LETTERS = 15
# A run with this many repeated words has learnt the frequent ones itself.
AMPLE_VOCABULARY = 1000


def weigh(features: Features, weights: dict[str, float]) -> Floats:
    return np.sum([weight * features[name] for name, weight in weights.items()], axis=0)  # type: ignore[no-any-return]


def match_features(
    model: AlignmentModel, first: Track, second: Track, lattice: Lattice, wanted: NDArray[np.bool_]
) -> Features:
    """Words and lengths: what is known of a bead however its tracks are cut. Edges not `wanted` have zeros."""
    spans = lattice.spans[wanted]
    texts = [
        Running.of(track.passages, words) for track, words in zip((first, second), model.vocabularies, strict=True)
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


def sentence_features(model: AlignmentModel, first: Track, second: Track, lattice: Lattice) -> Features:
    """What is known of a bead or a gap from where its sentences start and end."""
    habits, matched, sizes = model.habits, lattice.matched, lattice.sizes
    ours, theirs = lattice.spans[:, :2], lattice.spans[:, 2:]
    sides = (first, ours), (second, theirs)

    def inside(values: list[NDArray[Any]]) -> Floats:
        """Sum a value of each boundary over those inside the edge."""
        sums = [(np.cumsum(side), side, spans) for side, (_, spans) in zip(values, sides, strict=True)]
        return sum((_within(running, spans) - side[spans[:, 1]]) * matched for running, side, spans in sums)  # type: ignore[return-value]

    def covered(values: list[NDArray[Any]]) -> list[Floats]:
        """Sum a value of each sentence over the edge, for each track."""
        return [_within(np.cumsum(side), spans) for side, (_, spans) in zip(values, sides, strict=True)]

    endings = [track.marks.endings for track, _ in sides]
    last = endings[0][ours[:, 1]], endings[1][theirs[:, 1]]
    gap = ~matched
    features = {
        "shape": habits.shapes[shape_of(sizes)],
        "merges": (sizes.sum(axis=0) - 2) * matched,
        "merges_on_both_sides": (sizes.min(axis=0) - 1) * matched,
        "merged_at_colon": inside([(side == marks.COLON) | (side == marks.SEMICOLON) for side in endings]),
        "merged_at_no_stop": inside([side <= marks.COMMA for side in endings]),
        "same_ending": (last[0] == last[1]) * matched,
        "gap": gap,
        "gap_length": sum(covered([np.log1p(track.words.letters / SHORT_LETTERS) for track, _ in sides])) * gap,
        "gap_without_stops": sum(covered([side == marks.NO_MARK for side in endings])) * gap,
        "gap_inside_sentence": sum(
            track.marks.runs_on[spans].sum(axis=1) * (size > 0) * gap
            for (track, spans), size in zip(sides, sizes, strict=True)
        ),
    }
    for number, sign in enumerate(SIGNS):
        values = first.marks[number], second.marks[number]
        features[f"{sign}_inside"] = inside([habits.inside[number, side][values[side]] for side in (0, 1)])
        features[f"{sign}_at_end"] = habits.ends[number][values[0][ours[:, 1]], values[1][theirs[:, 1]]] * matched
    for name in ("commas", "quotes"):
        counts = [_within(getattr(track.marks, name), spans) for track, spans in sides]
        features[f"unequal_{name}"] = np.abs(counts[0] - counts[1]) / np.sqrt(counts[0] + counts[1] + 1) * matched
    return features


def _within(running: Indexes | Floats, spans: Indexes) -> Floats:
    return np.subtract(running[spans[:, 1]], running[spans[:, 0]], dtype=np.float64)
