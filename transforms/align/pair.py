"""Align two tracks of one lecture."""

import numpy as np
from numpy.typing import NDArray

from transforms.align.band import Band, Indexes
from transforms.align.basic_words import BASIC_LANGUAGES, basic_scores
from transforms.align.beads import LENGTH_VARIANCE, Text, bead_scores, best_path
from transforms.align.timing import LEAST_ERROR, Clock, Times, fit_clock, timing_scores
from transforms.align.track import Track
from transforms.lexicon.tables import Lexicon
from transforms.text.words import Words

# Long tracks are aligned in blocks first, and then only near that path, which keeps the cost near-linear.
MOST_CELLS, BLOCK, MARGIN = 5000, 4, 4
# Blocks of the two tracks start at different sentences, so their lengths agree poorly.
BLOCK_VARIANCE = 0.1
# Translations are about as long as their source. A greater difference in all means that one track lacks a part.
USUAL_STRETCH = 1.25
# Tracks of one lecture beat the same tracks with one played backwards. For each root of their length, unrelated
# tracks reach a lead of about 3, and freely translated ones 8 or more. Short tracks are asked for less.
LEAD, LEAD_PER_SENTENCE = 4.0, 0.65
# Fewer sentences than this fit too well backwards by chance, and a score this high for each needs no test.
FEWEST_TO_REVERSE, BEYOND_DOUBT = 12, 4.5
# Shorter tracks have the benefit of the doubt, until the odds against them reach about thirty to one.
LEAST_SHORT_SCORE = -3.5
LEAST_MATCHED = 0.25

Scores = NDArray[np.float32]
# A path and its score.
Scored = tuple[Indexes, float]


def align_tracks(lexicon: Lexicon, first: Track, second: Track, *, test_lecture: bool = True) -> Indexes | None:
    """Return a row for each bead: the start and stop of its sentences in the first track, and then in the second.

    Sentences in no bead have no match. The result is None if the tracks are not the same lecture.
    """
    ours, theirs = _texts(lexicon, first.words, second.words)
    band = _band(lexicon, ours, theirs)
    scores = bead_scores(lexicon, ours, theirs, band)
    untimed = best_path(band, scores)
    if test_lecture and not _same_lecture(lexicon, first, second, band, scores, untimed):
        return None
    return _beads(_timed_path(band, scores, first.times, second.times, untimed)[0])


def _timed_path(band: Band, scores: Scores, ours: Times | None, theirs: Times | None, untimed: Scored) -> Scored:
    """Try the times as given and as the text suggests, and believe whichever explains the tracks best, if any does."""
    if ours is None or theirs is None:
        return untimed
    fitted = fit_clock(ours, theirs, _beads(untimed[0])[:, ::2] + 1)
    # Tracks of one video share a clock, which a fit through a few wrong pairs would only blur.
    clocks = [Clock(ours, fitted.error), fitted] if fitted else [Clock(ours, LEAST_ERROR)]
    timed = (best_path(band, scores, timing_scores(clock, theirs, band)) for clock in clocks)
    return max(untimed, *timed, key=lambda scored: scored[1])


def _same_lecture(lexicon: Lexicon, first: Track, second: Track, band: Band, scores: Scores, untimed: Scored) -> bool:
    path, total = untimed
    shorter, longer = sorted((len(first.sentences), len(second.sentences)))
    if len(_beads(path)) <= LEAST_MATCHED * shorter - 0.5:
        return False
    if total >= BEYOND_DOUBT * shorter:
        return True
    if longer < FEWEST_TO_REVERSE:
        if not _have_basic_words(first, second):
            return True
        scores = _with_basic_words(scores, first, second, band)
        return _timed_path(band, scores, first.times, second.times, best_path(band, scores))[1] >= LEAST_SHORT_SCORE
    # Times are no evidence here: any two lectures start at zero.
    _, total = best_path(band, _with_basic_words(scores, first, second, band))
    backwards = Track(second.language, second.sentences.reverse())
    texts = _texts(lexicon, first.words, backwards.words)
    band = _band(lexicon, *texts)
    _, chance = best_path(band, _with_basic_words(bead_scores(lexicon, *texts, band), first, backwards, band))
    return bool(total - chance >= min(LEAD * np.sqrt(shorter), LEAD_PER_SENTENCE * shorter))


def _have_basic_words(first: Track, second: Track) -> bool:
    """Longer tracks teach the lexicon these words themselves."""
    short = len(first.sentences) * len(second.sentences) <= MOST_CELLS
    return short and first.language in BASIC_LANGUAGES and second.language in BASIC_LANGUAGES


def _with_basic_words(scores: Scores, first: Track, second: Track, band: Band) -> Scores:
    if not _have_basic_words(first, second):
        return scores
    return scores + basic_scores((first.language, second.language), first.words, second.words, band)


def _texts(lexicon: Lexicon, first: Words, second: Words) -> tuple[Text, Text]:
    ours, theirs = lexicon.bags(first, second)
    stretch = (second.letters.sum() + 200) / (first.letters.sum() + 200)
    stretch = stretch if 1 / USUAL_STRETCH < stretch < USUAL_STRETCH else 1.0
    return Text(ours, first.letters.astype(np.float64)), Text(theirs, second.letters / stretch)


def _band(lexicon: Lexicon, ours: Text, theirs: Text, weight: float = 1.0) -> Band:
    rows, columns = len(ours.letters), len(theirs.letters)
    if rows * columns <= MOST_CELLS or min(rows, columns) <= 4 * MARGIN:
        return Band.full(rows, columns)
    ours, theirs, weight = ours.blocks(BLOCK), theirs.blocks(BLOCK), weight / 2
    band = _band(lexicon, ours, theirs, weight)
    path, _ = best_path(band, bead_scores(lexicon, ours, theirs, band, weight, LENGTH_VARIANCE + BLOCK_VARIANCE))
    return Band.around(path * BLOCK, MARGIN, rows, columns)


def _beads(path: Indexes) -> Indexes:
    beads: Indexes = np.stack([path[:-1, 0], path[1:, 0], path[:-1, 1], path[1:, 1]], axis=1)
    return beads[(beads[:, 1] > beads[:, 0]) & (beads[:, 3] > beads[:, 2])]


def lead(lexicon: Lexicon, first: Track, second: Track) -> float:
    totals = []
    for track in (second, Track(second.language, second.sentences.reverse())):
        texts = _texts(lexicon, first.words, track.words)
        band = _band(lexicon, *texts)
        totals.append(best_path(band, _with_basic_words(bead_scores(lexicon, *texts, band), first, track, band))[1])
    shorter = min(len(first.sentences), len(second.sentences))
    return float((totals[0] - totals[1]) / min(LEAD * np.sqrt(shorter), LEAD_PER_SENTENCE * shorter))
