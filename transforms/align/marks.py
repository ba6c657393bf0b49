"""What punctuation, capitals and paragraphs say about a track's boundaries. Boundary `n` comes after `n` units."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from schemas.languages import ALL_SENTENCE_MARKS
from transforms.align.band import Indexes
from transforms.arrays.compiled import compiled, unsigned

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
    endings, commas, quotes = np.zeros((3, len(offsets)), np.int64)
    runs_on = np.zeros(len(offsets), np.bool_)
    _read_marks(np.frombuffer(text.encode("utf-32-le"), np.uint32), offsets, _KINDS, endings, runs_on, commas, quotes)
    # Where most sentences start so, it says nothing.
    runs_on &= np.count_nonzero(runs_on) < len(runs_on) / 2
    breaks = np.full(len(offsets), UNKNOWN_PARAGRAPH)
    if paragraphs is not None and (new := np.diff(paragraphs) != 0).any():
        breaks[1:-1] = np.where(new, NEW_PARAGRAPH, SAME_PARAGRAPH)
        breaks[[0, -1]] = NEW_PARAGRAPH
    return Marks(endings, breaks, runs_on, commas, quotes)


@compiled
def _read_marks(points: Any, offsets: Any, kinds: Any, endings: Any, runs_on: Any, commas: Any, quotes: Any) -> None:
    endings[0], other = STOP, np.uint32(len(kinds) - 1)
    for unit in range(len(offsets) - 1):
        start, stop = offsets[unit], offsets[unit + 1] - 1
        commas_so_far, quotes_so_far = commas[unit], quotes[unit]
        for at in unsigned(start, stop):
            kind = kinds[min(points[at], other)]
            commas_so_far += kind == COMMA
            quotes_so_far += kind == _QUOTE
        commas[unit + 1], quotes[unit + 1] = commas_so_far, quotes_so_far
        while start < stop and kinds[min(points[start], other)] in (_QUOTE, _WRAPPER):
            start += 1
        while start < stop and kinds[min(points[stop - 1], other)] in (_QUOTE, _WRAPPER):
            stop -= 1
        if start < stop:
            last = kinds[min(points[stop - 1], other)]
            endings[unit + 1] = last if last < ENDINGS else NO_MARK
            runs_on[unit] = kinds[min(points[start], other)] == _SMALL
