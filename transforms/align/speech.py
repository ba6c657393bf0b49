"""The first pass for speech: the sentences of a punctuated track cut the other, at any boundary between its words."""

from typing import Any, NamedTuple

import numpy as np

from transforms.align.band import Band, Indexes
from transforms.align.lattice import IMPOSSIBLE, Floats, Lattice
from transforms.align.model import AlignmentModel
from transforms.align.scores import LENGTH_VARIANCE, SHORT_VARIANCE
from transforms.align.search import block_path
from transforms.align.track import Track
from transforms.arrays.compiled import compiled, unsigned
from transforms.lexicon.links import Running, find_links

# A track lacks stops if this many times more letters than in the other lie between two,
FEWER_STOPS = 1.6
# and these are more than sentences have, or most of the reader's pieces end in none.
LONGEST_MEAN_SENTENCE = 150
# The tracks are first matched in blocks of this many sentences. A sentence may lie this many blocks from that path.
BLOCK, MARGIN = 2, 2
WORDS_WEIGHT, MISFIT_WEIGHT = 0.5, 1.2
# A spoken sentence with no match costs this, and more for each letter.
GAP_COST, GAP_COST_PER_LETTER, SKIP_COST = 6.0, 0.01, 4.0
LONGEST_MISFIT = 4.5
# For each written boundary, the second pass weighs at most this many cuts that score within this of the best.
MOST_CUTS, BEAM = 14, 9.0
# Two sentences that the speaker ran together are looked at only between likelier cuts.
MERGE_BEAM = 4.0
MOST_EARLIER = 3 * MOST_CUTS


class _Row(NamedTuple):
    """The lengths of the two tracks, in the same letters, and the evidence that the first pass adds up."""

    written: Floats
    spoken: Floats
    errors: Floats
    # A sentence whose length says little pays for the many cuts that it could take.
    vagueness: Floats
    # For each cell, the evidence of all the band's words up to it, given its sentence.
    words: Floats
    cuts: Floats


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
    row = _Row(
        lengths,
        spoken.letters / scale,
        errors,
        np.log(errors / 3),
        _word_evidence(model, written, spoken, side, band),
        cuts,
    )
    totals = np.full((2, band.size), IMPOSSIBLE)
    totals[0, 0] = totals[1, -1] = 0
    _sweep(band, row, True, totals[0])
    _sweep(band, row, False, totals[1])
    corners = _best_cuts(band, totals.sum(axis=0))
    edges = np.empty((2, len(corners) * (MOST_EARLIER + 1)), np.int64)
    count = _join(band, row, *totals, corners, *edges)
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
    _add_evidence(links, source.offsets, target.offsets, band, evidence)
    return WORDS_WEIGHT * evidence


def _best_cuts(band: Band, through: Floats) -> Indexes:
    rows, columns = band.cells()
    best = through[-1]
    alive = np.flatnonzero(through >= best - BEAM)
    ranked = alive[np.lexsort((-through[alive].round(6), rows[alive]))]
    ranks = np.arange(len(ranked)) - np.searchsorted(rows[ranked], rows[ranked])
    kept = np.sort(ranked[(ranks < MOST_CUTS) | (through[ranked] > best - 1e-6)])
    return np.stack([rows[kept], columns[kept]], axis=1)


@compiled
def _add_evidence(links: Any, sentences: Any, units: Any, band: Any, evidence: Any) -> None:
    low, high, base = band
    for row in range(1, len(low)):
        start, stop = sentences[row - 1], sentences[row]
        for column in range(low[row] + 1, high[row]):
            product = 1.0
            for at in range(units[column - 1], min(units[column], units[column - 1] + 20)):
                support = 0.0
                for link in unsigned(links.offsets[at], links.offsets[at + 1]):
                    support += links.lifts[link] * (start <= links.sources[link] < stop)
                product *= links.unexplained[at] + support / max(stop - start, 1)
            evidence[base[row] + column] = evidence[base[row] + column - 1] + np.log(product)


@compiled
def _bead_score(base: Any, row: Any, sentence: int, start: int, stop: int) -> float:
    error = row.errors[sentence]
    misfit = abs(row.spoken[stop] - row.spoken[start] - row.written[sentence]) / error
    words = row.words[base[sentence] + stop] - row.words[base[sentence] + start]
    return float(words + row.cuts[stop] - row.vagueness[sentence] - MISFIT_WEIGHT * misfit)


@compiled
def _join(band: Any, row: Any, before: Any, after: Any, corners: Any, starts: Any, ends: Any) -> int:
    low, _, base = band
    best, count = before[-1], 0
    for end in range(len(corners)):
        sentence, stop = corners[end, 0], corners[end, 1]
        cell, kept = base[sentence] + stop, 0
        for start in range(end - 1, -1, -1):
            sentences, column = sentence - corners[start, 0], corners[start, 1]
            if sentences > 2 or kept == MOST_EARLIER:
                break
            first = base[sentence - sentences] + column
            if column >= stop or not sentences:
                wanted = column <= stop and sentences < 2
            elif sentences == 1:
                wanted = column >= low[sentence]
                wanted = (
                    wanted
                    and before[first] + _bead_score(base, row, sentence, column, stop) + after[cell] >= best - BEAM
                )
            else:
                wanted = min(before[first] + after[first], before[cell] + after[cell]) >= best - MERGE_BEAM
            starts[count], ends[count] = start, end
            count, kept = count + wanted, kept + wanted
    return count


@compiled
def _relax(totals: Any, start: int, end: int, score: float, forwards: bool) -> None:
    if forwards:
        totals[end] = max(totals[end], totals[start] + score)
    else:
        totals[start] = max(totals[start], totals[end] + score)


@compiled
def _sweep(band: Any, row: Any, forwards: bool, totals: Any) -> None:
    """The score of the best path up to each cell, or from it."""
    low, high, base = band
    for step in range(len(low)):
        sentence = step if forwards else len(low) - 1 - step
        # The best gap that is open at this column, less what its letters so far would cost.
        open_gap = IMPOSSIBLE
        for across in range(high[sentence] - low[sentence]):
            column = low[sentence] + across if forwards else high[sentence] - 1 - across
            cell, toll = base[sentence] + column, GAP_COST_PER_LETTER * row.spoken[column]
            if forwards:
                totals[cell] = max(totals[cell], open_gap - toll + row.cuts[column])
            else:
                totals[cell] = max(totals[cell], open_gap + toll)
            if sentence:
                before, length, error = sentence - 1, row.written[sentence], row.errors[sentence]
                if low[before] <= column < high[before]:
                    _relax(totals, base[before] + column, cell, -SKIP_COST, forwards)
                for start in range(min(column, high[before]) - 1, low[sentence] - 1, -1):
                    excess = row.spoken[column] - row.spoken[start] - length
                    if excess > LONGEST_MISFIT * error:
                        break
                    if excess >= -LONGEST_MISFIT * error:
                        _relax(
                            totals,
                            base[before] + start,
                            cell,
                            _bead_score(base, row, sentence, start, column),
                            forwards,
                        )
            open_gap = max(open_gap, totals[cell] - GAP_COST + (toll if forwards else row.cuts[column] - toll))
