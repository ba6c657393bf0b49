"""Align two tracks of one lecture."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from transforms.align.band import Indexes
from transforms.align.model import AlignmentModel
from transforms.align.pair import align_tracks, lead
from transforms.align.track import Track
from transforms.encoder.encoder import SentenceEncoder


class Beads(NamedTuple):
    """Pieces of two tracks that translate each other, in order and never overlapping. Text in no bead has no match."""

    # A row of start and stop for each bead, in characters of each track's `text`.
    first: Indexes
    second: Indexes
    # The chance that the bead is right, and whether that is too low for it to be published.
    probability: NDArray[np.float64]
    doubtful: NDArray[np.bool_]


def find_beads(
    model: AlignmentModel,
    first: Track,
    second: Track,
    *,
    encoder: SentenceEncoder | None = None,
    test_lecture: bool = True,
) -> Beads | None:
    """None if the tracks are not the same lecture."""
    if (beads := align_tracks(model.lexicon, first, second, test_lecture=test_lecture)) is None:
        return None
    spans = first.offsets[beads[:, :2]] - [0, 1], second.offsets[beads[:, 2:]] - [0, 1]
    return Beads(*spans, np.ones(len(beads)), np.zeros(len(beads), np.bool_))


def match_strength(model: AlignmentModel, first: Track, second: Track) -> float:
    """How much better the tracks fit than by chance. From 1 up they are the same lecture."""
    return lead(model.lexicon, first, second)
