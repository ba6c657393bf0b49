"""Give each pair of a part its chance of being right."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from transforms.arrays.hashing import combine
from transforms.filters.adequacy import second_opinion
from transforms.filters.adequacy.chance import aligned_noise, chances, estimate_shares
from transforms.filters.adequacy.features import Floats
from transforms.filters.adequacy.model import FEWEST_WORDS, AdequacyModel, surface_log_odds
from transforms.filters.adequacy.sources import Sources, among
from transforms.filters.cells import Cells

if TYPE_CHECKING:
    from transforms.encoder.encoder import SentenceEncoder

Mask = NDArray[np.bool_]

# A pair that is this likely by its words and lengths, and has equal numbers, needs no look at its surface.
SURE = 0.999
SAMPLED_ROWS = 1200
# Fewer pairs teach so little that their evidence is worth less than it seems.
FULL_WEIGHT_PAIRS = 500
# Its words may show only a part of its noise.
NOISE_UNSEEN = 2


class PairScores(NamedTuple):
    # NaN where the filter abstains.
    chance: Floats
    # NaN where no encoder was asked.
    cosine: Floats
    # Shape: (2, rows), as `AdequacyModel.log_odds` gives them.
    log_odds: Floats
    # The usual ratio of lengths in each row's source.
    stretch: Floats


def score_pairs(
    model: AdequacyModel,
    first: Cells,
    second: Cells,
    sources: Sources,
    matches: Floats,
    passed: Mask,
    usable: Mask,
    encoder: "SentenceEncoder | None",
) -> PairScores:
    """`passed` marks the rows that passed the other filters, and `usable` those of them that speak for their source."""
    counts = first.words.counts, second.words.counts
    telling = (np.minimum(*counts) > 0) & (counts[0] + counts[1] >= FEWEST_WORDS)
    chance, cosine = np.full((2, len(usable)), np.nan)
    # A wrong pair that is repeated does not make the others likelier to be wrong.
    distinct, keys = np.zeros(len(usable), np.bool_), combine(first.words.keys, second.words.keys)
    for rows in among(sources, usable & telling).values():
        distinct[rows] = pl.Series(keys[rows]).is_first_distinct().to_numpy()
    stretch = model.stretches(first, second, sources, distinct)
    if model.calibration.weights is None:
        if encoder:
            cosine[passed] = encoder.cosines(first.take(passed).texts, second.take(passed).texts)
        elif model.looks_random:
            chance[telling & np.isnan(matches)] = 0
        return PairScores(chance, cosine, np.zeros((2, len(chance))), stretch)

    if model.calibration.sample < FULL_WEIGHT_PAIRS and model.calibration.noise is not None:
        # Weak evidence would overstate the noise, so the sample's estimate bounds it, as an aligner's does.
        matches = np.nan_to_num(matches, nan=max(1 - NOISE_UNSEEN * model.calibration.noise, 0))
    log_odds = _log_odds(model, first, second, stretch, sources, matches, telling, distinct)
    chance = np.where(telling, _chances(log_odds, sources, distinct, matches), np.nan)
    if encoder:
        likely = distinct & (chance > max(0.5, np.median(chance[distinct]) if distinct.any() else 0) - 1e-6)
        reference = second_opinion.reference_cosines(encoder, first.take(likely).texts, second.take(likely).texts)
        if reference[0] - reference[1] >= second_opinion.LEAST_GAP:
            least, most = second_opinion.DOUBTFUL
            asked = passed & ~((chance < least) | (chance > most))
            cosine[asked] = encoder.cosines(first.take(asked).texts, second.take(asked).texts)
            log_odds[:, asked] = second_opinion.with_cosines(log_odds[:, asked], cosine[asked], reference)
            chance = np.where(telling, _chances(log_odds, sources, distinct, matches), np.nan)
    return PairScores(chance, cosine, log_odds, stretch)


def _log_odds(
    model: AdequacyModel,
    first: Cells,
    second: Cells,
    stretch: Floats,
    sources: Sources,
    matches: Floats,
    telling: Mask,
    counted: Mask,
) -> Floats:
    """The surface is slow to read. A sample shows how noisy a source is, and so which other rows are worth it."""
    log_odds = model.log_odds(first, second, stretch)

    def look_closely(rows: Mask) -> None:
        if rows.any():
            log_odds[:, rows] += surface_log_odds(first.take(rows), second.take(rows), stretch[rows])

    sampled = np.zeros(len(counted), np.bool_)
    for rows in among(sources, counted).values():
        sampled[rows[:: len(rows) // SAMPLED_ROWS + 1]] = True
    look_closely(sampled)
    look_closely(
        telling
        & ~sampled
        & ((_chances(log_odds, sources, sampled, matches) < SURE) | (first.numbers != second.numbers))
    )
    return np.asarray(log_odds * min(model.calibration.sample / FULL_WEIGHT_PAIRS, 1) ** 0.5)


def _chances(log_odds: Floats, sources: Sources, counted: Mask, matches: Floats) -> Floats:
    found = np.empty(len(counted))
    for rows in sources.values():
        seen = rows[counted[rows]]
        # Indexing would lay the result out by columns, which makes every sum over the two kinds slow.
        shares = estimate_shares(log_odds.take(seen, axis=1), aligned_noise(matches[seen]))
        found[rows] = chances(log_odds.take(rows, axis=1), shares)
    return found
