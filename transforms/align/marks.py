"""What punctuation, capitals and paragraphs say about a track's boundaries. Boundary `n` comes after `n` units."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from schemas.languages import ALL_SENTENCE_MARKS
from transforms.align.band import Indexes

# How a unit ends.
NO_MARK, COMMA, SEMICOLON, COLON, STOP, QUESTION, EXCLAMATION = range(7)
ENDINGS = 7
_QUOTE = ENDINGS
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
}
_KINDS = {mark: kind for kind, marks in _MARKS.items() for mark in marks}
_KIND_TABLE = np.zeros(max(map(ord, _KINDS)) + 2, np.uint8)
_KIND_TABLE[list(map(ord, _KINDS))] = list(_KINDS.values())
_WRAPPERS = _MARKS[_QUOTE] + " ()[]（）'‘’<>-–—"
ALL_MARKS = "".join(_KINDS) + _WRAPPERS


class Marks(NamedTuple):
    """A value for each boundary."""

    endings: Indexes
    paragraphs: Indexes
    # Whether the next unit starts with a small letter.
    runs_on: NDArray[np.bool_]
    # How many come before.
    commas: Indexes
    quotes: Indexes


def find_marks(units: list[str], text: str, offsets: Indexes, paragraphs: NDArray[np.int32] | None) -> Marks:
    """`text` is the units joined by spaces, and `offsets` says where each starts."""
    bare = [unit.strip(_WRAPPERS) for unit in units]
    endings = np.array([STOP, *(_KINDS.get(unit[-1:], NO_MARK) for unit in bare)])
    runs_on = np.array([*(unit[:1].islower() for unit in bare), False])
    # Where most sentences start so, it says nothing.
    runs_on &= runs_on.mean() < 0.5
    breaks = np.full(len(offsets), UNKNOWN_PARAGRAPH)
    if paragraphs is not None and (new := np.diff(paragraphs) != 0).any():
        breaks[1:-1] = np.where(new, NEW_PARAGRAPH, SAME_PARAGRAPH)
        breaks[[0, -1]] = NEW_PARAGRAPH
    kinds = _KIND_TABLE.take(np.frombuffer(text.encode("utf-32-le"), np.uint32), mode="clip")
    commas, quotes = (np.searchsorted(np.flatnonzero(kinds == kind), offsets) for kind in (COMMA, _QUOTE))
    return Marks(endings, breaks, runs_on, commas, quotes)
