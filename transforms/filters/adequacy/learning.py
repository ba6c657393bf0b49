"""Learn what the adequacy filter needs from a sample of a run's own pairs.

That is a lexicon, and a small classifier that tells the pairs from decoys: the same sentences, wrongly paired.
"""

from collections.abc import Iterator
from math import ceil

import numpy as np
from numpy.typing import NDArray

from transforms.filters.adequacy.calibration import fit_logistic, noise_share
from transforms.filters.adequacy.chance import aligned_noise
from transforms.filters.adequacy.features import MEANING, Floats, features, log_ratios, sides
from transforms.filters.adequacy.model import AdequacyModel, Calibration
from transforms.filters.adequacy.sources import Sources
from transforms.filters.cells import Cells
from transforms.filters.ratio import RATIO_ALLOWANCE
from transforms.filters.untranslated import shared_words
from transforms.lexicon.learn import learn_lexicon
from transforms.lexicon.tables import Lexicon

# With fewer pairs, nothing is dropped.
FEWEST_PAIRS = 100
# A source that looks this much like decoys has no pair that can be trusted to be right.
MOST_NOISE = 0.85
# Fewer pairs than this may teach no word though they are right. Then their lengths speak for them.
WELL_TAUGHT, LEAST_CORRELATION, USUAL_CORRELATION = 600, 0.5, 0.9
# Sentences made from one template yield next to no decoys, and so nothing to judge them by.
FEWEST_DECOYS = 30
# Past this share of noise, learning again from the better pairs pays.
RELEARN_NOISE = 0.15
# The classifier has a dozen weights, and needs no more wrong pairs than this.
DECOYS = 6000
# Decoys are made of one part in BATCHES at a time, so that the rest can still teach the lexicon.
BATCHES, RUN, WINDOW = 6, 4, 48
PLANTED_BELOW = 15_000
# Wrong pairs that are more out of proportion than this never get past the ratio filter.
PLAUSIBLE_RATIO = 2.0
# A neighbour that shares this much of a sentence's words may well have the right translation.
PARAPHRASE = 0.5

Mask = NDArray[np.bool_]


def fit_adequacy(
    first: Cells, second: Cells, sources: Sources, matches: Floats, known: Lexicon | None = None
) -> AdequacyModel:
    """Learn from distinct pairs that passed the rules, in running order. A known lexicon is only calibrated.

    `matches` has the aligner's probability for each pair, or NaN.
    """
    everyone = np.ones(len(first.texts), np.bool_)
    model, trusted = _calibrate(first, second, sources, matches, everyone, known)
    if not known and model.calibration.weights and (model.calibration.noise or 0) > RELEARN_NOISE:
        model, _ = _calibrate(first, second, sources, matches, trusted, known)
    return model


def _calibrate(
    first: Cells, second: Cells, sources: Sources, matches: Floats, teachers: Mask, known: Lexicon | None
) -> tuple[AdequacyModel, Mask]:
    lexicon = known or learn_lexicon(first.take(teachers).words, second.take(teachers).words)
    count = len(first.texts)
    if count < FEWEST_PAIRS:
        return AdequacyModel(lexicon, Calibration(count)), teachers
    stretch = round(float(np.median(log_ratios(first, second)[teachers])), 3)
    ours, theirs = sides(lexicon, first, second)
    real = features(lexicon, ours, theirs, stretch)
    # A wrong pair in a small sample still looks a little better than one outside it, so there the decoys are planted
    # in the sample. Relearning has already left the wrong pairs out.
    planted = not known and teachers.all() and count < PLANTED_BELOW
    wrong = np.concatenate(list(_decoys(first, second, stretch, None if planted else lexicon)))

    if len(wrong) < FEWEST_DECOYS:
        return AdequacyModel(lexicon, Calibration(count)), teachers

    # The words alone say how much is noise. A classifier that was shown the noise as right would learn to like it.
    trusted = np.zeros(count, np.bool_)
    for rows in sources.values():
        meaning = real[rows, MEANING]
        if (share := noise_share(meaning, wrong[:, MEANING])) > RELEARN_NOISE:
            share = min(
                share, _most_noise(first.take(rows), second.take(rows), matches[rows], few=len(rows) < WELL_TAUGHT)
            )
        if share <= MOST_NOISE:
            trusted[rows] = meaning >= np.quantile(meaning, share)
    noise = round(1 - float(trusted.mean()), 4)
    if not trusted.any():
        return AdequacyModel(lexicon, Calibration(count, stretch, noise=noise)), trusted

    random = np.random.default_rng(0)
    rows = random.permutation(np.flatnonzero(trusted))[:DECOYS]
    ours, theirs = (side.take(rows[: len(rows) // 4]) for side in (ours, theirs))
    cut = random.uniform(0.4, 0.6, len(ours.spans))
    partial = features(lexicon, ours.cut(cut), theirs, stretch), features(lexicon, ours, theirs.cut(cut), stretch)
    weights = fit_logistic(real[rows], np.concatenate([wrong, *partial]))
    return AdequacyModel(lexicon, Calibration(count, stretch, weights, noise=noise)), trusted


def _most_noise(first: Cells, second: Cells, matches: Floats, *, few: bool) -> float:
    """A bound on a source's noise, from what needs no lexicon: the aligner, its numbers and, if `few`, its lengths."""
    numbered = first.numbers != 0
    equal = [np.mean(numbered & (first.numbers == np.roll(second.numbers, step))) for step in (0, 1)]
    # Whether a cell that is longer than the one before it has a longer translation.
    ours, theirs = (np.diff(np.log(cells.words.letters + 3)) for cells in (first, second))
    correlation = ours @ theirs / max(np.sqrt((ours @ ours) * (theirs @ theirs)), 1e-9)
    by_lengths = 1 - correlation / USUAL_CORRELATION if few and correlation >= LEAST_CORRELATION else 1
    return round(float(np.clip(min(aligned_noise(matches), 1 - equal[0] + equal[1], by_lengths), 0, 1)), 3)


def _decoys(first: Cells, second: Cells, stretch: float, lexicon: Lexicon | None) -> Iterator[Floats]:
    """Features of wrong pairs, made as aligners make them: a sentence gets a near one's translation."""
    rows = np.arange(len(first.texts))
    # The near one is also of much the same length, so that length alone cannot expose it.
    order = np.lexsort((second.words.letters, rows // WINDOW))
    slipped, runs = np.empty_like(rows), np.empty_like(rows)
    slipped[order], runs[order] = order[np.minimum(rows // RUN * RUN + (rows + 1) % RUN, rows[-1])], rows // RUN
    ratios = np.log((second.words.letters[slipped] + RATIO_ALLOWANCE) / (first.words.letters + RATIO_ALLOWANCE))
    plausible = np.abs(ratios - stretch) < np.log(PLAUSIBLE_RATIO)
    for cells in (first, second):
        plausible &= shared_words(cells.words, cells.take(slipped).words) < PARAPHRASE
    for batch in range(min(BATCHES, ceil(BATCHES * DECOYS / len(rows)))):
        chosen = runs % BATCHES == batch
        judge = lexicon or learn_lexicon(first.words, second.take(np.where(chosen, slipped, rows)).words)
        chosen &= plausible
        yield features(judge, *sides(judge, first.take(chosen), second.take(slipped[chosen])), stretch)
