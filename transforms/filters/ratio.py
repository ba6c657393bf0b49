from collections.abc import Iterator
from typing import Annotated

import numpy as np
import polars as pl
from pydantic import Field

from transforms.filters.base import Fault, Filter, Scores, Values
from transforms.filters.cells import Cells

# Added to both lengths: "OK." and "ठीक है, चलिए।" are a fair pair.
RATIO_ALLOWANCE = 10


class RatioFilter(Filter):
    """One cell is much longer than the other."""

    reason = "ratio"
    yields_to_people = True

    max: Annotated[float, Field(gt=1)] = 2.2
    """Greatest ratio of two cells' letters, after a small allowance that spares short sentences."""

    def score_pair(self, first: Cells, second: Cells) -> dict[str, Values]:
        ratio = (first.words.letters + RATIO_ALLOWANCE) / (second.words.letters + RATIO_ALLOWANCE)
        return {"ratio": np.maximum(ratio, 1 / ratio).astype(np.float32)}

    def decide_pair(self, scores: Scores) -> Iterator[Fault]:
        yield Fault(scores["ratio"] > self.max, pl.format("length ratio {}", scores["ratio"].round(1)))
