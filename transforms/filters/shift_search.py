"""Find, for each row of a bitext, how many rows away its translation lies.

Lengths show that most bitexts are in step, at next to no cost. Where they do not, a lexicon is learnt from the
likeliest pairing, and the words decide.
"""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from transforms.arrays.compiled import compiled
from transforms.filters.adequacy.features import sides
from transforms.filters.cells import Cells
from transforms.lexicon.evidence import evidence
from transforms.lexicon.learn import learn_lexicon
from transforms.lexicon.tables import Lexicon
from transforms.text.words import Words

Offsets = NDArray[np.int64]
# For each row and offset, how much likelier that pair is right than wrong, in log-odds.
Fits = NDArray[np.float32]

# The offsets that the first look tries, and the search.
NEAR, FARTHEST = 2, 100
# The log-odds against a change of offset; twice as far costs `FURTHER` more.
CHANGE, FURTHER = 9.0, 1.5
# A shifted row must earn this much, so that a stretch of noise stays where it is.
RENT = 0.1
# A shifted run is mended if it gains this much for each row.
LEAST_GAIN = 0.5
# The share of rows that are wrong even at the right offset, and the most that a pair's words count for.
NOISE, MOST_EVIDENCE = 0.08, 5.0
# Lengths must fit their own row better than the next by this many standard errors, within so many rows,
CONFIRMED, LONGEST_WINDOW = 3.0, 500
# and keep this share of that lead in every window.
LEAST_LEAD, WINDOW_ERRORS, SHORTEST_WINDOW = 0.15, 6.0, 20
# The lexicon is learnt again until no more than this share of the rows changes its offset.
ROUNDS, SETTLED = 5, 0.005
# The search takes in so many rows on either side of a doubt, which teach its lexicon.
MARGIN = 500


def find_offsets(first: Cells, second: Cells) -> Offsets:
    offsets = np.zeros(len(first.texts), np.int64)
    doubtful = np.flatnonzero(_in_doubt(first.texts, second.texts))
    for run in np.split(doubtful, np.flatnonzero(np.diff(doubtful) > 2 * MARGIN) + 1) if len(doubtful) else ():
        rows = np.arange(max(run[0] - MARGIN, 0), min(run[-1] + MARGIN, len(offsets)))
        offsets[rows] = _search(first.take(rows), second.take(rows))
    return offsets


def _in_doubt(first: pl.Series, second: pl.Series) -> NDArray[np.bool_]:
    """The rows of which the lengths alone cannot show that they are in step."""
    fits = _length_fits(first, second, NEAR)
    lead = fits[:, NEAR] - (fits[:, NEAR - 1] + fits[:, NEAR + 1]) / 2
    usual, spread = float(lead.mean()), float(lead.std())
    if usual * np.sqrt(min(len(lead), LONGEST_WINDOW)) <= CONFIRMED * spread:
        return np.ones(len(lead), np.bool_)
    # A far shift leaves no lead at all. The window is long enough that chance alone seldom does that.
    window = min(max(int((WINDOW_ERRORS * spread / usual) ** 2), SHORTEST_WINDOW), len(lead))
    sums = np.cumsum(np.append(0.0, lead))
    weak = sums[window:] - sums[:-window] < LEAST_LEAD * usual * window
    return np.asarray((_best_offsets(fits) != 0) | np.pad(weak, (window // 2, (window - 1) // 2), "edge"))


def _search(first: Cells, second: Cells) -> Offsets:
    count = len(first.texts)
    offsets = _best_offsets(_length_fits(first.texts, second.texts, min(FARTHEST, count - 1)))
    # Lengths may be the same in all rows, so where they show no shift, at first the neighbours teach as well.
    steps: tuple[int, ...] = (0,) if offsets.any() else (-1, 0, 1)
    for _ in range(ROUNDS):
        lexicon = learn_lexicon(*_distinct(first, second, [offsets + step for step in steps]))
        fits = _fits(lexicon, first, second, offsets)
        before, offsets, steps = offsets, _best_offsets(fits), (0,)
        if np.count_nonzero(offsets != before) <= SETTLED * count:
            break
    return _in_order_only(offsets, fits)


def _in_order_only(offsets: Offsets, fits: Fits) -> Offsets:
    """Undo a shifted run that gains only by taking cells out of order, as where a text repeats itself."""
    rows, reach = np.arange(len(offsets)), fits.shape[1] // 2
    wanted = rows + offsets
    after_earlier = wanted > np.maximum.accumulate(np.append(-1, wanted))[:-1]
    before_later = wanted < np.minimum.accumulate(np.append(wanted, len(rows))[::-1])[-2::-1]
    gains = np.where(after_earlier & before_later, fits[rows, offsets + reach], np.log(NOISE)) - fits[:, reach]
    runs = np.cumsum(np.diff(offsets != 0, prepend=False))
    earned = np.bincount(runs, gains - LEAST_GAIN) > CHANGE
    return np.where(earned[runs], offsets, 0)


def _fits(lexicon: Lexicon, first: Cells, second: Cells, offsets: Offsets) -> Fits:
    """By lengths and words, for the offsets near those given. The others fit as noise does."""
    rows, reach = np.arange(len(offsets)), min(int(np.abs(offsets).max()) + NEAR, FARTHEST)
    by_length = _length_fits(first.texts, second.texts, reach)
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


def _length_fits(first: pl.Series, second: pl.Series, reach: int) -> Fits:
    lengths = [texts.str.len_bytes().to_numpy() for texts in (first, second)]
    ours, theirs = (np.log(found + 4, dtype=np.float32) for found in lengths)
    ours, theirs = ours - ours.mean(), theirs - theirs.mean()
    # Lengths vary less, in proportion, the longer the sentences are.
    spread = np.sqrt(0.012 + 1.5 / (lengths[0] + 4), dtype=np.float32)
    by_chance = np.maximum(theirs.std(), spread)
    nearby = np.lib.stride_tricks.sliding_window_view(np.pad(theirs, reach, constant_values=np.nan), 2 * reach + 1).T
    log_ratio = np.log(by_chance / spread) + (nearby / by_chance) ** 2 / 2 - ((nearby - ours) / spread) ** 2 / 2
    fits = np.log(NOISE + (1 - NOISE) * np.exp(np.minimum(log_ratio, 3)))
    return np.ascontiguousarray(np.nan_to_num(fits, nan=np.log(NOISE)).T, np.float32)


def _best_offsets(fits: Fits) -> Offsets:
    reach = fits.shape[1] // 2
    path = np.empty(len(fits), np.int64)
    # Rounding hides the last digits, in which one processor differs from another.
    totals, previous = np.empty((2, fits.shape[1]))
    _viterbi(np.round(fits, 2), totals, previous, np.empty(fits.shape, np.uint8), path)
    return np.asarray(path - reach)


@compiled
def _viterbi(fits: Any, totals: Any, previous: Any, came_from: Any, path: Any) -> None:
    """The likeliest offset of every row. A change starts from the best offset so far, or from one beside the new."""
    rows, width = fits.shape
    best = width // 2
    for state in range(width):
        totals[state] = 0.0 if state == best else -np.inf
    for row in range(rows):
        for state in range(width):
            previous[state] = totals[state]
        leader = best
        for state in range(width):
            origin, total = state, previous[state]
            for other in (leader, max(state - 1, 0), min(state + 1, width - 1)):
                if previous[other] - CHANGE > total:
                    changed = previous[other] - CHANGE - FURTHER * np.log2(abs(state - other))
                    if changed > total:
                        origin, total = other, changed
            came_from[row, state] = origin
            totals[state] = total + fits[row, state] - (RENT if state != width // 2 else 0.0)
        for state in range(width):
            if totals[state] > totals[best]:
                best = state
    for row in range(rows - 1, -1, -1):
        path[row], best = best, int(came_from[row, best])
