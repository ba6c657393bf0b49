"""Whether two tracks are the same lecture at all, judged by what their likely beads have in common."""

import numpy as np
import polars as pl

from transforms.align import weights
from transforms.align.model import AlignmentModel
from transforms.align.track import Track
from transforms.align.weighing import Weighing, weigh_tracks

# Tracks of up to this many sentences have too few words to go by, so their punctuation and numbers count too.
LONGEST_SHORT = 16
# The sentences of a much longer track do not count, since the other may be one part of it.
LONGEST_COUNTED = 2.5
# Speech can be cut to fit any lengths, so only its words count, against each sentence past these.
FREE_SENTENCES = 3
# Any two lectures start at zero, and a wrong file may have been given the right times.
MOST_FROM_TIMES = 3.0
# Files that share a name are seldom unrelated, so they have the benefit of the doubt down to these log-odds.
LEAST_ODDS, LEAST_SHORT_ODDS = -2.0, -1.5
# Tracks of up to this many sentences are too small to judge, and have more of it.
TOO_SMALL, LEAST_SMALL_ODDS = 2, -2.5
# Tracks that are this strong need no control, and shorter ones fit too well backwards by chance.
NEEDS_NO_CONTROL, FEWEST_TO_REVERSE = 4.0, 13
# The lead that tracks need over the same with one played backwards, for each sentence and for the root of all.
LEAD_PER_SENTENCE, LEAD_PER_ROOT = 0.4, 1.5


def same_lecture(model: AlignmentModel, first: Track, second: Track, weighing: Weighing) -> bool:
    return weighing.evident or lecture_strength(model, first, second, weighing) >= 1


def lecture_strength(model: AlignmentModel, first: Track, second: Track, weighing: Weighing) -> float:
    """From 1 up, the tracks are the same lecture. It rises by one as the log-odds rise by one for each sentence."""
    sentences, longer = sorted((len(weighing.first), len(weighing.second)))
    if weighing.spoken is not None:
        fitted, least = weights.SPOKEN_LECTURE, LEAST_ODDS
    elif longer <= LONGEST_SHORT:
        fitted, least = weights.SHORT_LECTURE, LEAST_SMALL_ODDS if sentences <= TOO_SMALL else LEAST_SHORT_ODDS
    else:
        fitted, least = weights.LECTURE, LEAST_ODDS
    odds, timing = _odds(weighing, fitted), float(weighing.posterior.edges @ weighing.features["times"])
    surplus = odds + min(max(timing, 0), MOST_FROM_TIMES) - least
    if sentences >= FEWEST_TO_REVERSE and 0 <= surplus < (NEEDS_NO_CONTROL - 1) * sentences:
        # Languages and topics differ in how much any two sentences share. The times stay where they were.
        backwards = Track(second.language, second.sentences.with_columns(pl.col("text").reverse()))
        control = weigh_tracks(model, first, backwards, cut_speech=weighing.spoken is not None, shortcuts=False)
        lead = max(LEAD_PER_SENTENCE * sentences, LEAD_PER_ROOT * np.sqrt(sentences))
        surplus = min(surplus, odds - _odds(control, fitted) - lead)
    return round(float(1 + surplus / sentences), 3)


def lecture_features(weighing: Weighing) -> dict[str, float]:
    """Each feature of the edges, as much as a path is expected to have of it, and the tracks' size."""
    if weighing.spoken is None:
        shorter, longer = sorted((len(weighing.first), len(weighing.second)))
        units = shorter + min(longer, LONGEST_COUNTED * shorter)
    else:
        written, spoken = (weighing.first, weighing.second) if weighing.spoken else (weighing.second, weighing.first)
        covered = len(written) * min(float(spoken.letters[-1] / max(written.letters[-1], 1)), 1)
        units = max(covered - FREE_SENTENCES, 0)
    chances = weighing.posterior.edges
    return {"prior": 1.0, "units": units} | {name: float(chances @ own) for name, own in weighing.features.items()}


def _odds(weighing: Weighing, fitted: dict[str, float]) -> float:
    features = lecture_features(weighing)
    return sum(weight * features[name] for name, weight in fitted.items())
