from collections.abc import Iterator

import polars as pl
from pydantic import NonNegativeInt

from transforms.filters.base import Fault, Filter, Scores, Values
from transforms.filters.cells import Cells


class GlyphsFilter(Filter):
    """A cell has broken letters, or a gap where a PDF had an equation."""

    reason = "glyphs"

    max_faults: NonNegativeInt = 0
    """Most broken characters and misplaced vowel signs in a cell."""

    def score_cell(self, cells: Cells) -> dict[str, Values]:
        return {"faults": cells.words.faults}

    def decide_cell(self, scores: Scores) -> Iterator[Fault]:
        yield Fault(scores["faults"] > self.max_faults, pl.format("{} broken or misplaced", scores["faults"]))
