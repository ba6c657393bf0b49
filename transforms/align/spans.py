"""Put the tracks of one corpus side by side: each other track's beads with the first, cut where all of them can be."""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from transforms.align.aligner import Beads
from transforms.align.band import Indexes
from transforms.align.track import Track

# What a cell is. Its row's corpora lack the language where it is `ABSENT`, and the last three are reasons.
ABSENT, SOUND, UNALIGNED, OTHER_LECTURE, UNCERTAIN = range(5)
# A cell is these three numbers: where its characters lie in its track, and what it is. With none, it stops at 0.
START, STOP, STATE = range(3)


class Lines(NamedTuple):
    """The rows of one corpus."""

    # [row, 3]: a character of the first track, a track, and a character of that. They sort as the lecture runs.
    places: Indexes
    # [row, track, 3]
    cells: Indexes
    # [row, track]: the chance that a cell matches the first, or NaN.
    matches: NDArray[np.float64]


def side_by_side(tracks: list[Track], beads: Mapping[str, Beads | None]) -> Lines:
    """`beads` has each later track's alignment with the first, or None where it is another lecture's."""
    first, *others = tracks
    found = [beads[track.language] for track in others]
    joint = _overlapping([own.first for own in found if own is not None])
    missing = [UNALIGNED, *(OTHER_LECTURE if own is None else UNALIGNED for own in found)]
    whole = [_whole_cells(joint, own) for own in found]
    loose = _unmatched(0, first, joint, joint[:, 0])
    for number, (track, (rows, spans, _, _)) in enumerate(zip(others, whole, strict=True), 1):
        loose += _unmatched(number, track, spans, joint[rows, 0])

    # The joint rows come first, and then a row for each piece that has no match.
    count = len(joint) + len(loose)
    places, cells = np.zeros((count, 3), np.int64), np.zeros((count, len(tracks), 3), np.int64)
    matches = np.full((count, len(tracks)), np.nan)
    cells[:, :, STATE] = missing
    places[: len(joint), 0] = places[: len(joint), 2] = joint[:, 0]
    cells[: len(joint), 0, :STATE], cells[: len(joint), 0, STATE] = joint, SOUND
    for number, (rows, spans, chances, doubtful) in enumerate(whole, 1):
        cells[rows, number, :STATE], cells[rows, number, STATE] = spans, np.where(doubtful, UNCERTAIN, SOUND)
        matches[rows, number] = chances
    for row, (anchor, number, start, stop) in enumerate(loose, len(joint)):
        places[row] = anchor, number, start
        cells[row, number] = start, stop, OTHER_LECTURE if missing[number] == OTHER_LECTURE else SOUND
    order = np.lexsort(places.T[::-1])
    return Lines(places[order], cells[order], matches[order])


def _overlapping(all_spans: list[Indexes]) -> Indexes:
    """Join spans until none overlap, so that no bead of any track is cut."""
    spans = np.concatenate([np.empty((0, 2), np.int64), *all_spans])
    starts, stops = np.sort(spans[:, 0]), np.sort(spans[:, 1])
    apart = np.flatnonzero(starts[1:] >= stops[:-1])
    return np.stack([np.append(starts[:1], starts[apart + 1]), np.append(stops[apart], stops[-1:])], axis=1)


def _whole_cells(
    joint: Indexes, beads: Beads | None
) -> tuple[Indexes, Indexes, NDArray[np.float64], NDArray[np.bool_]]:
    """The rows that a track translates from end to end, with its span, chance and doubt in each."""
    if beads is None or not len(beads.first):
        return np.empty(0, np.int64), np.empty((0, 2), np.int64), np.empty(0), np.empty(0, np.bool_)
    rows, firsts = np.unique(np.searchsorted(joint[:, 0], beads.first[:, 0], "right") - 1, return_index=True)
    lasts = np.append(firsts[1:], len(beads.first)) - 1
    # More than a space between two beads is text that has no match.
    skips = (beads.first[1:, 0] > beads.first[:-1, 1] + 1) | (beads.second[1:, 0] > beads.second[:-1, 1] + 1)
    skipped = np.append(0, np.cumsum(skips))
    whole = (beads.first[firsts, 0] == joint[rows, 0]) & (beads.first[lasts, 1] == joint[rows, 1])
    whole &= skipped[firsts] == skipped[lasts]
    spans = np.stack([beads.second[firsts, 0], beads.second[lasts, 1]], axis=1)
    chances, doubtful = np.minimum.reduceat(beads.probability, firsts), np.logical_or.reduceat(beads.doubtful, firsts)
    return rows[whole], spans[whole], chances[whole], doubtful[whole]


def _unmatched(number: int, track: Track, matched: Indexes, row_starts: Indexes) -> list[tuple[int, int, int, int]]:
    """The place and the end of each sentence, or of what is left of one, outside the `matched` spans."""
    gaps = np.concatenate([[0], matched.ravel(), [len(track.text)]]).reshape(-1, 2)
    lengths, before = gaps[:, 1] - gaps[:, 0], np.searchsorted(track.offsets, gaps[:, 1])
    # Nearly every gap is only the space between two sentences.
    is_space = (lengths == 1) & (track.offsets[before] == gaps[:, 1])
    pieces = []
    for gap in np.flatnonzero((lengths > 0) & ~is_space).tolist():
        start, stop = gaps[gap].tolist()
        inner = track.offsets[np.searchsorted(track.offsets, start, "right") : before[gap]].tolist()
        for begin, end in pairwise([start, *inner, stop]):
            if words := (piece := track.text[begin:end]).strip():
                at = begin + piece.index(words)
                # A later track's sentence follows the row that it comes after.
                anchor = at if number == 0 else int(row_starts[gap - 1]) if gap else -1
                pieces.append((anchor, number, at, at + len(words)))
    return pieces
