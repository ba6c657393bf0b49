"""Many lectures' tracks in one language, end to end, so that their rows can be made in one go."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl

from schemas.languages import get_language
from transforms.align.band import Indexes
from transforms.align.track import Track
from transforms.text.segment import join_text


@dataclass(frozen=True)
class TrackChain:
    """Characters are counted as if the tracks' texts were joined by one space."""

    tracks: list[Track]

    @cached_property
    def sentences(self) -> pl.DataFrame:
        return pl.concat([track.sentences for track in self.tracks], rechunk=True)

    @cached_property
    def first_sentences(self) -> Indexes:
        return np.cumsum([0, *map(len, self.tracks)])

    @cached_property
    def starts(self) -> Indexes:
        """The character at which each track starts, and at which one more would."""
        return np.cumsum([0, *(track.offsets[-1] for track in self.tracks)])

    @cached_property
    def offsets(self) -> Indexes:
        """The same for each sentence."""
        within = np.concatenate([track.offsets[:-1] for track in self.tracks])
        return np.append(within + np.repeat(self.starts[:-1], np.diff(self.first_sentences)), self.starts[-1])

    def lectures_at(self, characters: Indexes) -> Indexes:
        return np.searchsorted(self.starts, characters, "right") - 1

    def sentences_at(self, characters: Indexes) -> Indexes:
        return np.searchsorted(self.offsets, characters, "right") - 1

    def texts(self, starts: Indexes, stops: Indexes) -> pl.Series:
        """Most spans are one whole sentence, which need not be copied."""
        sentences, empty = self.sentences_at(starts), starts == stops
        whole = (starts == self.offsets[sentences]) & (stops == self.offsets[sentences + 1] - 1)
        others = np.flatnonzero(~whole & ~empty)
        lectures = self.lectures_at(starts[others])
        spans = np.stack([starts[others], stops[others]], axis=1) - self.starts[lectures, None]
        tracks = (self.tracks[lecture] for lecture in lectures.tolist())
        texts = [_text(track, *span) for track, span in zip(tracks, spans.tolist(), strict=True)]
        sentences[others], sentences[empty] = np.arange(len(others)) + len(self.sentences), -1
        return self.sentences["text"].clone().append(pl.Series([*texts, ""])).gather(sentences)


def _text(track: Track, start: int, stop: int) -> str:
    if get_language(track.language).spaced:
        return track.text[start:stop]
    inner = track.offsets[np.searchsorted(track.offsets, start, "right") : np.searchsorted(track.offsets, stop)]
    return join_text((track.text[a:b].strip() for a, b in pairwise([start, *inner.tolist(), stop])), track.language)
