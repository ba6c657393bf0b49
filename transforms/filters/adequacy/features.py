"""What the adequacy filter sees of a pair. Every feature is the same with the languages swapped."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from transforms.arrays.compiled import compiled, unsigned
from transforms.filters.cells import Cells
from transforms.lexicon.evidence import Spans, evidence, spans_of
from transforms.lexicon.tables import Bags, Lexicon, Table

Floats = NDArray[np.float64]

USUAL_MISMATCH = 1.0
# The column that has the evidence of the words in both directions, and all those that are about the words.
MEANING, OF_WORDS = 1, slice(1, 5)


class Side(NamedTuple):
    """One side of some pairs."""

    bags: Bags
    spans: Spans
    letters: Floats
    # How many of its words a right translation would explain.
    explainable: Floats
    numbers: NDArray[np.uint32]
    asks: NDArray[np.bool_]

    def take(self, rows: NDArray[np.integer]) -> "Side":
        columns: list[Any] = [values[rows] for values in self[1:]]
        return Side(self.bags, *columns)

    def cut(self, share: Floats) -> "Side":
        starts, ends = self.spans.T
        spans = np.stack([starts, starts + np.ceil((ends - starts) * share).astype(np.int64)], axis=1)
        return self._replace(spans=spans, letters=self.letters * share, explainable=self.explainable * share)


def sides(lexicon: Lexicon, first: Cells, second: Cells) -> tuple[Side, Side]:
    ours, theirs = lexicon.bags(first.words, second.words)
    return _side(first, ours, lexicon.tables[1]), _side(second, theirs, lexicon.tables[0])


def _side(cells: Cells, bags: Bags, table: Table) -> Side:
    # Summed as integers, so that a row's score does not depend on the rows before it.
    explainable = np.empty(len(bags.offsets) - 1, np.int64)
    _sum_over_bags(bags.offsets, bags.ids, np.round((1 - table.unexplained) * 256).astype(np.int16), explainable)
    asks = cells.texts.str.contains_any(["?", "؟", "？"]).fill_null(False).to_numpy()
    letters = cells.words.letters.astype(np.float64)
    return Side(bags, spans_of(bags), letters, explainable / 256, cells.numbers, asks)


@compiled
def _sum_over_bags(offsets: Any, ids: Any, values: Any, totals: Any) -> None:
    for cell in range(len(totals)):
        total = 0
        for at in unsigned(offsets[cell], offsets[cell + 1]):
            total += values[ids[at]]
        totals[cell] = total


def log_ratios(first: Cells, second: Cells) -> Floats:
    """The logarithm of each second cell's length over the first's."""
    return _log_ratios(first.words.letters, second.words.letters)


def _log_ratios(ours: NDArray[Any], theirs: NDArray[Any]) -> Floats:
    return np.asarray(np.log((theirs + 3) / (ours + 3)))


def length_mismatch(ours: NDArray[Any], theirs: NDArray[Any], stretch: float | Floats) -> Floats:
    """How far two lengths are from the usual ratio, in about standard deviations. Positive if theirs is too long."""
    # Lengths vary less, in proportion, the longer the sentences are.
    return np.asarray((_log_ratios(ours, theirs) - stretch) / np.sqrt(0.015 + 3 / (ours + theirs + 1)))


def features(lexicon: Lexicon, ours: Side, theirs: Side, stretch: float | Floats) -> Floats:
    forward = evidence(lexicon.tables[0], ours.bags, theirs.bags, ours.spans, theirs.spans)
    backward = evidence(lexicon.tables[1], theirs.bags, ours.bags, theirs.spans, ours.spans)
    forward_scale, backward_scale = np.sqrt(theirs.explainable + 2), np.sqrt(ours.explainable + 2)
    forward, backward = forward / forward_scale, backward / backward_scale
    size = np.sqrt(ours.letters + theirs.letters + 1)
    mismatch = np.abs(length_mismatch(ours.letters, theirs.letters, stretch))
    # An aligner's mistakes have fitting lengths, so fitting well must earn nothing.
    excess = np.clip(mismatch - USUAL_MISMATCH, 0, 5)
    has_numbers = ours.numbers != 0, theirs.numbers != 0
    return np.stack(
        [
            np.ones_like(size),
            (forward + backward) / 2,
            np.minimum(forward, backward),
            (forward + backward) / (forward_scale + backward_scale),
            (forward_scale + backward_scale) / 2,
            size / 10,
            excess,
            excess**2 / 4,
            has_numbers[0] != has_numbers[1],
            ours.asks != theirs.asks,
            ours.asks & theirs.asks,
        ]
    ).T
