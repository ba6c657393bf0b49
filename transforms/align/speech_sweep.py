"""The first pass's loops for speech. A band has a row for each written boundary, and a column for each spoken one."""

from typing import Any, NamedTuple

import numpy as np

from transforms.align.lattice import IMPOSSIBLE, Floats
from transforms.arrays.compiled import compiled, unsigned

MISFIT_WEIGHT, LONGEST_MISFIT = 1.2, 4.5
# A spoken sentence with no match costs this, and more for each letter. A written one costs the last.
GAP_COST, GAP_COST_PER_LETTER, SKIP_COST = 6.0, 0.01, 4.0
# For each written boundary, the second pass weighs at most this many cuts that score within this of the best.
MOST_CUTS, BEAM = 14, 9.0
# Two sentences that the speaker ran together are looked at only between likelier cuts.
MERGE_BEAM = 4.0
MOST_EARLIER = 3 * MOST_CUTS


class CutTerms(NamedTuple):
    """The lengths of the two tracks, in the same letters, and the evidence that the first pass adds up."""

    written: Floats
    spoken: Floats
    errors: Floats
    # A sentence whose length says little pays for the many cuts that it could take.
    vagueness: Floats
    # For each cell, the evidence of all the band's words up to it, given its sentence.
    words: Floats
    cuts: Floats


@compiled
def add_evidence(links: Any, sentences: Any, units: Any, band: Any, evidence: Any) -> None:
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
def _bead_score(base: Any, terms: Any, sentence: int, start: int, stop: int) -> float:
    error = terms.errors[sentence]
    misfit = abs(terms.spoken[stop] - terms.spoken[start] - terms.written[sentence]) / error
    words = terms.words[base[sentence] + stop] - terms.words[base[sentence] + start]
    return float(words + terms.cuts[stop] - terms.vagueness[sentence] - MISFIT_WEIGHT * misfit)


@compiled
def join_cuts(band: Any, terms: Any, before: Any, after: Any, corners: Any, starts: Any, ends: Any) -> int:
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
                    and before[first] + _bead_score(base, terms, sentence, column, stop) + after[cell] >= best - BEAM
                )
            else:
                wanted = min(before[first] + after[first], before[cell] + after[cell]) >= best - MERGE_BEAM
            starts[count], ends[count] = start, end
            count, kept = count + wanted, kept + wanted
    return count


@compiled
def sweep_forwards(band: Any, terms: Any, before: Any) -> None:
    """The score of the best path up to each cell."""
    low, high, base = band
    for row in range(len(low)):
        # The best gap that is open at this column, with the cost of the letters before it given back.
        open_gap = IMPOSSIBLE
        for column in range(low[row], high[row]):
            toll = GAP_COST_PER_LETTER * terms.spoken[column]
            best = max(before[base[row] + column], open_gap - toll + terms.cuts[column])
            if row:
                if low[row - 1] <= column < high[row - 1]:
                    best = max(best, before[base[row - 1] + column] - SKIP_COST)
                for start in _starts(band, terms, row, column):
                    best = max(best, before[base[row - 1] + start] + _bead_score(base, terms, row, start, column))
            before[base[row] + column], open_gap = best, max(open_gap, best - GAP_COST + toll)


@compiled
def sweep_backwards(band: Any, terms: Any, before: Any, after: Any) -> None:
    """The score of the best path from each cell that is within the beam."""
    low, high, base = band
    for row in range(len(low) - 1, -1, -1):
        open_gap = IMPOSSIBLE
        for column in range(high[row] - 1, low[row] - 1, -1):
            cell, toll = base[row] + column, GAP_COST_PER_LETTER * terms.spoken[column]
            best = after[cell] = max(after[cell], open_gap + toll)
            if before[cell] + best < before[-1] - BEAM:
                continue
            open_gap = max(open_gap, best - GAP_COST + terms.cuts[column] - toll)
            if row:
                if low[row - 1] <= column < high[row - 1]:
                    after[base[row - 1] + column] = max(after[base[row - 1] + column], best - SKIP_COST)
                for start in _starts(band, terms, row, column):
                    earlier = base[row - 1] + start
                    after[earlier] = max(after[earlier], best + _bead_score(base, terms, row, start, column))


@compiled
def _starts(band: Any, terms: Any, sentence: int, stop: int) -> range:
    """The columns at which a sentence that stops here can start, by its length."""
    aim, slack = terms.spoken[stop] - terms.written[sentence], LONGEST_MISFIT * terms.errors[sentence]
    first = last = min(stop, band.high[sentence - 1])
    while first > band.low[sentence] and terms.spoken[first - 1] >= aim - slack:
        first -= 1
        last -= terms.spoken[first] > aim + slack
    return unsigned(first, last)
