"""Cells in another language of the same script. CLD2 looks first, and langid must agree before a cell is dropped."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

import numpy as np
import polars as pl
import pycld2
from numpy.typing import NDArray
from pydantic import PositiveInt

from schemas.languages import LANGUAGES, LATIN
from transforms.arrays.columns import sparse_texts
from transforms.filters.base import Fault, Filter, Scores, Values
from transforms.filters.cells import Cells
from transforms.text.words import find_words

# A cell needs no identifier when this many of its words, and this share of them, are the language's commonest.
TELLING_WORDS, TELLING_SHARE = 2, 0.1
# Identifiers say nothing useful about less.
FEWEST_WORDS = 2
# How far langid's log-probability for the other language must lie above that for the expected one. A short
# sentence needs more: a few technical terms make Hindi look like Sanskrit.
LANGID_MARGIN, SHORT_MARGIN = 8.0, 90.0
_SLOTS = 1 << 16


class LanguageFilter(Filter):
    """Two identifiers agree that a cell is in another language."""

    reason = "language"
    yields_to_people = True

    min_words: PositiveInt = 5
    """Shorter cells are judged by script alone: both identifiers are unreliable on them."""

    def score_cell(self, cells: Cells) -> dict[str, Values]:
        hashes = cells.words.hashes
        common = cells.words.per_cell(_common_words(cells.code)[hashes.astype(np.uint16)] == hashes)
        plain = common >= np.maximum(TELLING_WORDS, TELLING_SHARE * cells.own_words)
        doubtful = np.flatnonzero(~plain & (cells.own_words >= FEWEST_WORDS) & bool(cells.language.identifier_code))
        texts = cells.texts.gather(doubtful)
        if cells.language.script != LATIN:
            texts = texts.str.replace_all("[A-Za-z]+", "")
        others = sparse_texts(len(cells.texts), doubtful, (_other_language(text, cells.code) for text in texts))
        # Lone Latin letters are maths, which identifiers take for Welsh.
        variables = cells.words.per_cell(cells.words.lengths == 1) if cells.language.script == LATIN else 0
        return {"other": others, "words": cells.own_words - variables}

    def decide_cell(self, scores: Scores) -> Iterator[Fault]:
        fails = scores["other"].is_not_null() & (scores["words"] >= self.min_words)
        yield Fault(fails, pl.format("identified as {}", scores["other"]))


@cache
def _common_words(code: str) -> NDArray[np.uint32]:
    hashes = find_words(pl.Series([LANGUAGES[code].common_words])).hashes
    table = np.zeros(_SLOTS, np.uint32)
    table[hashes.astype(np.uint16)] = hashes
    return table


def _other_language(text: str, code: str) -> str | None:
    guess: str = pycld2.detect(text, isPlainText=True)[2][0][1]
    if guess in ("un", LANGUAGES[code].identifier_code):
        return None
    return _second_opinion(text, code, guess)


@lru_cache(maxsize=4096)
def _second_opinion(text: str, code: str, guess: str) -> str | None:
    scores = dict(_langid().rank(text))
    rival = max((*LANGUAGES[code].look_alikes, guess), key=lambda other: scores.get(other, -np.inf))
    margin = max(LANGID_MARGIN, SHORT_MARGIN / len(text.split()))
    return rival if scores.get(rival, -np.inf) > scores[LANGUAGES[code].identifier_code] + margin else None


@cache
def _langid() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
