"""Learn a lexicon from sentence pairs.

Each source word gives rise to each target word at some rate, as in IBM model 1 but with no sum to one. Every target
word can then be fitted by itself, in a dense array that stays in the processor's cache. While a pair is explained,
its own counts are left out, so a wrong pair cannot teach the words that would make it look right.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from transforms.arrays.compiled import compiled, unsigned
from transforms.arrays.cores import on_two_threads
from transforms.lexicon.passages import Passages
from transforms.lexicon.tables import UNKNOWN, Bags, Lexicon, StemIndex, Table
from transforms.text.words import Words

ROUNDS = 4
# Two pairs that share two words by chance prop each other up, so an entry also gives up one more pair's worth.
DISCOUNT = 1.0
# No word is so well explained that it can never occur without its partner.
LEAST_UNEXPLAINED = 0.05
# A frequent word is fitted on this many of its pairs, which is plenty.
MOST_OCCURRENCES = 4000
# Weaker entries change no score, and take most of the time.
LEAST_RATE = 0.01
LONGEST_CELL = 100
# Nothing is left of a rarer word's evidence once its own pair and the discount are taken out.
FEWEST_OCCURRENCES = 3


def learn_lexicon(first: Words | Passages, second: Words | Passages) -> Lexicon:
    """Learn from distinct pairs. From none at all, the lexicon knows only that names sound alike."""
    ours, theirs = on_two_threads(lambda side: learn_vocabulary(side.stems, FEWEST_OCCURRENCES), (first, second))
    bags = ours.bags(first), theirs.bags(second)
    sizes = len(ours.stems), len(theirs.stems)
    return Lexicon((ours, theirs), on_two_threads(_table, bags, bags[::-1], sizes, sizes[::-1]))


def learn_vocabulary(stems: NDArray[np.uint32], fewest: int) -> StemIndex:
    stems, counts = np.unique(stems, return_counts=True)
    order = np.argsort(counts, kind="stable")[np.count_nonzero(counts < fewest) :]
    return StemIndex(np.concatenate([[UNKNOWN], stems[order]]).astype(np.uint32))


def _table(source: Bags, target: Bags, source_size: int, target_size: int) -> Table:
    source_lengths = np.diff(source.offsets)
    pairs = np.repeat(np.arange(len(source_lengths)), np.diff(target.offsets))
    source_counts = np.bincount(source.ids, minlength=source_size).astype(np.float32)
    target_counts = np.bincount(target.ids, minlength=target_size)
    occurrences = np.sort(target.ids.astype(np.int64) << 32 | pairs) & 0xFFFFFFFF
    starts = np.concatenate([[0], np.cumsum(target_counts)])
    rates = ((target_counts + 1) / (len(source.ids) + 1000)).astype(np.float32)
    rates[UNKNOWN] = 0

    most_links = MOST_OCCURRENCES * LONGEST_CELL
    links, first_links = np.empty((2, most_links), np.uint32)
    shares, weights = np.empty((2, most_links), np.float32)
    totals, largest = np.zeros((2, source_size), np.float32)
    # An entry stands for more than one occurrence of its target word, which bounds their number.
    (sources, targets), lifts = np.empty((2, len(target.ids)), np.uint32), np.empty(len(target.ids), np.float32)
    unexplained = np.ones(target_size, np.float32)
    size = _fit(
        source.offsets, source.ids, source_counts, starts, occurrences, rates,
        links, first_links, shares, weights, totals, largest,
        sources, targets, lifts, unexplained,
    )  # fmt: skip
    order = np.argsort(sources[:size], kind="stable")
    offsets = np.searchsorted(sources[order], np.arange(source_size + 1))
    return Table(offsets, targets[order], lifts[order], unexplained, rates)


@compiled
def _fit(
    offsets: Any, ids: Any, counts: Any, starts: Any, occurrences: Any, rates: Any,
    links: Any, first_links: Any, shares: Any, weights: Any, totals: Any, largest: Any,
    sources: Any, targets: Any, lifts: Any, unexplained: Any,
) -> int:  # fmt: skip
    size = 0
    for target in range(1, len(rates)):
        found = starts[target + 1] - starts[target]
        pairs = occurrences[
            starts[target] : starts[target + 1] : (found + MOST_OCCURRENCES - 1) // MOST_OCCURRENCES or 1
        ]
        scale = found / max(len(pairs), 1)
        # A link joins one occurrence of the target word to one word of its source sentence.
        end = distinct = 0
        for pair in pairs:
            length = min(offsets[pair + 1] - offsets[pair], LONGEST_CELL)
            for at in range(length):
                word = ids[offsets[pair] + at]
                links[end], shares[end] = word, 1 / length
                weights[end] = 0 if word == UNKNOWN else scale / counts[word]
                first_links[distinct] = end
                distinct += totals[word] == 0
                totals[word] += shares[end]
                end += 1
        chance = 0.5
        for _ in range(ROUNDS):
            start, unexplained_count = 0, 0.0
            for pair in pairs:
                stop = start + min(offsets[pair + 1] - offsets[pair], LONGEST_CELL)
                total = background = np.float32(chance * rates[target] * (stop - start) + 1e-12)
                for link in unsigned(start, stop):
                    shares[link] = max(totals[links[link]] - shares[link], np.float32(0)) * weights[link]
                    total += shares[link]
                for link in unsigned(start, stop):
                    shares[link] /= total
                unexplained_count += float(background / total)
                start = stop
            chance = (unexplained_count + 1) / (len(pairs) + 1)
            for link in first_links[:distinct]:
                totals[links[link]] = 0
            for link in unsigned(0, end):
                totals[links[link]] += shares[link]
        # Each entry gives up what its best pair added, so that it holds no pair's own evidence when it is scored.
        for link in unsigned(0, end):
            largest[links[link]] = max(largest[links[link]], shares[link])
        explained = 0.0
        for link in first_links[:distinct]:
            word = links[link]
            count = totals[word] - largest[word] - DISCOUNT
            if count * weights[link] >= LEAST_RATE:
                sources[size], targets[size], lifts[size] = word, target, count * weights[link] / rates[target]
                explained += totals[word]
                size += 1
            totals[word] = largest[word] = 0
        unexplained[target] = max(1 - explained / (len(pairs) + 1), LEAST_UNEXPLAINED)
    return size
