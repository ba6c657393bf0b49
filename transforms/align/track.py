"""One language's side of a lecture or document."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from transforms.align.band import Indexes
from transforms.align.contexts import find_contexts
from transforms.align.marks import STOP, Marks, find_marks
from transforms.align.timing import Times
from transforms.arrays.hashing import Hashes
from transforms.lexicon.passages import FOLDS, Passages
from transforms.text.words import Words, find_words

# Comparing two sentences takes the product of their lengths, so the words past these are not looked at.
MOST_WORDS = 300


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
        return find_words(pl.concat([pl.Series([""]), self.sentences["text"]]))

    @cached_property
    def letters(self) -> Indexes:
        """How many come before each boundary."""
        return np.cumsum(self.words.letters, dtype=np.int64)

    @cached_property
    def passages(self) -> Passages:
        words, counts = self.words, self.words.counts[1:]
        folds = np.repeat(self.sentence_numbers % FOLDS, counts)
        whole = Passages(words.offsets[1:], words.stems, words.sounds, words.lengths.astype(np.int64) + 1, folds)
        return whole.heads(MOST_WORDS) if counts.max(initial=0) > MOST_WORDS else whole

    @cached_property
    def times(self) -> Times | None:
        if "start" not in self.sentences.columns or self.sentences["start"].has_nulls():
            return None
        times = np.stack([np.append(0.0, self.sentences[edge].to_numpy()) for edge in ("start", "end")])
        return times if np.isfinite(times).all() else None

    @cached_property
    def marks(self) -> Marks:
        paragraphs = self.sentences.get_column("paragraph", default=None)
        known = paragraphs is not None and not paragraphs.has_nulls()
        return find_marks(self.text, self.offsets, paragraphs.to_numpy() if known else None)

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
