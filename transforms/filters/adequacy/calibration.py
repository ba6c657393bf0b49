"""Compare a corpus's own pairs with pairs that are known to be wrong."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.floating[Any]]

RIDGE = 1.0
# Shares of the wrong pairs, from the worst up. Each gives an upper bound on the noise.
PARTS = 0.5, 0.7
NEWTON_STEPS = 12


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
