"""Pairs whose numbers differ."""

import numpy as np
import polars as pl

from transforms.filters.base import Cells, Rule, Scores
from transforms.numbers import number_conflict


def measure_pair(first: Cells, second: Cells) -> dict[str, Scores]:
    # Only the few pairs whose digits differ are read closely.
    suspects = np.flatnonzero((first.numbers != second.numbers) & (first.numbers != 0) & (second.numbers != 0))
    found = list(map(number_conflict, first.texts.gather(suspects), second.texts.gather(suspects)))
    conflicts = pl.repeat(None, len(first.texts), dtype=pl.String, eager=True)
    return {"numbers": conflicts.scatter(suspects, pl.Series(found, dtype=pl.String))}


RULES = (Rule("numbers", lambda score, _: score("numbers").is_not_null(), lambda score: score("numbers"), True),)
