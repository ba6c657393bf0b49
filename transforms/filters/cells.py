"""A column of text, with what the filters find out about it. Each finding is made once, whoever asks."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from schemas.languages import Language, get_language
from transforms.text.characters import NUMBER
from transforms.text.words import Words, find_words


@dataclass(frozen=True)
class Cells:
    """One language's column of a part."""

    code: str
    texts: pl.Series

    @property
    def language(self) -> Language:
        return get_language(self.code)

    def take(self, rows: NDArray[Any]) -> "Cells":
        """The cells at these places, or where this mask is true."""
        if rows.dtype == np.bool_ and rows.all():
            return self
        places = np.flatnonzero(rows) if rows.dtype == np.bool_ else rows
        taken = Cells(self.code, self.texts.gather(places))
        if "words" in vars(self):
            vars(taken)["words"] = _words_at(self.words, places)
        return taken

    @cached_property
    def words(self) -> Words:
        return find_words(self.texts)

    @cached_property
    def own_words(self) -> NDArray[np.int32]:
        """How many words of each cell are in the language's script."""
        return self.words.per_cell(self.words.in_script(self.language.script))

    @cached_property
    def numbers(self) -> NDArray[np.uint32]:
        """A hash of each cell's runs of digits, in any order; zero if it has none."""
        return self.words.per_cell(self.words.hashes * (self.words.scripts == NUMBER), dtype=np.uint32)

    @cached_property
    def longest_word(self) -> NDArray[np.uint8]:
        """The letters in each cell's longest word. Numbers are not words."""
        return self.words.per_cell(self.words.lengths * (self.words.scripts != NUMBER), np.maximum, np.uint8)


def _words_at(words: Words, cells: NDArray[np.integer]) -> Words:
    """Copying these cells' words is several times faster than finding them again."""
    counts = words.counts[cells]
    offsets = np.concatenate([[0], np.cumsum(counts)])
    places = np.repeat(words.offsets[cells] - offsets[:-1], counts) + np.arange(offsets[-1])
    of_cells = {name: getattr(words, name)[cells] for name in ("keys", "letters", "faults")}
    of_words = {name: getattr(words, name).take(places) for name in ("hashes", "stems", "sounds", "scripts", "lengths")}
    return Words(offsets=offsets, **of_cells, **of_words)
