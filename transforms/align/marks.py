"""What punctuation, numbers and paragraphs say about a track's boundaries. Boundary `n` comes after `n` units."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from schemas.languages import ALL_SENTENCE_MARKS
from transforms.align.band import Indexes
from transforms.arrays.compiled import compiled, unsigned

# How a unit ends.
NO_MARK, COMMA, SEMICOLON, COLON, STOP, QUESTION, EXCLAMATION = range(7)
ENDINGS = 7
# Other characters. Those from `_QUOTE` up may follow a sentence's last mark.
_DIGIT, _QUOTE, _OPENING, _CLOSING, _OTHER_TRAILER = range(ENDINGS, ENDINGS + 5)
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
    _OPENING: "(（",
    _CLOSING: ")）",
    _OTHER_TRAILER: " []'‘’<>-–—",
}
ALL_MARKS = "".join(_MARKS.values())
_KINDS = np.zeros(max(map(ord, ALL_MARKS)) + 2, np.uint8)
_KINDS[:-1][np.strings.isdecimal(np.arange(len(_KINDS) - 1, dtype=np.uint32).view("U1"))] = _DIGIT
for _kind, _characters in _MARKS.items():
    _KINDS[list(map(ord, _characters))] = _kind


class Marks(NamedTuple):
    """A value for each boundary."""

    endings: Indexes
    paragraphs: Indexes
    # Whether the unit before it leaves a bracket open.
    in_brackets: Indexes
    # How many come before. Any mark that can end a unit counts as punctuation.
    punctuation: Indexes
    quotes: Indexes
    numbers: Indexes


def find_marks(text: str, offsets: Indexes, paragraphs: NDArray[np.int32] | None) -> Marks:
    """`text` is the units joined by spaces, and `offsets` says where each starts."""
    marks = Marks(*np.zeros((len(Marks._fields), len(offsets)), np.int64))
    _read_marks(np.frombuffer(text.encode("utf-32-le"), np.uint32), offsets, _KINDS, marks)
    if paragraphs is not None and (new := paragraphs[1:] != paragraphs[:-1]).any():
        marks.paragraphs[:] = NEW_PARAGRAPH
        marks.paragraphs[1:-1][~new] = SAME_PARAGRAPH
    return marks


@compiled
def _read_marks(points: Any, offsets: Any, kinds: Any, marks: Any) -> None:
    marks.endings[0], any_other = STOP, np.uint32(len(kinds) - 1)
    punctuation = quotes = numbers = 0
    for unit in range(1, len(offsets)):
        ending = previous = NO_MARK
        for at in unsigned(offsets[unit - 1], offsets[unit] - 1):
            kind = kinds[min(points[at], any_other)]
            punctuation += (kind > NO_MARK) & (kind < ENDINGS)
            quotes += kind == _QUOTE
            numbers += (kind == _DIGIT) & (previous != _DIGIT)
            if kind in (_OPENING, _CLOSING):
                marks.in_brackets[unit] = kind == _OPENING
            ending, previous = kind if kind < _QUOTE else ending, kind
        marks.endings[unit] = NO_MARK if ending == _DIGIT else ending
        marks.punctuation[unit], marks.quotes[unit], marks.numbers[unit] = punctuation, quotes, numbers
