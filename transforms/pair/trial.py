"""Try two tracks as partners by aligning them."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from transforms.align.aligner import Beads, find_beads, match_strength
from transforms.align.model import AlignmentModel
from transforms.align.track import Track
from transforms.encoder.encoder import SentenceEncoder

# The best of many candidates fits better by chance than one namesake does, so it has to show more.
LEAST_STRENGTH = 1.25
# Strength above 1 is log-odds for each sentence. Short tracks must reach this much in all.
LEAST_ODDS = 3.0
# Of the shorter track. Lectures that share only an intro and an outro are not one lecture.
LEAST_MATCHED = 0.4
# In tracks this strong, a bead is doubtful only about where it ends, as in speech with no punctuation.
BEYOND_DOUBT = 6.0
# An encoder reads this many of the beads. Translations have a cosine of about 0.85, and other sentences of 0.3.
ENCODED_BEADS, LEAST_COSINE = 9, 0.6


def trial_strength(
    model: AlignmentModel, first: Track, second: Track, *, named: bool, encoder: SentenceEncoder | None = None
) -> float:
    """How surely the tracks translate each other, from 1 up; zero if too little to pair them on."""
    if named:
        strength = round(match_strength(model, first, second), 2)
        return strength if strength >= 1 else 0.0
    first, second = _without_copies(first, second), _without_copies(second, first)
    if first.sentences.is_empty() or second.sentences.is_empty():
        return 0.0
    strength = round(match_strength(model, first, second), 2)
    shorter = min(len(first.sentences), len(second.sentences))
    if not (encoder or strength >= max(LEAST_STRENGTH, 1 + LEAST_ODDS / shorter)):
        return 0.0
    if (beads := find_beads(model, first, second, test_lecture=False)) is None:
        return 0.0
    if encoder:
        return max(strength, 1.0) if _mean_the_same(beads, first, second, encoder) else 0.0
    counted = ~beads.doubtful | (strength >= BEYOND_DOUBT)
    return strength if _matched_share(beads, counted, first, second) >= LEAST_MATCHED else 0.0


def _without_copies(track: Track, other: Track) -> Track:
    """A licence or a title that stands untranslated in both is no sign of a translation."""
    return Track(track.language, track.sentences.filter(~pl.col("text").is_in(other.sentences["text"].implode())))


def _matched_share(beads: Beads, counted: NDArray[np.bool_], first: Track, second: Track) -> float:
    sides = (beads.first, first), (beads.second, second)
    return float(max(np.diff(spans[counted]).sum() / len(track.text) for spans, track in sides))


def _mean_the_same(beads: Beads, first: Track, second: Track, encoder: SentenceEncoder) -> bool:
    if _matched_share(beads, np.ones_like(beads.doubtful), first, second) < LEAST_MATCHED:
        return False
    sample = np.unique(np.linspace(0, len(beads.first) - 1, ENCODED_BEADS).astype(int))
    ours = [first.text[start:stop] for start, stop in beads.first[sample]]
    theirs = [second.text[start:stop] for start, stop in beads.second[sample]]
    return bool(np.median(encoder.cosines(ours, theirs)) >= LEAST_COSINE)
