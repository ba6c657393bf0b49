"""Apply the adequacy filter to a part."""

import polars as pl

from schemas.settings import Settings
from transforms.filters.adequacy import AdequacyModel
from transforms.filters.base import Cells


def judge_meaning(
    rows: pl.DataFrame, first: Cells, second: Cells, model: AdequacyModel | None, settings: Settings
) -> pl.DataFrame:
    """Return `PAIR.adequacy`, the score, and `PAIR.inadequate`, which explains a failure. Either may be null."""
    pair = f"{first.code}-{second.code}"
    scores = pl.repeat(None, len(rows), dtype=pl.Float32, eager=True)
    explanations = scores.cast(pl.String)
    if model and model.calibration.threshold is not None:
        threshold = model.calibration.threshold if settings.adequacy.threshold is None else settings.adequacy.threshold
        filled = (first.texts != "") & (second.texts != "")
        scores = pl.select(pl.when(filled).then(pl.Series(model.scores(first, second), nan_to_null=True))).to_series()
        failed = (scores < threshold).arg_true()
        found = [f"{pair}: score {score:.3f}, below {threshold:.3f}" for score in scores.gather(failed)]
        explanations = explanations.scatter(failed, pl.Series(found, dtype=pl.String))
    return pl.DataFrame({f"{pair}.adequacy": scores, f"{pair}.inadequate": explanations})
