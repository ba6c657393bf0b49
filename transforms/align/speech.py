"""The first pass for speech: the sentences of a punctuated track cut the other, at any boundary between its words."""

import numpy as np

from transforms.align.band import Band, Indexes
from transforms.align.lattice import IMPOSSIBLE, Floats, Lattice
from transforms.align.model import AlignmentModel
from transforms.align.scores import LENGTH_VARIANCE, SHORT_VARIANCE
from transforms.align.search import block_path
from transforms.align.speech_sweep import (
    BEAM,
    MOST_CUTS,
    MOST_EARLIER,
    CutTerms,
    add_evidence,
    join_cuts,
    sweep_backwards,
    sweep_forwards,
)
from transforms.align.track import Track
from transforms.lexicon.links import Running, find_links

# A track lacks stops if this many times more letters than in the other lie between two,
FEWER_STOPS = 1.6
# and these are more than sentences have, or most of the reader's pieces end in none.
LONGEST_MEAN_SENTENCE = 150
# The tracks are first matched in blocks of this many sentences. A sentence may lie this many blocks from that path.
BLOCK, MARGIN = 2, 2
WORDS_WEIGHT = 0.5


def spoken_side(model: AlignmentModel, first: Track, second: Track) -> int | None:
    """Which track, if either, the other should cut."""
    letters = first.letters[-1], second.letters[-1] / model.stretch_of(first, second)
    between = [size / max(track.stops, 0.5) for size, track in zip(letters, (first, second), strict=True)]
    side = int(between[1] > between[0])
    spoken, written = (second, first) if side else (first, second)
    lacking = between[side] > LONGEST_MEAN_SENTENCE or not spoken.punctuated
    can_cut = written.punctuated and len(written) > 1
    return side if lacking and can_cut and between[side] > FEWER_STOPS * between[1 - side] else None


def speech_lattice(model: AlignmentModel, first: Track, second: Track, side: int, cuts: Floats) -> Lattice:
    """Track `side` is cut by word, and `cuts` scores each of its boundaries."""
    written, spoken = (first, second) if side else (second, first)
    band = _word_band(model, first, second, side)
    scale = model.stretch_of(first, second) ** (1 if side else -1)
    lengths = written.words.letters.astype(np.float64)
    errors = model.habits.spread * np.sqrt(LENGTH_VARIANCE + SHORT_VARIANCE / (lengths + 3)) * (lengths + 3)
    terms = CutTerms(
        lengths,
        spoken.letters / scale,
        errors,
        np.log(errors / 3),
        _word_evidence(model, written, spoken, side, band),
        cuts,
    )
    totals = np.full((2, band.size), IMPOSSIBLE)
    totals[0, 0] = totals[1, -1] = 0
    sweep_forwards(band, terms, totals[0])
    sweep_backwards(band, terms, totals[0], totals[1])
    corners = _best_cuts(band, totals.sum(axis=0))
    edges = np.empty((2, len(corners) * (MOST_EARLIER + 1)), np.int64)
    count = join_cuts(band, terms, totals[0], totals[1], corners, edges[0], edges[1])
    return Lattice(corners if side else corners[:, ::-1], *edges[:, :count])


def _word_band(model: AlignmentModel, first: Track, second: Track, side: int) -> Band:
    """A row for each boundary of the written track, near where blocks of equal length match."""
    texts = model.bagged(first, second)
    written, spoken = texts[1 - side], texts[side]
    sentences, words = len(written.letters), len(spoken.letters)
    blocks = np.cumsum(spoken.letters) // (BLOCK * written.letters[1:].mean() + 1)
    starts = np.arange(1, sentences, BLOCK), np.append(1, np.flatnonzero(np.diff(blocks[1:])) + 2)
    joined = written.joined(np.append(0, starts[0])), spoken.joined(np.append(0, starts[1]))
    path = block_path(model.lexicon, *joined) if side else block_path(model.lexicon, *joined[::-1])[:, ::-1]
    rough = Band.around(path, MARGIN, len(starts[0]) + 1, len(starts[1]) + 1)
    rows, boundaries = np.arange(sentences), np.append(starts[1], words) - 1
    low, high = rough.low[rows // BLOCK], rough.high[(rows + BLOCK - 1) // BLOCK]
    return Band.between(boundaries[low], boundaries[high - 1] + 1)


def _word_evidence(model: AlignmentModel, written: Track, spoken: Track, side: int, band: Band) -> Floats:
    source = Running.of(written.passages, model.vocabularies[1 - side])
    target = Running.of(spoken.passages, model.vocabularies[side])
    across = band.transposed()
    links = find_links(model.partners[1 - side], source, target, np.maximum(across.low[1:] - 1, 0), across.high[1:] - 1)
    evidence = np.zeros(band.size)
    add_evidence(links, source.offsets, target.offsets, band, evidence)
    return WORDS_WEIGHT * evidence


def _best_cuts(band: Band, through: Floats) -> Indexes:
    rows, columns = band.cells()
    best = through[-1]
    alive = np.flatnonzero(through >= best - BEAM)
    ranked = alive[np.lexsort((-through[alive].round(6), rows[alive]))]
    ranks = np.arange(len(ranked)) - np.searchsorted(rows[ranked], rows[ranked])
    kept = np.sort(ranked[(ranks < MOST_CUTS) | (through[ranked] > best - 1e-6)])
    return np.stack([rows[kept], columns[kept]], axis=1)
