"""Both passes: find the likely ways to align two tracks, and weigh them by all that is known."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from schemas.languages import get_language
from transforms.align import weights
from transforms.align.boundaries import boundary_features
from transforms.align.cuts import cut_features
from transforms.align.features import Features, letters_in, match_features, time_scores, weigh
from transforms.align.lattice import Floats, Lattice, Posterior
from transforms.align.model import AlignmentModel
from transforms.align.search import Search
from transforms.align.speech import speech_lattice, spoken_side
from transforms.align.spelling import spelling_scores
from transforms.align.timing import LEAST_ERROR, Clock, fit_clock
from transforms.align.track import Track

# Unrelated tracks score about zero for each sentence in the first pass.
BEYOND_DOUBT = 4.5
SAME_CLOCK_MARGIN, SAME_PACE_MARGIN = 1, 4


@dataclass(frozen=True)
class Weighing:
    """The lattice counts the units of these tracks. One that lacks punctuation is here cut by word."""

    first: Track
    second: Track
    lattice: Lattice
    features: Features
    weights: dict[str, float]
    spoken: int | None = None
    # The first pass left no doubt that they are one lecture, so only the edges that have a rival were weighed.
    evident: bool = False

    @cached_property
    def posterior(self) -> Posterior:
        return Posterior(self.lattice, weigh(self.features, self.weights))


def first_pass(model: AlignmentModel, first: Track, second: Track) -> Search:
    return Search.between(model.lexicon, *model.bagged(first, second))


def weigh_tracks(
    model: AlignmentModel, first: Track, second: Track, cut_speech: bool = True, shortcuts: bool = True
) -> Weighing:
    if cut_speech and (side := spoken_side(model, first, second)) is not None:
        return _weigh_speech(model, first, second, side)
    ours, theirs = model.bagged(first, second)
    # Where words had to be held out, the run is small or hard, and the first pass too sure of what it was taught.
    hurry = shortcuts and not model.held_out
    evident = BEYOND_DOUBT * max(len(first), len(second))
    for progress, margin in _guesses(first, second) if hurry else ():
        if (quick := Search.in_step(model.lexicon, ours, theirs, progress, margin)).total >= evident:
            quick = quick.timed(first.times, second.times)
            if not quick.cramped(lattice := quick.lattice(clean=True), margin):
                return _weigh_sentences(model, first, second, lattice, quick.clock, evident=True)
    search = Search.between(model.lexicon, ours, theirs)
    clean = hurry and search.total >= evident
    search = search.timed(first.times, second.times)
    return _weigh_sentences(model, first, second, search.lattice(clean), search.clock, evident=clean)


def _guesses(first: Track, second: Track) -> Iterator[tuple[tuple[Floats, Floats], int]]:
    """How far each track has come at each boundary, and by how many sentences that may be off. The boldest is first."""
    if first.times is None or second.times is None:
        ours, theirs = first.letters.astype(np.float64), second.letters.astype(np.float64)
    else:
        ours, theirs = np.maximum.accumulate(first.times[1]), np.maximum.accumulate(second.times[1])
        yield (ours, theirs), SAME_CLOCK_MARGIN
    yield (ours / max(ours[-1], 1), theirs / max(theirs[-1], 1)), SAME_PACE_MARGIN


def _weigh_sentences(
    model: AlignmentModel, first: Track, second: Track, lattice: Lattice, clock: Clock | None, evident: bool
) -> Weighing:
    wanted = lattice.matched & lattice.contested if evident else lattice.matched
    features = match_features(model, first, second, lattice, wanted)
    features["times"] = time_scores(clock, second.times, lattice)
    features["spelling"] = np.zeros(len(wanted))
    # A run that is large and clean has learnt its cognates.
    if not evident and get_language(first.language).script == get_language(second.language).script:
        features["spelling"] = spelling_scores(first.grams, second.grams, lattice.spans)
    features |= boundary_features(model.habits, first, second, lattice)
    return Weighing(first, second, lattice, features, weights.SENTENCES, evident=evident)


def _weigh_speech(model: AlignmentModel, first: Track, second: Track, side: int) -> Weighing:
    """Track `side` lacks punctuation."""
    tracks = (first, second.by_word) if side else (first.by_word, second)
    cuts = cut_features(model.cuts[side], tracks[side])
    cut_scores = weigh(cuts, {name: weights.SPEECH[name] for name in cuts})
    lattice = speech_lattice(model, *tracks, side, cut_scores)
    features = match_features(model, *tracks, lattice, lattice.matched)
    sentences, words = lattice.sizes[1 - side], lattice.sizes[side]
    # An edge with no words cuts nothing, and gets the zeros of the track's start.
    stops = lattice.spans[:, 2 * side + 1] * (words > 0)
    features |= {name: values.take(stops) for name, values in cuts.items()}
    letters = letters_in(model, *tracks, lattice.spans)
    features |= {
        "size": np.log(letters[1 - side] + 10) * lattice.matched,
        "merges": (sentences - 1) * lattice.matched,
        "written_gap": sentences * (words == 0),
        "written_gap_length": np.log1p(letters[1 - side] / 15) * (words == 0),
        "spoken_gap": sentences == 0,
        "spoken_gap_length": letters[side] / 100 * (sentences == 0),
        "spoken_gap_shortness": np.exp(-letters[side] / 30) * (sentences == 0),
        "times": np.zeros(len(words)),
    }
    untimed = Weighing(*tracks, lattice, features, weights.SPEECH, side)
    if (ours := tracks[0].times) is None or (theirs := tracks[1].times) is None:
        return untimed
    path = untimed.posterior.path
    clock = fit_clock(ours, theirs, lattice.spans[path[lattice.matched[path]], ::2] + 1) or Clock(ours, LEAST_ERROR)
    timed = replace(untimed, features=features | {"times": time_scores(clock, theirs, lattice)})
    return max(untimed, timed, key=lambda weighing: weighing.posterior.total)
