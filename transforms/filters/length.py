from collections.abc import Iterator
from typing import Annotated

import numpy as np
import polars as pl
from pydantic import Field, PositiveInt

from transforms.filters.base import Fault, Filter, Scores, Values
from transforms.filters.cells import Cells


class LengthFilter(Filter):
    """A cell's length is off."""

    reason = "length"

    min_words: PositiveInt = 1
    """Fewest words in a cell. One-word answers are real speech."""
    max_words: PositiveInt = 150
    """Most words in a cell; longer ones are run-on paragraphs."""
    max_letters: Annotated[int, Field(gt=0, lt=255)] = 50
    """Most characters in a word; longer ones are lost spaces or a stuck key."""

    def score_cell(self, cells: Cells) -> dict[str, Values]:
        return {"words": cells.words.counts.astype(np.int32), "longest": cells.longest_word}

    def decide_cell(self, scores: Scores) -> Iterator[Fault]:
        words, longest = scores["words"], scores["longest"]
        yield Fault(~words.is_between(self.min_words, self.max_words), pl.format("{} words", words))
        yield Fault(longest > self.max_letters, pl.format("a word of {} letters", longest))
