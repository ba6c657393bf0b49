"""Put the tracks of one corpus side by side: each other track's beads with the first, cut where all of them can be."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from transforms.align.aligner import Beads
from transforms.align.band import Indexes
from transforms.align.track import Track


class Cell(NamedTuple):
    """Some characters of a track. With none, `reason` says why."""

    start: int
    stop: int
    reason: str | None = None


class Line(NamedTuple):
    """A row of one corpus."""

    # Sorts as the lecture runs.
    place: tuple[int, int, int]
    cells: tuple[Cell, ...]
    # For each cell, the chance that it matches the first.
    matches: tuple[float | None, ...]


UNALIGNED, OTHER_LECTURE = Cell(0, 0, "unaligned"), Cell(0, 0, "other-lecture")


def side_by_side(tracks: list[Track], beads: Mapping[str, Beads | None]) -> list[Line]:
    """`beads` has each later track's alignment with the first, or None where it is another lecture's."""
    first, *others = tracks
    found = [beads[track.language] for track in others]
    joint = _overlapping([own.first for own in found if own is not None])
    missing = [UNALIGNED, *(OTHER_LECTURE if own is None else UNALIGNED for own in found)]
    cells = [[Cell(start, stop) for start, stop in joint.tolist()]]
    matches: list[list[float | None]] = [[None] * len(joint)]
    lines = _unmatched(0, first, joint, joint[:, 0], missing)
    for number, (track, own) in enumerate(zip(others, found, strict=True), 1):
        cells.append([missing[number]] * len(joint))
        matches.append([None] * len(joint))
        rows, spans, chances, doubtful = _whole_cells(joint, own)
        for row, (start, stop), chance, doubt in zip(
            *(a.tolist() for a in (rows, spans, chances, doubtful)), strict=True
        ):
            cells[number][row], matches[number][row] = Cell(start, stop, "uncertain" if doubt else None), chance
        lines += _unmatched(number, track, spans, joint[rows, 0], missing)
    rows_of = zip(joint[:, 0].tolist(), zip(*cells, strict=True), zip(*matches, strict=True), strict=True)
    return sorted(lines + [Line((start, 0, start), own, chances) for start, own, chances in rows_of])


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


def _unmatched(number: int, track: Track, matched: Indexes, row_starts: Indexes, missing: list[Cell]) -> list[Line]:
    """A line for each sentence, or what is left of one, outside the `matched` spans."""
    gaps = np.concatenate([[0], matched.ravel(), [len(track.text)]]).reshape(-1, 2)
    lines = []
    for gap in np.flatnonzero(gaps[:, 1] > gaps[:, 0]).tolist():
        start, stop = gaps[gap].tolist()
        if track.text[start:stop].isspace():
            continue
        inner = track.offsets[np.searchsorted(track.offsets, start, "right") : np.searchsorted(track.offsets, stop)]
        for begin, end in zip([start, *inner.tolist()], [*inner.tolist(), stop], strict=True):
            if words := (piece := track.text[begin:end]).strip():
                at = begin + piece.index(words)
                # A later track's sentence follows the row that it comes after.
                anchor = at if number == 0 else int(row_starts[gap - 1]) if gap else -1
                cell = Cell(at, at + len(words), "other-lecture" if missing[number] is OTHER_LECTURE else None)
                cells = (*missing[:number], cell, *missing[number + 1 :])
                lines.append(Line((anchor, number, at), cells, (None,) * len(cells)))
    return lines
