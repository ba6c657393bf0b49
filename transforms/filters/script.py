"""Cells in the wrong script, or with the broken characters that PDF fonts and wrong encodings leave."""

import numpy as np
import polars as pl

from schemas.languages import LATIN
from transforms.filters.base import Cells, Rule, Scores
from transforms.text.characters import LATIN_ID, OTHER_SCRIPT

# English terms belong in a Hindi lecture. Bengali words do not, so each counts for much more.
FOREIGN_WEIGHT = 12


def measure(cells: Cells) -> dict[str, Scores]:
    words, own = cells.words, cells.own_words
    foreign = words.per_cell(words.scripts >= OTHER_SCRIPT) - own
    terms = np.zeros_like(own)
    if cells.language.script != LATIN:
        latin = words.scripts == LATIN_ID
        foreign -= words.per_cell(latin)
        # Single letters are maths.
        terms = words.per_cell(latin & (words.lengths > 1))
    share = own / np.maximum(own + terms + FOREIGN_WEIGHT * foreign, 1)
    return {"script": share.astype(np.float32), "faults": words.faults}


RULES = (
    Rule(
        "script",
        lambda score, settings: score("script") < settings.script.min_share,
        lambda score: pl.format("share of its own script {}", score("script").round(2)),
    ),
    Rule(
        "glyphs",
        lambda score, settings: score("faults") > settings.glyphs.max_faults,
        lambda score: pl.format("{} broken or misplaced", score("faults")),
    ),
)
