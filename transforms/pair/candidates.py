"""Propose partners for the tracks that their names do not pair, or may pair wrongly."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from transforms.align.learn import learn_model
from transforms.align.model import AlignmentModel
from transforms.align.track import Track
from transforms.pair.search import Neighbours, most_alike

# The lexicon is learnt from the surest pairs, up to this many sentences. One track gives at most so many.
SAMPLE_SENTENCES, LONGEST_SAMPLED = 5000, 1500
# Each lexicon finds better pairs for the next to learn from, until these fill the sample.
ROUNDS = 3
# A candidate is worth aligning if it is this much as alike as the best.
LEAST_OF_BEST = 0.7
FEWEST_SENTENCES = 3
# A few short tracks may have no rare word in common. Up to this many pairs of sentences, all are tried.
TRY_ALL = 4000

Places = NDArray[np.int64]


@dataclass(frozen=True)
class TrackPool:
    """One language's tracks. `tracks` has a row for each, with `document` and `sentences`."""

    tracks: pl.DataFrame
    sketches: list[pl.DataFrame]
    load: Callable[[int], Track]

    @cached_property
    def lengths(self) -> Places:
        return self.tracks["sentences"].to_numpy().astype(np.int64)


class Proposal(NamedTuple):
    model: AlignmentModel
    # The places of two tracks on their sides.
    pairs: list[tuple[int, int]]


def propose_partners(ours: TrackPool, theirs: TrackPool, *, trust_names: bool = False) -> Proposal | None:
    """The pairs to align on trial, with the named pairs that they would break up. None if no name is in doubt."""
    place_of = {name: at for at, name in enumerate(ours.tracks["document"])}
    named = np.array([place_of.get(name, -1) for name in theirs.tracks["document"]], np.int64)
    counts = len(ours.tracks), len(theirs.tracks)
    matches = most_alike(ours.sketches, theirs.sketches, counts)
    try_all = ours.lengths.sum() * theirs.lengths.sum() <= TRY_ALL
    if (counts == (1, 1) and named[0] == 0) or not len(_in_doubt(matches, named, theirs, trust_names, try_all)):
        return None
    sample: list[tuple[int, int]] = []
    for _ in range(ROUNDS):
        before, sample = sample, _surest(matches, named, theirs)
        if set(sample) == set(before) and before:
            break
        model = learn_model([(ours.load(first), theirs.load(second)) for first, second in sample])
        matches = most_alike(ours.sketches, theirs.sketches, counts, model.lexicon)
        if not len(_in_doubt(matches, named, theirs, trust_names, try_all)):
            return None
        if theirs.lengths[[second for _, second in sample]].sum() >= SAMPLE_SENTENCES:
            break

    holder = {int(first): second for second, first in enumerate(named) if first >= 0}
    pairs = set()
    for second in _in_doubt(matches, named, theirs, trust_names, try_all).tolist():
        close = matches.scores[second] >= max(LEAST_OF_BEST * matches.scores[second, 0], 1)
        for first in range(counts[0]) if try_all else matches.tracks[second, close].tolist():
            if ours.lengths[first] >= FEWEST_SENTENCES and not (trust_names and first in holder):
                pairs |= {(first, second), (first, holder.get(first, second)), (int(named[second]), second)}
    rivals = any(first != named[second] for first, second in pairs)
    return Proposal(model, sorted(pair for pair in pairs if pair[0] >= 0)) if rivals else None


def _in_doubt(matches: Neighbours, named: Places, theirs: TrackPool, trust_names: bool, try_all: bool) -> Places:
    """Their tracks that are most like another than their namesake."""
    best = matches.tracks[:, 0]
    doubtful = ((best >= 0) | try_all) & ((named < 0) | ((best != named) & (not trust_names)))
    return np.flatnonzero(doubtful & (theirs.lengths >= FEWEST_SENTENCES))


def _surest(matches: Neighbours, named: Places, theirs: TrackPool) -> list[tuple[int, int]]:
    """Pairs that both name and content give, then those that lead their rivals by the most, then other namesakes.

    Learning tests each pair itself, so a wrong one costs only time.
    """
    best, runner_up = matches.tracks[:, 0], matches.scores[:, 1] / np.maximum(matches.scores[:, 0], 1)
    by_content = [(best[at] != named[at], runner_up[at], best[at], at) for at in np.flatnonzero(best >= 0)]
    by_name = [(True, LEAST_OF_BEST, named[at], at) for at in np.flatnonzero((named >= 0) & (named != best))]
    sample: dict[int, int] = {}
    size = 0
    for _, _, first, second in sorted(by_content + by_name):
        if first not in sample and size < SAMPLE_SENTENCES and (theirs.lengths[second] <= LONGEST_SAMPLED or not size):
            sample[int(first)] = int(second)
            size += theirs.lengths[second]
    return list(sample.items())
