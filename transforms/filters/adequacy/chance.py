"""From the evidence on each pair of a source to its noise, each pair's chance of being right, and a threshold."""

import numpy as np

from transforms.filters.adequacy.features import Floats

# What a source is taken to hold before its rows are seen, in rows: right, unrelated, and near misses.
PRIOR_ROWS = np.array([6.0, 0.3, 0.3])
ROUNDS, SETTLED = 40, 0.01
# The aligner may have missed this much noise.
ALIGNER_MARGIN = 0.05
# Rows with lower log-odds are right, whatever the shares are.
NEGLIGIBLE = -12.0
# The least likely rows of a source go for as long as that costs under this share of its right ones,
AFFORDABLE = 0.012
# but the threshold stays between these chances.
LOWEST, HIGHEST = 0.35, 0.85
# An encoder leaves fewer right rows in doubt, so a higher threshold costs no more of them.
LOWEST_WITH_ENCODER = 0.45


def aligned_noise(matches: Floats) -> float:
    """The most noise that a source can have, by the aligner's probabilities. A row that it did not make has NaN."""
    return min(1 - float(np.nan_to_num(matches).mean()) + ALIGNER_MARGIN, 1) if len(matches) else 1


def estimate_shares(log_odds: Floats, most_noise: float = 1) -> Floats:
    """The shares of right pairs, unrelated ones and near misses that best explain the evidence, by EM."""
    count = log_odds.shape[1]
    odds = _odds(log_odds.compress(log_odds.max(axis=0) > NEGLIGIBLE, axis=1))
    known = PRIOR_ROWS + np.array([count - odds.shape[1], 0, 0])
    shares = PRIOR_ROWS / PRIOR_ROWS.sum()
    for _ in range(ROUNDS):
        expected = shares * (odds @ (1 / (shares @ odds)))
        before, shares = shares, (expected + known) / (count + PRIOR_ROWS.sum())
        if (noise := 1 - shares[0]) > most_noise:
            shares = np.append(1 - most_noise, shares[1:] * most_noise / noise)
        if np.abs(shares / before - 1).max() < SETTLED:
            break
    # Rounding hides the last digits, in which one processor differs from another.
    return np.asarray(np.round(shares, 6))


def chances(log_odds: Floats, shares: Floats) -> Floats:
    """The chance that each pair is right."""
    return np.asarray(shares[0] / (_odds(log_odds) * shares[:, None]).sum(axis=0))


def choose_threshold(scores: Floats, strictness: float, *, encoder: bool = False) -> float:
    """A clean source can afford to lose every doubtful row. A noisy one has too many."""
    doubtful = np.sort(scores[scores < HIGHEST])
    affordable = np.searchsorted(np.cumsum(doubtful), AFFORDABLE * scores.sum())
    threshold = (
        max(doubtful[affordable], LOWEST_WITH_ENCODER if encoder else LOWEST) if affordable < len(doubtful) else HIGHEST
    )
    odds = strictness * threshold / (1 - threshold)
    return round(float(odds / (1 + odds)), 3)


def _odds(log_odds: Floats) -> Floats:
    return np.concatenate([np.ones((1, log_odds.shape[1])), np.exp(np.minimum(log_odds, 30))])
