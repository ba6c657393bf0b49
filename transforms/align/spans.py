"""Put the tracks of one corpus side by side: each other track's beads with the first, cut where all of them can be."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from transforms.align.aligner import Beads
from transforms.align.band import Indexes
from transforms.align.chain import TrackChain

# What a cell is. Its row's corpora lack the language where it is `ABSENT`, and the last three are reasons.
ABSENT, SOUND, UNALIGNED, OTHER_LECTURE, UNCERTAIN = range(5)
# A cell is these three numbers: where its characters lie in its chain, and what it is. With none, it stops at 0.
START, STOP, STATE = range(3)


_NO_SPANS = np.empty((0, 2), np.int64)
_NO_BEADS = Beads(_NO_SPANS, _NO_SPANS, np.empty(0), np.empty(0, np.bool_))


class ChainedBeads(NamedTuple):
    """The beads of two chains, and for each lecture whether its two tracks are unrelated."""

    beads: Beads
    unrelated: NDArray[np.bool_]

    @classmethod
    def of(cls, first: TrackChain, second: TrackChain, found: Sequence[Beads | None]) -> "ChainedBeads":
        each = [beads or _NO_BEADS for beads in found]
        lectures = np.repeat(np.arange(len(each)), [len(beads.first) for beads in each])
        ours, theirs, chances, doubtful = map(np.concatenate, zip(*each, strict=True))
        joined = Beads(ours + first.starts[lectures, None], theirs + second.starts[lectures, None], chances, doubtful)
        return cls(joined, np.array([beads is None for beads in found]))


class Lines(NamedTuple):
    """The rows of one corpus."""

    # [row, 4]: the lecture, how far into its first track, a track, and a character. They sort as the lectures run.
    places: NDArray[np.float64]
    # [row, track, 3]
    cells: Indexes
    # [row, track]: the chance that a cell matches the first, or NaN.
    matches: NDArray[np.float64]


def side_by_side(chains: list[TrackChain], found: list[ChainedBeads]) -> Lines:
    """`found` has each later chain's alignment with the first."""
    first = chains[0]
    joint = _overlapping([own.beads.first for own in found])
    whole = [_whole_cells(joint, own.beads) for own in found]
    # [lecture, track]: what a cell with no text is.
    unrelated = np.stack([np.zeros(len(first.tracks), np.bool_), *(own.unrelated for own in found)], axis=1)
    missing = np.where(unrelated, OTHER_LECTURE, UNALIGNED)

    def lines_of(track: int, spans: Indexes, anchors: Indexes) -> Lines:
        """Rows with text in one track. Each follows its anchor, a character of the first track."""
        lectures = chains[track].lectures_at(spans[:, 0])
        starts, stops = first.starts[lectures], first.starts[lectures + 1] - 1
        progress = np.maximum(anchors - starts, -1) / (stops - starts)
        places = np.stack([lectures, progress, np.full(len(spans), track), spans[:, 0] * (track > 0)], axis=1)
        cells = np.zeros((len(spans), len(chains), 3), np.int64)
        cells[:, :, STATE] = missing[lectures]
        cells[:, track, :STATE] = spans
        cells[:, track, STATE] = np.where(unrelated[lectures, track], OTHER_LECTURE, SOUND)
        return Lines(places, cells, np.full((len(spans), len(chains)), np.nan))

    matched, left_out = lines_of(0, joint, joint[:, 0]), _unmatched(first, joint)
    parts = [matched, lines_of(0, left_out, left_out[:, 0])]
    for track, (rows, spans, chances, doubtful) in enumerate(whole, 1):
        matched.cells[rows, track, :STATE] = spans
        matched.cells[rows, track, STATE] = np.where(doubtful, UNCERTAIN, SOUND)
        matched.matches[rows, track] = chances
        left_out = _unmatched(chains[track], spans)
        rows_before = np.append(-1, joint[rows, 0])[np.searchsorted(spans[:, 0], left_out[:, 0])]
        parts.append(lines_of(track, left_out, rows_before))
    places, cells, matches = map(np.concatenate, zip(*parts, strict=True))
    order = np.lexsort(places.T[::-1])
    return Lines(places[order], cells[order], matches[order])


def _overlapping(all_spans: list[Indexes]) -> Indexes:
    """Join spans until none overlap, so that no bead of any track is cut."""
    spans = np.concatenate([_NO_SPANS, *all_spans])
    starts, stops = np.sort(spans[:, 0]), np.sort(spans[:, 1])
    apart = np.flatnonzero(starts[1:] >= stops[:-1])
    return np.stack([np.append(starts[:1], starts[apart + 1]), np.append(stops[apart], stops[-1:])], axis=1)


def _whole_cells(joint: Indexes, beads: Beads) -> tuple[Indexes, Indexes, NDArray[np.float64], NDArray[np.bool_]]:
    """The rows that a track translates from end to end, with its span, chance and doubt in each."""
    if not len(beads.first):
        return np.empty(0, np.int64), _NO_SPANS, beads.probability, beads.doubtful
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


def _unmatched(chain: TrackChain, matched: Indexes) -> Indexes:
    """The span of each sentence, or of what is left of one, outside the `matched` spans."""
    # A space follows each sentence and each span.
    cuts = np.sort(np.concatenate([chain.offsets, matched[:, 0], matched[:, 1] + 1]), kind="stable")
    pieces = np.stack([cuts[:-1], cuts[1:] - 1], axis=1)[np.diff(cuts) > 1]
    outside: Indexes = pieces[np.searchsorted(matched.ravel(), pieces[:, 0], "right") % 2 == 0]
    return outside
