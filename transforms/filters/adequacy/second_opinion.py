"""What a sentence encoder adds to the evidence on a doubtful pair."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from transforms.filters.adequacy.features import Floats
from transforms.filters.adequacy.model import fixed_weights, weigh

if TYPE_CHECKING:
    from transforms.encoder.encoder import SentenceEncoder

ENCODER_SIGNS = "constant", "unrelated", "near miss", "shortfall"
# Only rows whose chance lies between these are embedded.
DOUBTFUL = 0.003, 0.995
# So many of the likeliest pairs show what the encoder gives right and wrong pairs of these languages.
REFERENCE_PAIRS, FEWEST_REFERENCE_PAIRS = 32, 8
# What LaBSE gives them, for a part with too few.
USUAL_COSINES = 0.88, 0.25
# An encoder that sets them less far apart does not know the language.
LEAST_GAP = 0.2


def reference_cosines(encoder: "SentenceEncoder", first: pl.Series, second: pl.Series) -> tuple[float, float]:
    """The usual cosine of a right pair and of a wrong one, from pairs that are likely to be right."""
    if len(first) < FEWEST_REFERENCE_PAIRS:
        return USUAL_COSINES
    rows = np.unique(np.linspace(0, len(first) - 1, REFERENCE_PAIRS).astype(np.int64))
    cosines = encoder.cosine_matrix(first.gather(rows), second.gather(rows))
    return float(np.median(cosines.diagonal())), float(np.median(cosines))


def encoder_signs(log_odds: Floats, cosines: Floats, reference: tuple[float, float]) -> Floats:
    """A column for each name in `ENCODER_SIGNS`."""
    right, wrong = reference
    shortfall = np.clip((right - cosines) / (right - wrong), -0.2, 1)
    return np.stack([np.ones_like(cosines), *np.clip(log_odds, -15, 15), shortfall], axis=1)


def with_cosines(log_odds: Floats, cosines: Floats, reference: tuple[float, float]) -> Floats:
    signs = encoder_signs(log_odds, cosines, reference)
    return np.stack([weigh(signs, weights) for weights in fixed_weights("encoder")])
