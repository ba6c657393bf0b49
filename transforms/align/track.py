"""One language's side of a lecture or document."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from transforms.align.band import Indexes
from transforms.align.timing import Times
from transforms.text.words import Words, find_words


@dataclass(frozen=True)
class Track:
    """`sentences` has the columns of `schemas.row.SENTENCES`. Only `text` is needed."""

    language: str
    sentences: pl.DataFrame

    @cached_property
    def text(self) -> str:
        """What the spans of beads refer to: the sentences, joined by one space."""
        return " ".join(self.sentences["text"])

    @cached_property
    def offsets(self) -> Indexes:
        """Sentence `n` is `text[offsets[n] : offsets[n + 1] - 1]`."""
        return np.append(0, np.cumsum(self.sentences["text"].str.len_chars().to_numpy() + 1, dtype=np.int64))

    @cached_property
    def words(self) -> Words:
        return find_words(pl.concat([pl.Series([""]), self.sentences["text"]]))

    @cached_property
    def times(self) -> Times | None:
        if "start" not in self.sentences.columns:
            return None
        times = np.stack([np.append(0.0, self.sentences[edge].to_numpy()) for edge in ("start", "end")])
        return times if np.isfinite(times).all() else None
