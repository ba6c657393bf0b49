"""What punctuation, capitals and paragraphs say about a track's boundaries. Boundary `n` comes after `n` units."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from schemas.languages import ALL_SENTENCE_MARKS
from transforms.align.band import Indexes

# How a unit ends.
NO_MARK, COMMA, SEMICOLON, COLON, STOP, QUESTION, EXCLAMATION = range(7)
ENDINGS = 7
# Other characters: those that may stand around a sentence, and small letters.
_QUOTE, _WRAPPER, _SMALL = range(ENDINGS, ENDINGS + 3)
# Whether a paragraph ends there.
UNKNOWN_PARAGRAPH, SAME_PARAGRAPH, NEW_PARAGRAPH = range(3)

_MARKS = {
    STOP: ALL_SENTENCE_MARKS + "…",
    QUESTION: "?؟？",
    EXCLAMATION: "!！",
    COLON: ":：",
    SEMICOLON: ";؛；",
    COMMA: ",،、，",
    _QUOTE: '"«»“”„「」',
    _WRAPPER: " ()[]（）'‘’<>-–—",
}
ALL_MARKS = "".join(_MARKS.values())
_KINDS = np.zeros(max(map(ord, ALL_MARKS)) + 2, np.uint8)
# The alphabets that have capitals lie below this.
_KINDS[[point for point in range(0x590) if chr(point).islower()]] = _SMALL
for _kind, _characters in _MARKS.items():
    _KINDS[list(map(ord, _characters))] = _kind


class Marks(NamedTuple):
    """A value for each boundary."""

    endings: Indexes
    paragraphs: Indexes
    # Whether the next unit starts with a small letter.
    runs_on: NDArray[np.bool_]
    # How many come before.
    commas: Indexes
    quotes: Indexes


def find_marks(text: str, offsets: Indexes, paragraphs: NDArray[np.int32] | None) -> Marks:
    """`text` is the units joined by spaces, and `offsets` says where each starts."""
    kinds = _KINDS.take(np.frombuffer(text.encode("utf-32-le"), np.uint32), mode="clip")
    bare = (kinds != _QUOTE) & (kinds != _WRAPPER)
    edges, bare_kinds = np.searchsorted(np.flatnonzero(bare), offsets), np.append(kinds[bare], NO_MARK)
    last, filled = bare_kinds[edges[1:] - 1], np.diff(edges) > 0
    endings = np.append(STOP, np.where(filled & (last < ENDINGS), last, NO_MARK)).astype(np.int64)
    runs_on = bare_kinds[edges] == _SMALL
    # Where most sentences start so, it says nothing.
    runs_on &= runs_on.mean() < 0.5
    breaks = np.full(len(offsets), UNKNOWN_PARAGRAPH)
    if paragraphs is not None and (new := np.diff(paragraphs) != 0).any():
        breaks[1:-1] = np.where(new, NEW_PARAGRAPH, SAME_PARAGRAPH)
        breaks[[0, -1]] = NEW_PARAGRAPH
    commas, quotes = (np.searchsorted(np.flatnonzero(kinds == kind), offsets) for kind in (COMMA, _QUOTE))
    return Marks(endings, breaks, runs_on, commas, quotes)
