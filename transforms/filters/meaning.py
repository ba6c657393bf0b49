"""Apply the adequacy filter to a part, with a sentence encoder's second opinion if the user asked for one."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from schemas.errors import UserError, needs_extra
from schemas.filters import Adequacy
from schemas.settings import Settings
from transforms.arrays.columns import sparse_texts
from transforms.filters.adequacy import AdequacyModel
from transforms.filters.base import Filter
from transforms.filters.cells import Cells
from transforms.filters.checks import passes
from transforms.filters.rules import from_settings

ENCODERS = {"labse": "sentence-transformers/LaBSE"}
# Scores between these are doubtful. Hardly a right pair lies below them, or a wrong one above.
DOUBTFUL = 0.15, 0.55


def judge_meaning(
    rows: pl.DataFrame, first: Cells, second: Cells, model: AdequacyModel | None, settings: Settings
) -> pl.DataFrame:
    return judge_pair(rows, first, second, model, settings.adequacy, from_settings(settings))


def judge_pair(
    rows: pl.DataFrame,
    first: Cells,
    second: Cells,
    model: AdequacyModel | None,
    adequacy: Adequacy,
    filters: Sequence[Filter],
) -> pl.DataFrame:
    """Return `PAIR.adequacy`, the score, and `PAIR.inadequate`, which explains a failure. Either may be null."""
    pair = f"{first.code}-{second.code}"
    scores = pl.repeat(None, len(rows), dtype=pl.Float32, eager=True)
    explanations = scores.cast(pl.String)
    if model and model.calibration.threshold is not None:
        threshold = model.calibration.threshold if adequacy.threshold is None else adequacy.threshold
        filled = (first.texts != "") & (second.texts != "")
        scores = pl.select(pl.when(filled).then(pl.Series(model.scores(first, second), nan_to_null=True))).to_series()
        failed = (scores < threshold).arg_true()
        found = [f"{pair}: score {score:.3f}, below {threshold:.3f}" for score in scores.gather(failed)]
        explanations = sparse_texts(len(rows), failed, found)
    if model and adequacy.model:
        usable = rows.select(passes((first.code, second.code), filters) & ~pl.col("given")).to_series()
        # Where the lexicon abstains, every row is doubtful.
        doubtful = (usable & scores.is_between(*DOUBTFUL).fill_null(True)).arg_true()
        cosines = _cosines(
            adequacy.model, first.texts.gather(doubtful).to_list(), second.texts.gather(doubtful).to_list()
        )
        least = adequacy.model_threshold
        opinions = [f"{pair}: {adequacy.model} gives {c:.2f}, below {least}" if c < least else None for c in cosines]
        explanations = explanations.scatter(doubtful, pl.Series(opinions, dtype=pl.String))
    return pl.DataFrame({f"{pair}.adequacy": scores, f"{pair}.inadequate": explanations})


def _cosines(name: str, ours: list[str], theirs: list[str]) -> list[float]:
    if not ours:
        return []
    vectors = _encoder(name).encode(ours + theirs, normalize_embeddings=True, show_progress_bar=False)
    # Rounded, because the last digits depend on the processor.
    return [round(float(cosine), 2) for cosine in np.sum(vectors[: len(ours)] * vectors[len(ours) :], axis=1)]


@cache
def _encoder(name: str) -> Any:
    with needs_extra("labse"):
        from sentence_transformers import SentenceTransformer
        from transformers.utils import logging

    logging.disable_progress_bar()
    try:
        return SentenceTransformer(ENCODERS.get(name.lower(), name))
    except OSError as error:
        raise UserError(f"adequacy.model: cannot load {name}: {str(error).splitlines()[0]}") from None
