from collections.abc import Iterator

import numpy as np
import polars as pl

from schemas.languages import LATIN
from schemas.options import Share
from transforms.filters.base import Fault, Filter, Scores, Values
from transforms.filters.cells import Cells
from transforms.text.characters import LATIN_ID, OTHER_SCRIPT

# English terms belong in a Hindi lecture. Bengali words do not, so each counts for much more.
FOREIGN_WEIGHT = 12


class ScriptFilter(Filter):
    """A cell is in the wrong script."""

    reason = "script"
    yields_to_people = True

    min_share: Share = 0.2
    """Least share of words in the language's own script. It is low because lectures mix in English terms."""

    def score_cell(self, cells: Cells) -> dict[str, Values]:
        words, own = cells.words, cells.own_words
        foreign = words.per_cell(words.scripts >= OTHER_SCRIPT) - own
        terms = np.zeros_like(own)
        if cells.language.script != LATIN:
            latin = words.scripts == LATIN_ID
            foreign -= words.per_cell(latin)
            # Single letters are maths.
            terms = words.per_cell(latin & (words.lengths > 1))
        share = own / np.maximum(own + terms + FOREIGN_WEIGHT * foreign, 1)
        return {"share": share.astype(np.float32)}

    def decide_cell(self, scores: Scores) -> Iterator[Fault]:
        share = scores["share"]
        yield Fault(share < self.min_share, pl.format("share of its own script {}", share.round(2)))
