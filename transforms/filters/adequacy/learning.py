"""Learn what the adequacy filter needs from a sample of a run's own pairs.

That is a lexicon, and a small classifier that tells the pairs from decoys: the same sentences, wrongly paired.
"""

from collections.abc import Iterator
from math import ceil

import numpy as np
from numpy.typing import NDArray

from transforms.filters.adequacy.calibration import fit_logistic, noise_share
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
# Fewer pairs than this may teach no word though they are right. If their lengths agree, they are not judged.
WELL_TAUGHT, LEAST_CORRELATION = 600, 0.6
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


def fit_adequacy(first: Cells, second: Cells, sources: Sources, known: Lexicon | None = None) -> AdequacyModel:
    """Learn from distinct pairs that passed the rules, in running order. A known lexicon is only calibrated."""
    everyone = np.ones(len(first.texts), np.bool_)
    model, trusted = _calibrate(first, second, sources, everyone, known)
    if not known and model.calibration.weights and (model.calibration.noise or 0) > RELEARN_NOISE:
        model, _ = _calibrate(first, second, sources, trusted, known)
    return model


def _calibrate(
    first: Cells, second: Cells, sources: Sources, teachers: Mask, known: Lexicon | None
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

    # The words alone say how much is noise. A classifier that was shown the noise as right would learn to like it.
    trusted = np.zeros(count, np.bool_)
    for rows in sources.values():
        meaning = real[rows, MEANING]
        if (share := noise_share(meaning, wrong[:, MEANING])) <= MOST_NOISE:
            trusted[rows] = meaning >= np.quantile(meaning, share)
    noise = round(1 - float(trusted.mean()), 4)
    if not trusted.any():
        too_few = count < WELL_TAUGHT and _lengths_agree(first, second)
        return AdequacyModel(lexicon, Calibration(count, stretch, noise=None if too_few else noise)), trusted

    random = np.random.default_rng(0)
    rows = random.permutation(np.flatnonzero(trusted))[:DECOYS]
    ours, theirs = (side.take(rows[: len(rows) // 4]) for side in (ours, theirs))
    cut = random.uniform(0.4, 0.6, len(ours.spans))
    partial = features(lexicon, ours.cut(cut), theirs, stretch), features(lexicon, ours, theirs.cut(cut), stretch)
    weights = fit_logistic(real[rows], np.concatenate([wrong, *partial]))
    return AdequacyModel(lexicon, Calibration(count, stretch, weights, noise=noise)), trusted


def _lengths_agree(first: Cells, second: Cells) -> bool:
    """Whether a cell that is longer than the one before it has a longer translation."""
    ours, theirs = (np.diff(np.log(cells.words.letters + 3)) for cells in (first, second))
    return bool(ours @ theirs >= LEAST_CORRELATION * np.sqrt((ours @ ours) * (theirs @ theirs)))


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
