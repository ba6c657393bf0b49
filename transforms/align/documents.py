"""Align documents that are already cut into sentences."""

from collections.abc import Iterable, Sequence

import polars as pl

from transforms.align.learn import learn_model
from transforms.align.pair import align_tracks
from transforms.align.track import Track

# The numbers of its sentences in each document, and the chance that it is right.
Bead = tuple[list[int], list[int], float]


def align(
    documents: Iterable[tuple[Sequence[str], Sequence[str]]], languages: Sequence[str], model: str | None = None
) -> list[list[Bead]]:
    """Return each document's beads, in order. The documents are learnt from together.

    A sentence with no match has `[]` on the other side. `model` is `"labse"`, or another sentence encoder.
    """
    tracks = [
        (Track(languages[0], pl.DataFrame({"text": ours})), Track(languages[1], pl.DataFrame({"text": theirs})))
        for ours, theirs in documents
    ]
    lexicon = learn_model(tracks).lexicon
    found = []
    for first, second in tracks:
        beads: list[Bead] = []
        row = column = 0
        matches = align_tracks(lexicon, first, second, test_lecture=False)
        assert matches is not None
        for a, b, c, d in [*matches.tolist(), [len(first.sentences)] * 2 + [len(second.sentences)] * 2]:
            beads += [([n], [], 1.0) for n in range(row, a)] + [([], [n], 1.0) for n in range(column, c)]
            beads += [(list(range(a, b)), list(range(c, d)), 1.0)] * (b > a)
            row, column = b, d
        found.append(beads)
    return found
