"""Pairs whose numbers differ."""

import numpy as np

from transforms.arrays.columns import sparse_texts
from transforms.filters.base import Cells, Rule, Scores
from transforms.text.numbers import number_conflict


def measure_pair(first: Cells, second: Cells) -> dict[str, Scores]:
    # Only the few pairs whose digits differ are read closely.
    suspects = np.flatnonzero((first.numbers != second.numbers) & (first.numbers != 0) & (second.numbers != 0))
    found = map(number_conflict, first.texts.gather(suspects), second.texts.gather(suspects))
    return {"numbers": sparse_texts(len(first.texts), suspects, found)}


RULES = (Rule("numbers", lambda score, _: score("numbers").is_not_null(), lambda score: score("numbers"), True),)
