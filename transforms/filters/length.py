"""Cells that are empty, too short, too long, or out of proportion to each other."""

import numpy as np
import polars as pl

from transforms.filters.base import Cells, Rule, Scores
from transforms.text.characters import NUMBER

# Added to both lengths: "OK." and "ठीक है, चलिए।" are a fair pair.
RATIO_ALLOWANCE = 10


def measure(cells: Cells) -> dict[str, Scores]:
    words = cells.words
    letters_in_words = words.lengths * (words.scripts != NUMBER)
    return {
        "words": words.counts.astype(np.int32),
        "longest": words.per_cell(letters_in_words, np.maximum, np.uint8),
    }


def measure_pair(first: Cells, second: Cells) -> dict[str, Scores]:
    ratio = (first.words.letters + RATIO_ALLOWANCE) / (second.words.letters + RATIO_ALLOWANCE)
    return {"ratio": np.maximum(ratio, 1 / ratio).astype(np.float32)}


RULES = (
    Rule("empty", lambda score, _: score("longest") == 0, lambda _: pl.lit("no words")),
    Rule(
        "length",
        lambda score, settings: ~score("words").is_between(settings.length.min_words, settings.length.max_words),
        lambda score: pl.format("{} words", score("words")),
    ),
    Rule(
        "length",
        lambda score, settings: score("longest") > settings.length.max_letters,
        lambda score: pl.format("a word of {} letters", score("longest")),
    ),
    Rule(
        "ratio",
        lambda score, settings: score("ratio") > settings.ratio.max,
        lambda score: pl.format("length ratio {}", score("ratio").round(1)),
        on_pair=True,
    ),
)
