"""How much likelier some words are as a translation of others than by chance."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from transforms.arrays.compiled import compiled, unsigned
from transforms.lexicon.tables import UNKNOWN, Bags, Table

# What a word that sounds the same is worth: at most this lift, and less for a word that is common anyway.
SOUND_LIFT, SOUND_RATE = 300.0, 0.3
# A source word that the lexicon does not know may be the missing partner of any target word.
UNKNOWN_LIFT = 1.0

Spans = NDArray[np.int64]


def spans_of(bags: Bags) -> Spans:
    """The start and end of each cell's words."""
    return np.stack([bags.offsets[:-1], bags.offsets[1:]], axis=1)


def scratch_for(table: Table) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    return np.zeros(len(table.rates), np.float32), np.zeros(1 << 16, np.bool_)


def evidence(table: Table, source: Bags, target: Bags, source_spans: Spans, target_spans: Spans) -> NDArray[np.float64]:
    """The log-likelihood ratio of each target span, given its source span."""
    scores = np.empty(len(source_spans))
    support = np.empty(len(target.ids), np.float32)
    _evidence(table, source, target, source_spans, target_spans, *scratch_for(table), support, scores)
    return scores


@compiled
def add_support(
    table: Any, source: Any, start: int, end: int, target: Any, first: int, last: int,
    lifts: Any, heard: Any, support: Any,
) -> None:  # fmt: skip
    """Set `support[first:last]` to the summed lift that each target word gets from the source words `start:end`."""
    offsets, targets, entry_lifts, unexplained, rates = table
    _, ids, sounds = source
    _, target_ids, target_sounds = target
    # Only these lifts are read, so the others need never be cleared.
    for at in unsigned(first, last):
        lifts[target_ids[at]] = 0
    unknown = 0
    for at in unsigned(start, end):
        word = ids[at]
        unknown += word == UNKNOWN
        heard[sounds[at]] = True
        for entry in unsigned(offsets[word], offsets[word + 1]):
            lifts[targets[entry]] += entry_lifts[entry]
    for at in unsigned(first, last):
        word = target_ids[at]
        lift = lifts[word] + UNKNOWN_LIFT * unknown * (1 - unexplained[word])
        if heard[target_sounds[at]]:
            lift = max(lift, 1 / (1 / SOUND_LIFT + rates[word] / SOUND_RATE))
        support[at] = lift
    for at in unsigned(start, end):
        heard[sounds[at]] = False


@compiled
def log_ratio(unexplained: Any, ids: Any, first: int, last: int, support: Any, source_words: int) -> float:
    """Turn the support for the target words `first:last` into their log-likelihood ratio."""
    total, product, share = 0.0, 1.0, 1 / max(source_words, 1)
    for at in unsigned(first, last):
        product *= unexplained[ids[at]] + support[at] * share
        # One logarithm for many words is several times faster.
        if not 1e-200 < product < 1e200:
            total, product = total + np.log(product), 1.0
    return float(total + np.log(product))


@compiled
def _evidence(
    table: Any, source: Any, target: Any, source_spans: Any, target_spans: Any,
    lifts: Any, heard: Any, support: Any, scores: Any,
) -> None:  # fmt: skip
    for pair in range(len(scores)):
        start, end = source_spans[pair, 0], source_spans[pair, 1]
        first, last = target_spans[pair, 0], target_spans[pair, 1]
        add_support(table, source, start, end, target, first, last, lifts, heard, support)
        scores[pair] = log_ratio(table.unexplained, target.ids, first, last, support, end - start)
