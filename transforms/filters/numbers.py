from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from transforms.arrays.columns import sparse_texts
from transforms.filters.base import Fault, Filter, Scores, Values
from transforms.filters.cells import Cells
from transforms.text.numbers import number_conflict

# Boilerplate repeats throughout a corpus from the web.
_conflict = lru_cache(maxsize=4096)(number_conflict)


class NumbersFilter(Filter):
    """The cells have different numbers."""

    reason = "numbers"
    yields_to_people = True

    def score_pair(self, first: Cells, second: Cells) -> dict[str, Values]:
        # Only the few pairs whose digits differ are read closely.
        suspects = np.flatnonzero((first.numbers != second.numbers) & (first.numbers != 0) & (second.numbers != 0))
        pairs = zip(first.texts.gather(suspects), second.texts.gather(suspects), strict=True)
        found = (_conflict(ours, theirs, (first.code, second.code)) for ours, theirs in pairs)
        return {"conflict": sparse_texts(len(first.texts), suspects, found)}

    def decide_pair(self, scores: Scores) -> Iterator[Fault]:
        yield Fault(scores["conflict"].is_not_null(), scores["conflict"])
