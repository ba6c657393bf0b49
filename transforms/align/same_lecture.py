"""Whether two tracks are the same lecture at all, judged by what their likely beads have in common."""

import numpy as np
import polars as pl

from transforms.align.features import weigh
from transforms.align.model import AlignmentModel
from transforms.align.track import Track
from transforms.align.weighing import Weighing, weigh_tracks

# The log-odds of a logistic regression on related and unrelated tracks of 2 to 24 sentences, in five languages.
PRIOR = -0.75
WORDS = {"words": 0.16, "frequent_words": 0.5}
SENTENCE_BEADS = {"bead": 2.35, "misfit": -0.4}
# Each sentence costs this. Those of a much longer track do not count, since the other may be one part of it.
SENTENCE_COST, LONGEST_COUNTED = 0.78, 2.5
# Speech can be cut to fit any lengths, so only its words count, against this for each sentence past a few.
SPEECH_COST, FREE_SENTENCES = 0.65, 3
# Any two lectures start at zero, and a wrong file may have been given the right times.
MOST_FROM_TIMES = 3.0
# Short tracks say little either way, and have the benefit of the doubt down to these log-odds.
LEAST_ODDS = -2.0
# Tracks that are this strong need no control, and shorter ones fit too well backwards by chance.
NEEDS_NO_CONTROL, FEWEST_TO_REVERSE = 4.0, 13
# The lead that tracks need over the same with one played backwards, for each sentence and for the root of all.
LEAD_PER_SENTENCE, LEAD_PER_ROOT = 0.4, 1.5


def same_lecture(model: AlignmentModel, first: Track, second: Track, weighing: Weighing) -> bool:
    return weighing.evident or lecture_strength(model, first, second, weighing) >= 1


def lecture_strength(model: AlignmentModel, first: Track, second: Track, weighing: Weighing) -> float:
    """From 1 up, the tracks are the same lecture. It rises by one as the log-odds rise by one for each sentence."""
    sentences, odds = min(len(weighing.first), len(weighing.second)), _odds(weighing)
    surplus = odds + min(max(_expected(weighing, {"times": 1.0}), 0), MOST_FROM_TIMES) - LEAST_ODDS
    if sentences >= FEWEST_TO_REVERSE and 0 <= surplus < (NEEDS_NO_CONTROL - 1) * sentences:
        # Languages and topics differ in how much any two sentences share. The times stay where they were.
        backwards = Track(second.language, second.sentences.with_columns(pl.col("text").reverse()))
        control = weigh_tracks(model, first, backwards, cut_speech=weighing.spoken is not None, shortcuts=False)
        lead = max(LEAD_PER_SENTENCE * sentences, LEAD_PER_ROOT * np.sqrt(sentences))
        surplus = min(surplus, odds - _odds(control) - lead)
    return round(float(1 + surplus / sentences), 3)


def _odds(weighing: Weighing) -> float:
    odds = PRIOR + _expected(weighing, WORDS)
    shorter, longer = sorted((len(weighing.first), len(weighing.second)))
    if weighing.spoken is None:
        return (
            odds
            + _expected(weighing, SENTENCE_BEADS)
            - SENTENCE_COST * (shorter + min(longer, LONGEST_COUNTED * shorter))
        )
    written, spoken = (weighing.first, weighing.second) if weighing.spoken else (weighing.second, weighing.first)
    covered = len(written) * min(float(spoken.letters[-1] / max(written.letters[-1], 1)), 1)
    return odds - SPEECH_COST * max(covered - FREE_SENTENCES, 0)


def _expected(weighing: Weighing, weights: dict[str, float]) -> float:
    return float((weighing.posterior.edges * weigh(weighing.features, weights)).sum())
