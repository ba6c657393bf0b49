"""Set a threshold from the scores of a corpus's own pairs and of pairs known to be wrong."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.floating[Any]]

RIDGE = 1.0
# Shares of the wrong pairs, from the worst up. Each gives an upper bound on the noise.
PARTS = 0.5, 0.7
NEWTON_STEPS = 12
WELL_TAUGHT = 1000
# Odds of eighty to one.
SURELY_WRONG = 0.25


def fit_logistic(right: Values, wrong: Values) -> list[float]:
    """Weights that give the log-odds of being right, with both kinds counted as equally common."""
    features = np.concatenate([right, wrong])
    labels = np.arange(len(features)) < len(right)
    balance = np.where(labels, 1.0, len(right) / max(len(wrong), 1))
    weights = np.zeros(features.shape[1])
    for _ in range(NEWTON_STEPS):
        predicted = 0.5 + 0.5 * np.tanh(features @ weights / 2)
        gradient = features.T @ (balance * (labels - predicted)) - RIDGE * weights
        curvature = (features.T * (balance * predicted * (1 - predicted))) @ features + RIDGE * np.eye(len(weights))
        weights += np.linalg.solve(curvature, gradient)
    # Rounding hides the last digits, in which one processor differs from another.
    return [round(float(weight), 3) for weight in weights]


def noise_share(real: Values, wrong: Values) -> float:
    """Hardly any right pair scores as low as the worse wrong ones, so those that do show how many are wrong."""
    if not len(wrong):
        return 1.0
    low = np.array([np.count_nonzero(real <= np.quantile(wrong, part)) for part in PARTS])
    # A handful of low scores proves nothing, so take two standard errors off.
    sure = np.maximum(low - 2 * np.sqrt(low * (1 - low / len(real))), 0)
    return round(min(1.0, float(np.min(sure / PARTS)) / len(real)), 5)


def best_threshold(real: Values, wrong: Values, noise: float, strictness: float) -> float:
    """The cut that gains most: the bad rows expected below it, weighted, less the good rows below it."""
    cuts = np.concatenate([[0], np.quantile(wrong, np.linspace(0, 0.999, 1000))])
    bad = noise * np.searchsorted(np.sort(wrong), cuts) / len(wrong)
    good = np.searchsorted(np.sort(real), cuts) / len(real) - bad
    best = float(cuts[np.argmax(strictness * bad - good)])
    # However rare noise is, a well-taught lexicon is right about a pair that looks worse than most wrong ones.
    floor = min(float(np.quantile(wrong, min(strictness, 1) / 2)), SURELY_WRONG) if len(real) >= WELL_TAUGHT else 0
    return round(max(best, floor), 4)
