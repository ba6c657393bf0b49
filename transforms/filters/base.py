"""What a filter is."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from schemas.languages import LANGUAGES, Language
from schemas.settings import Settings
from transforms.text.characters import NUMBER, SCRIPT_IDS
from transforms.text.words import Words, find_words

Scores = NDArray[Any] | pl.Series


@dataclass(frozen=True)
class Cells:
    """One language's column of a part."""

    code: str
    texts: pl.Series

    @property
    def language(self) -> Language:
        return LANGUAGES[self.code]

    def take(self, rows: NDArray[Any]) -> "Cells":
        """The cells at these places, or where this mask is true."""
        if rows.dtype != np.bool_:
            return Cells(self.code, self.texts.gather(rows))
        return self if rows.all() else Cells(self.code, self.texts.filter(rows))

    @cached_property
    def words(self) -> Words:
        return find_words(self.texts)

    @cached_property
    def own_words(self) -> NDArray[np.int32]:
        """How many words of each cell are in the language's script."""
        return self.words.per_cell(self.words.scripts == SCRIPT_IDS[self.language.script])

    @cached_property
    def numbers(self) -> NDArray[np.uint32]:
        """A hash of each cell's runs of digits, in any order; zero if it has none."""
        return self.words.per_cell(self.words.hashes * (self.words.scripts == NUMBER), dtype=np.uint32)


@dataclass(frozen=True)
class Rule:
    """A decision on the scores of a cell or a pair."""

    reason: str
    # `score(name)` is the cell's or the pair's score, and `score(name, 0)` that of a pair's first cell.
    fails: Callable[[Callable[..., pl.Expr], Settings], pl.Expr]
    detail: Callable[[Callable[..., pl.Expr]], pl.Expr]
    on_pair: bool = False
