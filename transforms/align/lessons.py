"""What aligned lectures teach: words, word order, lengths, and how sentences start and end."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from transforms.align.band import Indexes
from transforms.align.contexts import CONTEXTS
from transforms.align.cuts import CutCounts, learn_cuts
from transforms.align.features import weigh
from transforms.align.habits import Habits, learn_lengths, learn_order
from transforms.align.lattice import Floats, Posterior
from transforms.align.model import AlignmentModel
from transforms.align.track import Track
from transforms.align.weighing import Weighing
from transforms.lexicon.learn import learn_vocabulary
from transforms.lexicon.partners import Occurrences, learn_partners
from transforms.lexicon.passages import Passages

# Less likely beads do not teach, but for those of speech, which are wrong by a few words at most.
LEAST_PROBABILITY = 0.4
# The cuts that teach are weighed with this share of what earlier cuts taught. With all of it, a mistake feeds itself.
ECHO = 0.5
# Punctuated tracks show how their language's sentences end, and this many of their sentences are enough.
PUNCTUATED_SENTENCES = 1500


class Lesson(NamedTuple):
    """Spans of two tracks' units that are taken to translate each other."""

    first: Track
    second: Track
    spans: Indexes

    @classmethod
    def of(cls, weighing: Weighing) -> "Lesson":
        lattice, posterior = weighing.lattice, weighing.posterior
        edges = posterior.path[lattice.matched[posterior.path]]
        if weighing.spoken is None:
            edges = edges[posterior.edges[edges] > LEAST_PROBABILITY]
        return cls(weighing.first, weighing.second, lattice.spans[edges])

    @classmethod
    def of_pairs(cls, pairs: pl.DataFrame | None) -> "Lesson":
        sides = [pl.Series(dtype=pl.String)] * 2 if pairs is None else pairs.get_columns()
        first, second = (Track("und", side.to_frame("text")) for side in sides)
        return cls(first, second, np.add.outer(np.arange(len(first)), [0, 1, 0, 1]))

    def side(self, side: int) -> tuple[Track, Indexes]:
        return (self.second if side else self.first), self.spans[:, 2 * side : 2 * side + 2]


def distinct_pairs(lessons: list[Lesson]) -> tuple[Passages, Passages]:
    """Each pair once, since a repeat would be evidence for itself."""
    ours, theirs = (
        Passages.joined([track.passages.runs(*spans.T) for track, spans in _sides(lessons, side)]) for side in (0, 1)
    )
    distinct = np.sort(np.unique(ours.sums(ours.stems) * 65_537 + theirs.sums(theirs.stems), return_index=True)[1])
    return ours.runs(distinct, distinct + 1), theirs.runs(distinct, distinct + 1)


def texts_of(lessons: list[Lesson], side: int) -> list[str]:
    return [track.span(*span) for track, spans in _sides(lessons, side) for span in spans]


def with_lengths(habits: Habits, lessons: list[Lesson]) -> Habits:
    ours, theirs = (
        np.concatenate([np.diff(track.letters[spans]).ravel() for track, spans in _sides(lessons, side)])
        for side in (0, 1)
    )
    return learn_lengths(habits, ours, theirs)


def with_partners(model: AlignmentModel, ours: Passages, theirs: Passages) -> AlignmentModel:
    # One other occurrence already says something about a word.
    vocabularies = learn_vocabulary(ours.stems, 2), learn_vocabulary(theirs.stems, 2)
    first, second = Occurrences.of(ours, vocabularies[0]), Occurrences.of(theirs, vocabularies[1])
    forward, met_forward = learn_partners(first, second, model.habits.order_for(1))
    backward, met_backward = learn_partners(second, first, model.habits.order_for(0))
    habits = learn_order(model.habits, met_forward.T + met_backward)
    return replace(model, habits=habits, held_out=(vocabularies, (forward, backward)))


def cuts_of(weighed: list[Weighing], side: int) -> CutCounts:
    cut = [_weighed_cuts(weighing, side) for weighing in weighed if weighing.spoken == side]
    room = PUNCTUATED_SENTENCES if cut else 0
    for weighing in weighed:
        track = weighing.second if side else weighing.first
        if weighing.spoken != side and room > 0 and track.punctuated:
            cut.append((track.by_word, np.diff(track.by_word.sentence_numbers).astype(np.float64)))
            room -= len(track)
    return learn_cuts(cut)


def _weighed_cuts(weighing: Weighing, side: int) -> tuple[Track, Floats]:
    lattice, track = weighing.lattice, weighing.second if side else weighing.first
    taught = weigh(weighing.features, {name: weighing.weights[name] for name in CONTEXTS})
    chances = Posterior(lattice, weighing.posterior.scores - (1 - ECHO) * taught).edges * (lattice.sizes[side] > 0)
    return track, np.bincount(lattice.spans[:, 2 * side + 1], chances, len(track) + 1)[1:-1].astype(np.float64)


def _sides(lessons: list[Lesson], side: int) -> list[tuple[Track, Indexes]]:
    return [lesson.side(side) for lesson in lessons]
