"""Translations and transcripts that got stuck on a phrase."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from schemas.settings import Settings
from transforms.arrays.compiled import compiled
from transforms.filters.base import Cells, Rule, Scores

LONGEST_PHRASE = 16


def measure(cells: Cells) -> dict[str, Scores]:
    surplus = np.zeros(len(cells.texts), np.int32)
    _repeated_words(cells.words.offsets, cells.words.hashes, surplus)
    return {"repeated": surplus}


@compiled
def _repeated_words(offsets: Any, words: Any, surplus: Any) -> None:
    """The most words that a phrase adds by being said three times or more in a row."""
    for cell in range(len(surplus)):
        start, end = offsets[cell], offsets[cell + 1]
        for period in range(1, min(LONGEST_PHRASE, (end - start) // 3) + 1):
            # Such a run matches over two periods, so it cannot hide between these probes.
            probe = start + period
            while probe < end:
                if words[probe] == words[probe - period]:
                    first = probe
                    while first > start + period and words[first - 1] == words[first - 1 - period]:
                        first -= 1
                    while probe < end and words[probe] == words[probe - period]:
                        probe += 1
                    if probe - first >= 2 * period:
                        surplus[cell] = max(surplus[cell], probe - first)
                probe += 2 * period


def _one_side_loops(score: Callable[..., pl.Expr], settings: Settings) -> pl.Expr:
    # A speaker who says "plus one plus one plus one" does so in both languages.
    sides = score("repeated", 0), score("repeated", 1)
    return (pl.max_horizontal(sides) > settings.loop.max_words) & (
        pl.max_horizontal(sides) > 3 * pl.min_horizontal(sides)
    )


RULES = (
    Rule(
        "loop",
        lambda score, settings: score("repeated") > settings.loop.max_words_alone,
        lambda score: pl.format("{} repeated words", score("repeated")),
    ),
    Rule(
        "loop",
        _one_side_loops,
        lambda score: pl.format("{} repeated words against {}", score("repeated", 0), score("repeated", 1)),
        on_pair=True,
    ),
)
