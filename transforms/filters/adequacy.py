"""Pairs that are fluent on both sides but do not mean the same.

A small classifier learns to tell the run's own pairs from the same sentences wrongly paired. Comparing the two sets
of scores shows how much of the corpus is noise, and so where the threshold belongs.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from math import ceil

import numpy as np
from numpy.typing import NDArray

from schemas.filters import Adequacy
from transforms.filters.calibration import best_threshold, fit_logistic, noise_share
from transforms.filters.cells import Cells
from transforms.filters.features import MEANING, Floats, features, sides
from transforms.filters.ratio import RATIO_ALLOWANCE
from transforms.filters.untranslated import shared_words
from transforms.lexicon.learn import learn_lexicon
from transforms.lexicon.store import load_lexicon, save_lexicon
from transforms.lexicon.tables import Lexicon

# With fewer pairs, or with pairs that look this much like wrong ones, nothing is dropped.
FEWEST_PAIRS = 100
MOST_NOISE = 0.85
# A pair with fewer words in all, such as an entry of a word list, gives no evidence either way.
FEWEST_WORDS = 6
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


@dataclass(frozen=True)
class Calibration:
    sample: int
    # The usual logarithm of the second language's length over the first's.
    stretch: float = 0.0
    # Both are None when the filter abstains.
    weights: list[float] | None = None
    threshold: float | None = None
    noise: float | None = None


@dataclass(frozen=True)
class AdequacyModel:
    lexicon: Lexicon
    calibration: Calibration

    def scores(self, first: Cells, second: Cells) -> NDArray[np.float32]:
        """From 0 to 1; NaN when the filter abstains."""
        if self.calibration.weights is None:
            return np.full(len(first.texts), np.nan, np.float32)
        values = features(self.lexicon, *sides(self.lexicon, first, second), self.calibration.stretch)
        short = first.words.counts + second.words.counts < FEWEST_WORDS
        return np.where(short, np.float32(np.nan), _scores(values, self.calibration.weights))

    def save(self, first: Cells, second: Cells) -> bytes:
        facts = {**asdict(self.calibration), "first": first.code}
        return save_lexicon(self.lexicon, {first.code: first.texts, second.code: second.texts}, facts)

    @classmethod
    def load(cls, data: bytes, languages: tuple[str, ...]) -> "AdequacyModel":
        lexicon, facts = load_lexicon(data, languages)
        turned = facts.pop("first") != languages[0]
        # The features are symmetric but for the stretch.
        return cls(lexicon, Calibration(**{**facts, "stretch": -facts["stretch"] if turned else facts["stretch"]}))


def fit_adequacy(first: Cells, second: Cells, settings: Adequacy, known: Lexicon | None = None) -> AdequacyModel:
    """Learn from distinct pairs that passed the rules, in running order. A known lexicon is only calibrated."""
    teachers = np.ones(len(first.texts), np.bool_)
    model = _calibrate(first, second, settings, teachers, known)
    if not known and RELEARN_NOISE < (model.calibration.noise or 0) <= MOST_NOISE:
        teachers = model.scores(first, second) >= (model.calibration.threshold or 0)
        model = _calibrate(first, second, settings, teachers, known)
    return model


def _calibrate(first: Cells, second: Cells, settings: Adequacy, teachers: Mask, known: Lexicon | None) -> AdequacyModel:
    lexicon = known or learn_lexicon(first.take(teachers).words, second.take(teachers).words)
    count = len(first.texts)
    if count < FEWEST_PAIRS:
        return AdequacyModel(lexicon, Calibration(count))
    stretch = round(float(np.median(np.log((second.words.letters + 1) / (first.words.letters + 1)))), 3)
    ours, theirs = sides(lexicon, first, second)
    real = features(lexicon, ours, theirs, stretch)
    # A wrong pair in a small sample still looks a little better than one outside it, so there the decoys are planted
    # in the sample. Relearning has already left the wrong pairs out.
    planted = not known and teachers.all() and count < PLANTED_BELOW
    wrong = np.concatenate(list(_decoys(first, second, stretch, None if planted else lexicon)))
    random = np.random.default_rng(0)
    rows = random.permutation(count)[:DECOYS]
    ours, theirs = (side.take(rows[: len(rows) // 4]) for side in (ours, theirs))
    cut = random.uniform(0.4, 0.6, len(ours.spans))
    partial = features(lexicon, ours.cut(cut), theirs, stretch), features(lexicon, ours, theirs.cut(cut), stretch)

    # The words alone say how much is noise. A classifier that was shown the noise as right would learn to like it.
    noise = noise_share(real[:, MEANING], wrong[:, MEANING])
    if noise > MOST_NOISE:
        return AdequacyModel(lexicon, Calibration(count, noise=noise))
    trusted = real[rows][real[rows, MEANING] >= np.quantile(real[:, MEANING], noise)]
    weights = fit_logistic(trusted, np.concatenate([wrong, *partial]))
    real_scores, wrong_scores = _scores(real, weights), _scores(wrong, weights)
    threshold = best_threshold(real_scores, wrong_scores, noise, settings.strictness)
    return AdequacyModel(lexicon, Calibration(count, stretch, weights, threshold, noise))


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


def _scores(values: Floats, weights: list[float]) -> NDArray[np.float32]:
    # Not a matrix product, whose rounding depends on a row's place. The gentle slope keeps sure rows apart.
    scores: NDArray[np.float32] = (0.5 + 0.5 * np.tanh((values * weights).sum(axis=1) / 8)).astype(np.float32)
    return scores
