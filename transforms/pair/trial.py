"""Try two tracks as partners by aligning them."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from transforms.align.aligner import Beads, find_beads, match_strength
from transforms.align.model import AlignmentModel
from transforms.align.track import Track
from transforms.encoder.encoder import SentenceEncoder
from transforms.pair.choice import WHOLE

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
# This share of the beads at each end may have strayed beyond the part that is translated.
STRAY_BEADS = 0.2


class Fit(NamedTuple):
    # How surely the tracks translate each other, from 1 up; zero if too little to pair them on.
    strength: float = 0.0
    # The part of the first that the second translates, as shares of its length.
    part: tuple[float, float] = WHOLE


def try_pair(
    model: AlignmentModel, first: Track, second: Track, *, named: bool, encoder: SentenceEncoder | None = None
) -> Fit:
    ours, theirs = (first, second) if named else (_without_copies(first, second), _without_copies(second, first))
    if not (shorter := min(len(ours.sentences), len(theirs.sentences))):
        return Fit()
    strength = round(match_strength(model, ours, theirs), 2)
    least = 1 if named else max(LEAST_STRENGTH, 1 + LEAST_ODDS / shorter)
    if strength < least and (named or not encoder):
        return Fit()
    beads = find_beads(model, ours, theirs, test_lecture=False)
    assert beads is not None, "only the test of the lecture refuses tracks"
    if named:
        passes = True
    elif encoder:
        passes = _mean_the_same(beads, ours, theirs, encoder)
    else:
        passes = _matched_share(beads, ~beads.doubtful | (strength >= BEYOND_DOUBT), ours, theirs) >= LEAST_MATCHED
    return Fit(max(strength, 1.0), _part(beads, ours, theirs)) if passes else Fit()


def _part(beads: Beads, first: Track, second: Track) -> tuple[float, float]:
    """A track with times is no page of a longer one: it has a clock of its own."""
    starts = second.sentences.get_column("start", default=None)
    if beads.doubtful.all() or (starts is not None and starts.count()):
        return WHOLE
    start, stop = np.quantile(beads.first[~beads.doubtful], [STRAY_BEADS, 1 - STRAY_BEADS]) / len(first.text)
    return round(float(start), 3), round(float(stop), 3)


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
