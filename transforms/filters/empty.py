from collections.abc import Iterator

import polars as pl

from transforms.filters.base import Fault, Filter, Scores, Values
from transforms.filters.cells import Cells


class EmptyFilter(Filter):
    """A cell has no words."""

    reason = "empty"

    def score_cell(self, cells: Cells) -> dict[str, Values]:
        return {"wordless": cells.longest_word == 0}

    def decide_cell(self, scores: Scores) -> Iterator[Fault]:
        yield Fault(scores["wordless"], pl.lit("no words"))
