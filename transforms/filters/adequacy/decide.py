"""Set a threshold for each source of a part, and say why a pair falls short of it."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from schemas import columns
from schemas.cleaning import MOSTLY_WRONG, SourceFit
from schemas.filters import Adequacy
from transforms.filters.adequacy.chance import choose_threshold
from transforms.filters.adequacy.sources import among, group_sources, source_names
from transforms.filters.checks import Check, approved

# The columns of a pair that `Measure` adds. A row is `usable` if it passed the other filters.
CHANCE, COSINE, USABLE, TRIMMED = "adequacy", "cosine", "usable", "trimmed"
# Where the encoder decides alone. It suits LaBSE.
LEAST_COSINE = 0.6
# Rows too short to score share the fate of a source that is mostly wrong, if this share of it could be scored.
FEWEST_SCORED = 0.25


def thresholds(rows: pl.DataFrame, pair: tuple[str, str], settings: Adequacy) -> tuple[pl.DataFrame, list[SourceFit]]:
    """The columns that `adequacy_checks` reads, and what was found of each source."""
    chance = rows[columns.measure(pair, CHANCE)].to_numpy().astype(np.float64)
    usable = rows[columns.measure(pair, USABLE)].fill_null(False).to_numpy()
    least, noise = np.zeros((2, len(rows)), np.float32)
    fits = []
    sources = group_sources(source_names(rows))
    for name, scored in among(sources, usable & ~np.isnan(chance)).items():
        threshold = settings.threshold
        if threshold is None:
            threshold = choose_threshold(chance[scored], settings.strictness, encoder=bool(settings.model))
        share = round(1 - float(chance[scored].mean()), 4)
        fits.append(SourceFit(source=name, rows=len(scored), estimated_noise=share, threshold=threshold))
        least[sources[name]] = threshold
        if len(scored) >= FEWEST_SCORED * np.count_nonzero(usable[sources[name]]) and threshold:
            noise[sources[name]] = share
    return pl.DataFrame({columns.measure(pair, "threshold"): least, columns.measure(pair, "noise"): noise}), fits


def pooled(fits: Sequence[SourceFit]) -> SourceFit:
    """Means over the rows of several fits, under the first one's name."""
    rows = [fit.rows for fit in fits]
    noise, threshold = np.average([(fit.estimated_noise, fit.threshold) for fit in fits], axis=0, weights=rows)
    return SourceFit(
        source=fits[0].source, rows=sum(rows), estimated_noise=round(noise, 4), threshold=round(threshold, 3)
    )


def trimmed_rows(rows: pl.DataFrame, pair: tuple[str, str]) -> int:
    return int(rows[columns.measure(pair, TRIMMED)].sum())


def adequacy_checks(pair: tuple[str, str], members: tuple[str, ...], settings: Adequacy) -> list[Check]:
    chance, cosine, least, noise = (
        pl.col(columns.measure(pair, name)) for name in (CHANCE, COSINE, "threshold", "noise")
    )
    by_encoder = cosine.is_not_null() & (chance.is_null() | (settings.model_threshold is not None))
    least_cosine = LEAST_COSINE if settings.model_threshold is None else settings.model_threshold
    hopeless = (noise > MOSTLY_WRONG) & (chance.is_null() | (chance == 0))
    faults = [
        (
            by_encoder & (cosine < least_cosine),
            pl.format("{} gives {}, below {}", pl.lit(settings.model), _figure(cosine, 2), pl.lit(least_cosine)),
        ),
        (~by_encoder & hopeless, pl.format("{}% of its source looks wrong", _figure(100 * noise, 0))),
        (~by_encoder & (chance < least), pl.format("score {}, below {}", _figure(chance, 3), _figure(least, 3))),
    ]
    # A person's verdict outranks a learnt filter.
    open_to_doubt = ~pl.col("given") & ~approved(pair, members)
    label = pl.lit(f"{'-'.join(pair)}: ")
    return [Check(pl.lit("adequacy"), open_to_doubt & fails, label + detail) for fails, detail in faults]


def _figure(value: pl.Expr, decimals: int) -> pl.Expr:
    return value.cast(pl.Decimal(6, decimals)).cast(pl.String)
