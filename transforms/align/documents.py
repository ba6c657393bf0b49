"""Align documents that are already cut into sentences."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import polars as pl

from schemas.errors import UserError
from schemas.languages import required_language
from transforms.align.joining import DECIMALS
from transforms.align.lattice import Floats, Posterior
from transforms.align.learn import learn_model, sample_of
from transforms.align.meaning import with_encoder
from transforms.align.track import Track
from transforms.align.weighing import weigh_tracks
from transforms.arrays.cores import available_cores
from transforms.encoder.encoder import load_encoder
from transforms.text.normalise import normalise

# The numbers of its sentences in each document, and the chance that it is right.
Bead = tuple[list[int], list[int], float]

# With this cost for each bead, and a match that is right counting for both precision and recall, the best path is the
# one with the best expected F1.
USUAL_F1 = 0.9


def align(
    documents: Iterable[tuple[Sequence[str], Sequence[str]]], languages: Sequence[str], model: str | None = None
) -> list[list[Bead]]:
    """Return each document's beads, in order. The documents are learnt from together.

    A sentence with no match has `[]` on the other side. `model` is `"labse"`, or another sentence encoder.
    """
    codes = languages.split(",") if isinstance(languages, str) else list(languages)
    if len(codes) != 2:
        raise UserError(f"languages must name the two sides of each document, such as ['de', 'fr'], not {languages!r}")
    codes = [required_language(code) for code in codes]
    lectures = [_tracks(number, document, codes) for number, document in enumerate(documents)]
    encoder = load_encoder(model, threads=available_cores()) if model else None
    learnt = learn_model(sample_of(lectures), encoder=encoder, cut_speech=False)
    found: list[list[Bead]] = []
    for first, second in lectures:
        if not first or not second:
            found.append([([n], [], 1.0) for n in range(len(first))] + [([], [n], 1.0) for n in range(len(second))])
            continue
        weighing = weigh_tracks(learnt, first, second, cut_speech=False)
        found.append(list(best_beads((with_encoder(weighing, learnt, encoder) if encoder else weighing).posterior)))
    return found


def _tracks(number: int, document: tuple[Sequence[str], Sequence[str]], codes: list[str]) -> tuple[Track, Track]:
    sides = [side if isinstance(side, str) else list(side) for side in document]
    if len(sides) != 2 or any(
        isinstance(side, str) or not all(isinstance(text, str) for text in side) for side in sides
    ):
        raise UserError(f"document {number} must be a pair of lists of sentences, one list for each language")
    first, second = (
        Track(code, normalise(pl.Series(side, dtype=pl.String)).fill_null("").to_frame("text"))
        for code, side in zip(codes, sides, strict=True)
    )
    return first, second


def best_beads(posterior: Posterior) -> Iterator[Bead]:
    lattice = posterior.lattice
    alone = [_unmatched(posterior, side) for side in (0, 1)]
    gains = np.where(lattice.matched, 2 * posterior.edges - USUAL_F1, 0)
    for side in (0, 1):
        running = np.append(0, np.cumsum(alone[side] - USUAL_F1))
        gains += np.diff(running[lattice.spans[:, 2 * side : 2 * side + 2]]).ravel() * ~lattice.matched
    path = lattice.best_path(gains.round(9))
    chances = posterior.translations(np.append(0, lattice.ends[path]), 1).round(DECIMALS).ravel().tolist()
    for (start, stop, their_start, their_stop), chance in zip(lattice.spans[path].tolist(), chances, strict=True):
        ours, theirs = list(range(start, stop)), list(range(their_start, their_stop))
        if ours and theirs:
            yield ours, theirs, chance
        else:
            yield from (([n], [], round(float(alone[0][n]), DECIMALS)) for n in ours)
            yield from (([], [n], round(float(alone[1][n]), DECIMALS)) for n in theirs)


def _unmatched(posterior: Posterior, side: int) -> Floats:
    """The chance that each sentence has no match."""
    lattice = posterior.lattice
    starts, stops = lattice.spans[:, 2 * side : 2 * side + 2].T
    gaps, size = posterior.edges * ~lattice.matched, lattice.corners[-1, side] + 1
    return np.clip(np.cumsum(np.bincount(starts, gaps, size) - np.bincount(stops, gaps, size))[:-1], 0.0, 1.0)
