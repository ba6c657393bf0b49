"""What is known of a bead or a gap from where its sentences start and end."""

from typing import Any

import numpy as np

from transforms.align.habits import ENDING, PARAGRAPH, Habits
from transforms.align.lattice import Floats, Lattice
from transforms.align.marks import COLON, COMMA, NO_MARK, SEMICOLON
from transforms.align.track import Track
from transforms.arrays.compiled import compiled

# A sentence this short costs little more to leave out than an empty one.
SHORT_LETTERS = 15

_NAMES = (
    "shape", "merges", "merges_on_both_sides", "merged_at_colon", "merged_at_no_stop", "merged_in_brackets",
    "same_ending", "ending_inside", "ending_at_end", "paragraph_inside", "paragraph_at_end",
    "unequal_punctuation", "unequal_quotes", "unequal_numbers", "gap", "gap_length", "gap_without_stops",
)  # fmt: skip
_RECORD = np.dtype([(name, np.float64) for name in _NAMES])


def boundary_features(habits: Habits, first: Track, second: Track, lattice: Lattice) -> dict[str, Floats]:
    found = np.zeros(len(lattice.spans), _RECORD)
    for side, track in enumerate((first, second)):
        _describe_side(lattice.spans, side, track.marks, track.words.letters, habits.inside, found)
    _compare_sides(lattice.spans, first.marks, second.marks, habits.shapes, habits.ends, found)
    return {name: found[name] for name in _NAMES}


@compiled
def _describe_side(spans: Any, side: int, marks: Any, letters: Any, inside: Any, found: Any) -> None:
    """Add what each edge's sentences in one track show by themselves."""
    for number in range(len(spans)):
        edge, start, stop = found[number], spans[number, 2 * side], spans[number, 2 * side + 1]
        if spans[number, 2 - 2 * side] < spans[number, 3 - 2 * side]:
            for boundary in range(start + 1, stop):
                ending = marks.endings[boundary]
                edge.merged_at_colon += ending in (COLON, SEMICOLON)
                edge.merged_at_no_stop += ending in (NO_MARK, COMMA)
                edge.merged_in_brackets += marks.in_brackets[boundary]
                edge.ending_inside += inside[ENDING, side, ending]
                edge.paragraph_inside += inside[PARAGRAPH, side, marks.paragraphs[boundary]]
        else:
            edge.gap = 1
            for boundary in range(start + 1, stop + 1):
                edge.gap_length += np.log1p(letters[boundary] / SHORT_LETTERS)
                edge.gap_without_stops += marks.endings[boundary] == NO_MARK


@compiled
def _compare_sides(spans: Any, ours: Any, theirs: Any, shapes: Any, ends: Any, found: Any) -> None:
    for number in range(len(spans)):
        edge = found[number]
        start, stop, their_start, their_stop = spans[number, 0], spans[number, 1], spans[number, 2], spans[number, 3]
        size, their_size = stop - start, their_stop - their_start
        if not size or not their_size:
            edge.shape = shapes[min(size, 1), min(their_size, 1)]
            continue
        edge.shape = shapes[size, their_size]
        edge.merges, edge.merges_on_both_sides = size + their_size - 2, min(size, their_size) - 1
        edge.same_ending = ours.endings[stop] == theirs.endings[their_stop]
        edge.ending_at_end = ends[ENDING, ours.endings[stop], theirs.endings[their_stop]]
        edge.paragraph_at_end = ends[PARAGRAPH, ours.paragraphs[stop], theirs.paragraphs[their_stop]]
        edge.unequal_punctuation = _unequal(ours.punctuation, theirs.punctuation, spans[number])
        edge.unequal_quotes = _unequal(ours.quotes, theirs.quotes, spans[number])
        edge.unequal_numbers = _unequal(ours.numbers, theirs.numbers, spans[number])


@compiled
def _unequal(ours: Any, theirs: Any, span: Any) -> float:
    """How far two running counts differ over a span, against what chance would make of it."""
    our_count, their_count = ours[span[1]] - ours[span[0]], theirs[span[3]] - theirs[span[2]]
    return float(abs(our_count - their_count) / np.sqrt(our_count + their_count + 1))
