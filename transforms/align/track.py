"""One language's side of a lecture or document."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from transforms.align.band import Indexes
from transforms.align.contexts import find_contexts
from transforms.align.marks import STOP, Marks, find_marks
from transforms.align.spelling import Grams, find_grams
from transforms.align.timing import Times
from transforms.arrays.hashing import Hashes
from transforms.lexicon.passages import FOLDS, Passages
from transforms.text.words import Words, find_words

# Comparing two sentences takes the product of their lengths, so the words past these are not looked at.
MOST_WORDS = 300
_EMPTY = pl.Series([""])


@dataclass(frozen=True)
class Track:
    """`sentences` has the columns of `schemas.row.SENTENCES`. Only `text` is needed.

    The aligner cuts a track between its rows, which it calls units. They are sentences, or words in `by_word`.
    """

    language: str
    sentences: pl.DataFrame

    def __len__(self) -> int:
        return self.sentences.height

    @cached_property
    def text(self) -> str:
        """What the spans of beads refer to: the sentences, joined by one space."""
        return " ".join(self.texts)

    @cached_property
    def texts(self) -> list[str]:
        return self.sentences["text"].to_list()

    @cached_property
    def offsets(self) -> Indexes:
        """Sentence `n` is `text[offsets[n] : offsets[n + 1] - 1]`."""
        return np.append(0, np.cumsum(np.fromiter(map(len, self.texts), np.int64, len(self)) + 1))

    def span(self, start: int, stop: int) -> str:
        return self.text[self.offsets[start] : self.offsets[stop] - 1]

    @cached_property
    def words(self) -> Words:
        """With an empty sentence first, so that a unit has the number of the boundary after it."""
        return find_words(_EMPTY.clone().append(self.sentences["text"]))

    @cached_property
    def letters(self) -> Indexes:
        """How many come before each boundary."""
        return np.cumsum(self.words.letters, dtype=np.int64)

    @cached_property
    def passages(self) -> Passages:
        return self._passages(np.minimum(self.words.counts[1:], MOST_WORDS))

    def passages_in(self, spans: Indexes) -> Passages:
        """The units outside these spans are left empty, which saves looking up their words."""
        opened = np.bincount(spans[:, 0], minlength=len(self) + 1) - np.bincount(spans[:, 1], minlength=len(self) + 1)
        return self._passages(np.minimum(self.words.counts[1:], MOST_WORDS) * (opened.cumsum()[:-1] > 0))

    def _passages(self, sizes: Indexes) -> Passages:
        """So many of the first words of each unit."""
        words, offsets = self.words, np.concatenate([[0], sizes.cumsum()])
        taken = np.arange(offsets[-1]) + (words.offsets[1:-1] - offsets[:-1]).repeat(sizes)
        widths, folds = words.lengths[taken].astype(np.int64) + 1, (self.sentence_numbers % FOLDS).repeat(sizes)
        return Passages(offsets, words.stems[taken], words.sounds[taken], widths, folds)

    @cached_property
    def times(self) -> Times | None:
        if "start" not in self.sentences.columns or self.sentences["start"].has_nulls():
            return None
        times = np.zeros((2, len(self) + 1))
        times[0, 1:], times[1, 1:] = self.sentences["start"].to_numpy(), self.sentences["end"].to_numpy()
        return times if np.isfinite(times).all() else None

    @cached_property
    def marks(self) -> Marks:
        paragraphs = self.sentences.get_column("paragraph", default=None)
        known = paragraphs is not None and not paragraphs.has_nulls()
        return find_marks(self.text, self.offsets, paragraphs.to_numpy() if known else None)

    @cached_property
    def grams(self) -> Grams:
        return find_grams(self.sentences["text"])

    @cached_property
    def stops(self) -> int:
        return int(np.count_nonzero(self.marks.endings[1:] >= STOP))

    @property
    def punctuated(self) -> bool:
        return self.stops > len(self) / 2

    @cached_property
    def sentence_numbers(self) -> Indexes:
        """For each unit, the reader's sentence that it belongs to."""
        numbers = self.sentences.get_column("sentence", default=None)
        return np.arange(len(self)) if numbers is None else numbers.to_numpy()

    @cached_property
    def contexts(self) -> Hashes:
        """Of a track that is cut by word."""
        return find_contexts(self.sentences["text"])

    @cached_property
    def by_word(self) -> "Track":
        """The same text with a unit for each word. A mark that stands alone stays with the word before it."""
        pieces = [sentence.split(" ") for sentence in self.texts]
        numbers = np.repeat(np.arange(len(self)), [len(piece) for piece in pieces])
        words = pl.Series([word for piece in pieces for word in piece])
        opens = (find_words(words).counts > 0) | (np.diff(numbers, prepend=-1) > 0)
        starts = np.append(0, np.cumsum(words.str.len_chars().to_numpy() + 1, dtype=np.int64))[np.append(opens, True)]
        stops, starts = starts[1:] - 1, starts[:-1]
        texts = [self.text[start:stop] for start, stop in zip(starts.tolist(), stops.tolist(), strict=True)]
        units = pl.DataFrame({"text": texts, "sentence": numbers[opens]})
        if self.times is None:
            return Track(self.language, units)
        # Within a sentence, time passes evenly over the characters.
        edges = np.stack([self.offsets[:-1], self.offsets[1:] - 1], axis=1).ravel(), self.times[:, 1:].T.ravel()
        return Track(self.language, units.with_columns(start=np.interp(starts, *edges), end=np.interp(stops, *edges)))
