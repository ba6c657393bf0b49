"""Align two tracks of one lecture."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from transforms.align.band import Indexes
from transforms.align.joining import choose_beads
from transforms.align.meaning import with_encoder
from transforms.align.model import AlignmentModel
from transforms.align.same_lecture import lecture_strength, same_lecture
from transforms.align.track import Track
from transforms.align.weighing import weigh_tracks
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
    """None if the tracks are not the same lecture. Each must have a sentence."""
    weighing = weigh_tracks(model, first, second)
    if test_lecture and not same_lecture(model, first, second, weighing):
        return None
    spans, probability, doubtful = choose_beads(with_encoder(weighing, model, encoder) if encoder else weighing)
    ours, theirs = weighing.first.offsets[spans[:, :2]], weighing.second.offsets[spans[:, 2:]]
    # Each unit has a space after it.
    ours[:, 1] -= 1
    theirs[:, 1] -= 1
    return Beads(ours, theirs, probability, doubtful)


def match_strength(model: AlignmentModel, first: Track, second: Track) -> float:
    """How well the tracks fit, for comparing rival partners. From 1 up they are the same lecture."""
    return lecture_strength(model, first, second, weigh_tracks(model, first, second, shortcuts=False))
