"""How a run's translators work: how long they write, how often they merge, and where they end a sentence."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from transforms.align.lattice import Floats, Posterior
from transforms.align.marks import ENDINGS, NEW_PARAGRAPH, SAME_PARAGRAPH
from transforms.align.scores import LENGTH_VARIANCE, SHORT_VARIANCE
from transforms.align.sweep import LONGEST_BEAD
from transforms.align.track import Track
from transforms.lexicon.partners import PLACES

# The signs at a boundary, in the order of `Marks`.
SIGNS = ENDING, PARAGRAPH = 0, 1
# What is usual counts for this many beads when shapes and lengths are learnt, and for this many in a table's cell.
USUAL_BEADS, USUAL_COUNT = 40.0, 2.0
USUAL_ORDER_SHARE = 0.15
# Without a limit, a run that starts badly would learn that gaps are usual, and never recover.
MOST_RISE = 2.0


class Habits(NamedTuple):
    # The second language's letters for one of the first (0 if unknown), and how much that varies against the usual.
    stretch: float
    spread: float
    # The logarithm of the share of edges with so many sentences of each track. A gap counts as having one.
    shapes: Floats
    # For each sign, the logarithm of how much likelier than by chance its values are: inside a bead, for each track,
    inside: Floats
    # and at a bead's end, for the two tracks together.
    ends: Floats
    # Word order, with a row for each place in the first language.
    order: Floats

    def order_for(self, target: int) -> NDArray[np.float32]:
        order = self.order.T if target else self.order
        return np.ascontiguousarray(order * PLACES / order.sum(axis=1, keepdims=True), np.float32)


def _usual_habits() -> Habits:
    ours, theirs = np.indices((LONGEST_BEAD + 1, LONGEST_BEAD + 1))
    shapes = -2.4 * (np.maximum(ours, theirs) - 1) - 1.6 * (np.minimum(ours, theirs) - 1) - 0.3
    shapes[0] = shapes[:, 0] = -4.0
    inside, ends = np.zeros((len(SIGNS), 2, ENDINGS)), np.zeros((len(SIGNS), ENDINGS, ENDINGS))
    inside[PARAGRAPH, :, NEW_PARAGRAPH] = -3.0
    ends[PARAGRAPH, NEW_PARAGRAPH, NEW_PARAGRAPH] = 1.0
    ends[PARAGRAPH, [NEW_PARAGRAPH, SAME_PARAGRAPH], [SAME_PARAGRAPH, NEW_PARAGRAPH]] = -1.5
    apart = np.abs(np.subtract(*np.indices((PLACES, PLACES)))) / PLACES
    return Habits(0.0, 1.0, shapes, inside, ends, 0.3 + 1.8 * np.exp(-4 * apart))


USUAL = _usual_habits()


def shape_of(sizes: NDArray[np.int64]) -> tuple[NDArray[np.int64], ...]:
    return tuple(np.where(sizes.all(axis=0), sizes, np.minimum(sizes, 1)))


def length_misfit(ours: Floats, theirs: Floats, spread: float = 1.0) -> tuple[Floats, Floats]:
    """How many times its usual error the logarithm of their ratio is off, and that error. Both are in our letters."""
    error = spread * np.sqrt(LENGTH_VARIANCE + 2 * SHORT_VARIANCE / (ours + theirs + 6))
    return np.abs(np.log((theirs + 3) / (ours + 3))) / error, error


def learn_habits(habits: Habits, aligned: list[tuple[Track, Track, Posterior]]) -> Habits:
    """Count each edge by its probability. The tracks' units must be sentences."""
    shapes = USUAL_BEADS * np.exp(USUAL.shapes)
    inside, ends = np.zeros((2, *USUAL.inside.shape)), np.zeros((2, *USUAL.ends.shape))
    for first, second, posterior in aligned:
        lattice = posterior.lattice
        np.add.at(shapes, shape_of(lattice.sizes), posterior.edges)
        spans, weights = lattice.spans[lattice.matched], posterior.edges[lattice.matched]
        merged = [
            _merged(spans[:, 2 * side : 2 * side + 2], weights, len(track))
            for side, track in enumerate((first, second))
        ]
        for sign in SIGNS:
            values = first.marks[sign], second.marks[sign]
            shares = [np.bincount(side[1:], minlength=ENDINGS) / (len(side) - 1) for side in values]
            np.add.at(ends[0, sign], (values[0][spans[:, 1]], values[1][spans[:, 3]]), weights)
            ends[1, sign] += weights.sum() * np.outer(*shares)
            for side in (0, 1):
                inside[0, sign, side] += np.bincount(values[side], merged[side], ENDINGS)
                inside[1, sign, side] += merged[side].sum() * shares[side]
    return habits._replace(
        shapes=np.minimum(np.log(shapes / shapes[1, 1]).round(3) + USUAL.shapes[1, 1], USUAL.shapes + MOST_RISE),
        inside=_lifts(inside, USUAL.inside),
        ends=_lifts(ends, USUAL.ends),
    )


def learn_lengths(habits: Habits, ours: Floats, theirs: Floats) -> Habits:
    """From the letters of matching beads."""
    stretch = (theirs.sum() + 200 * (habits.stretch or 1)) / (ours.sum() + 200)
    # Errors fall off exponentially, so their mean is their standard deviation over the root of two.
    misfits = np.minimum(length_misfit(ours, theirs / stretch)[0], 4) * np.sqrt(2)
    spread = (misfits.sum() + USUAL_BEADS) / (len(misfits) + USUAL_BEADS)
    return habits._replace(stretch=round(float(stretch), 3), spread=round(float(spread), 3))


def learn_order(habits: Habits, met: Floats) -> Habits:
    """`met` counts the partners at each two places."""
    met = met + met.sum() * USUAL_ORDER_SHARE * USUAL.order / USUAL.order.sum() + 10 * USUAL.order
    chance = np.outer(met.sum(axis=1), met.sum(axis=0)) / met.sum()
    return habits._replace(order=(met / chance).round(3))


def _merged(spans: NDArray[np.int64], weights: Floats, units: int) -> Floats:
    """The chance that each boundary lies inside a bead."""
    changes = np.bincount(spans[:, 0] + 1, weights, units + 1) - np.bincount(spans[:, 1], weights, units + 1)
    return np.maximum(np.cumsum(changes), 0.0)


def _lifts(counts: Floats, usual: Floats) -> Floats:
    found, by_chance = counts
    lifts: Floats = np.log((found + USUAL_COUNT * np.exp(usual)) / (by_chance + USUAL_COUNT))
    return lifts.round(3)
