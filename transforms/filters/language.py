"""Cells in another language of the same script. CLD2 looks first, and langid must agree before a cell is dropped."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import PositiveInt

from schemas.languages import LATIN, Language, get_language
from transforms.arrays.columns import sparse_texts
from transforms.filters.base import Fault, Filter, Scores, Values
from transforms.filters.cells import Cells
from transforms.text.identify import cld2_guess, cld2_knows, common_word_counts, listed_look_alikes, may_be
from transforms.text.langid import langid_scores

# A cell needs no identifier when this many of its words, and this share of them, are the language's commonest.
TELLING_WORDS, TELLING_SHARE = 2, 0.1
# Identifiers say nothing useful about less.
FEWEST_WORDS = 2
# How far langid's log-probability for the other language must lie above that for the expected one. A short
# sentence needs more: a few technical terms make Hindi look like Sanskrit.
LANGID_MARGIN, SHORT_MARGIN = 8.0, 90.0
# The identifiers lack many languages. So a cell also goes if it has none of its language's commonest words, and this
# many, and this share, of a look-alike's.
RIVAL_WORDS, RIVAL_SHARE = 3, 0.15


class LanguageFilter(Filter):
    """Two identifiers agree that a cell is in another language."""

    reason = "language"
    yields_to_people = True

    min_words: PositiveInt = 5
    """Shorter cells are judged by script alone: both identifiers are unreliable on them."""

    def score_cell(self, cells: Cells) -> dict[str, Values]:
        common = common_word_counts(cells.words, cells.language)
        plain = common >= np.maximum(TELLING_WORDS, TELLING_SHARE * cells.own_words)
        others = _by_common_words(cells, np.flatnonzero((common == 0) & (cells.own_words >= RIVAL_WORDS)))
        if cld2_knows(cells.language):
            others = _by_identifiers(cells, np.flatnonzero(~plain & (cells.own_words >= FEWEST_WORDS))).fill_null(
                others
            )
        # Lone Latin letters are maths, which identifiers take for Welsh.
        variables = cells.words.per_cell(cells.words.lengths == 1) if cells.language.script == LATIN else 0
        return {"other": others, "words": cells.own_words - variables}

    def decide_cell(self, scores: Scores) -> Iterator[Fault]:
        fails = scores["other"].is_not_null() & (scores["words"] >= self.min_words)
        yield Fault(fails, pl.format("identified as {}", scores["other"]))


def _by_identifiers(cells: Cells, doubtful: NDArray[np.intp]) -> pl.Series:
    language, texts = cells.language, cells.texts.gather(doubtful)
    if language.script != LATIN:
        texts = texts.str.replace_all("[A-Za-z]+", "")
    return sparse_texts(len(cells.texts), doubtful, (_other_language(text, language) for text in texts))


def _by_common_words(cells: Cells, doubtful: NDArray[np.intp]) -> pl.Series:
    others = pl.Series(values=[None] * len(cells.texts), dtype=pl.String)
    some = cells.take(doubtful)
    for rival in listed_look_alikes(cells.language):
        in_rival = common_word_counts(some.words, rival) >= np.maximum(RIVAL_WORDS, RIVAL_SHARE * some.own_words)
        others.scatter(doubtful[in_rival], rival.code)
    return others


def _other_language(text: str, language: Language) -> str | None:
    guess = cld2_guess(text)
    return None if guess is None or may_be(guess, language) else _second_opinion(text, language, guess)


@lru_cache(maxsize=4096)
def _second_opinion(text: str, language: Language, guess: str) -> str | None:
    scores = langid_scores(text)
    if language.identifier_code not in scores:
        return None
    # Looking a language up may load CLDR, and most go by their own codes.
    look_alikes = (
        code if code in scores else get_language(code).identifier_code or code for code in language.look_alikes
    )
    rival = max((*look_alikes, guess), key=lambda other: scores.get(other, -np.inf))
    margin = max(LANGID_MARGIN, SHORT_MARGIN / len(text.split()))
    return rival if scores.get(rival, -np.inf) > scores[language.identifier_code] + margin else None
