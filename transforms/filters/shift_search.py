"""Find, for each row of a bitext, how many rows away its translation lies.

Lengths show that most bitexts are in step, at next to no cost. Where they do not, lengths and other clues suggest a
pairing, a lexicon is learnt from that, and the words decide.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from transforms.filters.adequacy.features import sides
from transforms.filters.cells import Cells
from transforms.filters.shift_clues import NOISE, Fits, clue_fits, length_fits
from transforms.filters.shift_path import Offsets, best_offsets, beyond_chance, fits_at, in_order_only
from transforms.lexicon.evidence import evidence
from transforms.lexicon.learn import learn_lexicon
from transforms.lexicon.tables import Lexicon
from transforms.text.words import Words

# The offsets that the first look tries, and the search.
NEAR, FARTHEST = 2, 100
# The most that a pair's words count for.
MOST_EVIDENCE = 5.0
# Lengths must fit their own row better than the next by this many standard errors, within so many rows,
CONFIRMED, LONGEST_WINDOW = 3.0, 500
# and keep this share of that lead in every window.
LEAST_LEAD, WINDOW_ERRORS, SHORTEST_WINDOW = 0.15, 6.0, 20
# The lexicon is learnt again until no more than this share of the rows changes its offset.
ROUNDS, SETTLED = 5, 0.005
# The search takes in so many rows on either side of a doubt, which teach its lexicon.
MARGIN = 500


class Slips(NamedTuple):
    offsets: Offsets
    # How well each row fits the cell at its offset, where that was in doubt.
    fits: Fits


def find_offsets(first: Cells, second: Cells) -> Slips:
    count = len(first.texts)
    found = Slips(np.zeros(count, np.int64), np.zeros(count, np.float32))
    doubtful = np.flatnonzero(_in_doubt(first.texts, second.texts))
    for run in np.split(doubtful, np.flatnonzero(np.diff(doubtful) > 2 * MARGIN) + 1) if len(doubtful) else ():
        rows = np.arange(max(run[0] - MARGIN, 0), min(run[-1] + MARGIN, count))
        found.offsets[rows], found.fits[rows] = _search(first.take(rows), second.take(rows))
    return found


def _in_doubt(first: pl.Series, second: pl.Series) -> NDArray[np.bool_]:
    """The rows of which the lengths alone cannot show that they are in step."""
    fits = length_fits(first, second, NEAR)
    lead = fits[:, NEAR] - (fits[:, NEAR - 1] + fits[:, NEAR + 1]) / 2
    usual, spread = float(lead.mean()), float(lead.std())
    if usual * np.sqrt(min(len(lead), LONGEST_WINDOW)) <= CONFIRMED * spread:
        return np.ones(len(lead), np.bool_)
    # A far shift leaves no lead at all. The window is long enough that chance alone seldom does that.
    window = min(max(int((WINDOW_ERRORS * spread / usual) ** 2), SHORTEST_WINDOW), len(lead))
    sums = np.cumsum(np.append(0.0, lead))
    weak = sums[window:] - sums[:-window] < LEAST_LEAD * usual * window
    return np.asarray((best_offsets(fits) != 0) | np.pad(weak, (window // 2, (window - 1) // 2), "edge"))


def _search(first: Cells, second: Cells) -> Slips:
    count = len(first.texts)
    reach = min(FARTHEST, count - 1)
    untaught = length_fits(first.texts, second.texts, reach)
    untaught += np.minimum(clue_fits(first.words, second.words, reach), MOST_EVIDENCE)
    offsets = beyond_chance(best_offsets(untaught), untaught)
    # Short rows have few clues, so where they show no shift, at first the neighbours teach as well.
    steps: tuple[int, ...] = (0,) if offsets.any() else (-1, 0, 1)
    for _ in range(ROUNDS):
        lexicon = learn_lexicon(*_distinct(first, second, [offsets + step for step in steps]))
        fits = _fits(lexicon, first, second, offsets)
        before, offsets, steps = offsets, best_offsets(fits), (0,)
        if np.count_nonzero(offsets != before) <= SETTLED * count:
            break
    offsets = beyond_chance(in_order_only(offsets, fits), untaught)
    return Slips(offsets, fits_at(offsets, fits).round(2))


def _fits(lexicon: Lexicon, first: Cells, second: Cells, offsets: Offsets) -> Fits:
    """By lengths and words, for the offsets near those given. The others fit as noise does."""
    rows, reach = np.arange(len(offsets)), min(int(np.abs(offsets).max()) + NEAR, FARTHEST)
    by_length = length_fits(first.texts, second.texts, reach)
    ours, theirs = sides(lexicon, first, second)
    fits = np.full_like(by_length, np.log(NOISE))
    for tried in (np.zeros_like(offsets), *_near(offsets)):
        here = rows[(np.abs(tried) <= reach) & (rows + tried >= 0) & (rows + tried < len(rows))]
        column, spans = tried[here] + reach, (ours.spans[here], theirs.spans[here + tried[here]])
        forward = evidence(lexicon.tables[0], ours.bags, theirs.bags, spans[0], spans[1])
        backward = evidence(lexicon.tables[1], theirs.bags, ours.bags, spans[1], spans[0])
        words = np.clip((forward + backward) / 2, -MOST_EVIDENCE / 2, MOST_EVIDENCE)
        fits[here, column] = np.maximum(by_length[here, column] + words, np.log(NOISE))
    return fits


def _near(offsets: Offsets) -> list[Offsets]:
    """Each row's offset and those beside it, and the offsets a little way up and down, where a change may belong."""
    rows = np.arange(len(offsets))
    return [
        *(offsets + step for step in range(-NEAR, NEAR + 1)),
        *(offsets[np.clip(rows + step, 0, rows[-1])] for step in (-SHORTEST_WINDOW, SHORTEST_WINDOW)),
    ]


def _distinct(first: Cells, second: Cells, tried: list[Offsets]) -> tuple[Words, Words]:
    """The words of these pairs, each pair once, so that none is evidence for itself."""
    rows = np.tile(np.arange(len(first.texts)), len(tried))
    pairs = pl.DataFrame({"ours": rows, "theirs": rows + np.concatenate(tried)}).filter(
        pl.col("theirs").is_between(0, rows.max())
    )
    keys = [pl.lit(pl.Series(cells.words.keys)).gather(name) for cells, name in ((first, "ours"), (second, "theirs"))]
    pairs = pairs.filter(pl.struct(a=keys[0], b=keys[1]).is_first_distinct())
    return first.take(pairs["ours"].to_numpy()).words, second.take(pairs["theirs"].to_numpy()).words
