"""For each word, the words of the other language that may be its partner, learnt without the word's own sentence.

A lexicon that has seen a pair favours that pair, right or wrong, and most of all when there is little text. So the
sentences are dealt into folds, and each word is fitted once for each fold, on its occurrences in the others.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from transforms.arrays.compiled import compiled, unsigned
from transforms.lexicon.learn import LEAST_UNEXPLAINED, LONGEST_CELL
from transforms.lexicon.passages import FOLDS, Passages
from transforms.lexicon.tables import UNKNOWN, StemIndex, Table

# Word order is a table of how much likelier than by chance a place in one passage matches a place in the other.
PLACES = 16
ROUNDS = 2
# How many occurrences the prior is worth, and the share of it that goes to having no partner.
PRIOR_COUNT, PRIOR_ALONE = 1.5, 0.1
# The prior favours a partner that is about as frequent, and one that sounds the same by this much more.
SOUND_PRIOR = 30.0
LEAST_SHARE = 0.015
MOST_OCCURRENCES = 200


class Partners(NamedTuple):
    """One direction. Target word `w` in fold `f` has the entries `offsets[v]:offsets[v + 1]`, with `v = fits[w, f]`."""

    fits: NDArray[np.int64]
    offsets: NDArray[np.int64]
    sources: NDArray[np.uint32]
    # As in `Table`, but `unexplained` is for each fit.
    lifts: NDArray[np.float32]
    unexplained: NDArray[np.float32]
    rates: NDArray[np.float32]

    @classmethod
    def of_table(cls, table: Table, source_rates: NDArray[np.float32]) -> "Partners":
        """A lexicon that was learnt elsewhere, or from much text, needs no folds."""
        words = np.arange(len(table.rates))
        sources = np.repeat(np.arange(len(source_rates), dtype=np.uint32), np.diff(table.offsets))
        # A word such as "the" has thousands of slight partners, which take most of the time and change nothing.
        shares = table.lifts * source_rates[sources]
        slight = shares < LEAST_SHARE / 10
        unexplained = table.unexplained + np.bincount(table.targets[slight], shares[slight], len(words))
        order = np.flatnonzero(~slight)[np.argsort(table.targets[~slight], kind="stable")]
        offsets = np.searchsorted(table.targets[order], np.arange(len(words) + 1))
        fits = np.repeat(words, FOLDS).reshape(-1, FOLDS)
        return cls(
            fits, offsets, sources[order], table.lifts[order], unexplained.astype(np.float32), table.rates.copy()
        )


class Occurrences(NamedTuple):
    """One side of the pairs that teach: each passage's distinct words."""

    offsets: NDArray[np.int64]
    ids: NDArray[np.uint32]
    sounds: NDArray[np.uint16]
    folds: NDArray[np.int64]
    passages: NDArray[np.int64]
    # From 0 to PLACES - 1, within the passage.
    places: NDArray[np.int64]
    # For each word of the vocabulary.
    counts: NDArray[np.int64]

    @classmethod
    def of(cls, text: Passages, vocabulary: StemIndex) -> "Occurrences":
        passages = np.repeat(np.arange(len(text.offsets) - 1), np.diff(text.offsets))
        kept = np.sort(np.unique(passages << 32 | text.stems, return_index=True)[1])
        passages, ids, starts = passages[kept], vocabulary.ids(text.stems[kept]), text.places()
        first, last = starts[text.offsets[passages]], starts[text.offsets[passages + 1]]
        places = PLACES * (starts[kept] + starts[kept + 1] - 2 * first) // (2 * (last - first))
        offsets = np.searchsorted(passages, np.arange(len(text.offsets)))
        counts = np.bincount(ids, minlength=len(vocabulary.stems))
        return cls(offsets, ids, text.sounds[kept], text.folds[kept], passages, places, counts)


def learn_partners(
    source: Occurrences, target: Occurrences, order: NDArray[np.float32]
) -> tuple[Partners, NDArray[np.float64]]:
    """Also return how often partners stood at each two places. Both tables have a row for each target place."""
    by_word, starts = np.argsort(target.ids, kind="stable"), np.append(0, np.cumsum(target.counts))
    words = len(target.counts)
    # Only the pages that are written take memory.
    most_entries = int(np.minimum(target.counts + 1, FOLDS).sum() / LEAST_SHARE) + 1
    found = Partners(
        fits=np.zeros((words, FOLDS), np.int64),
        offsets=np.zeros(words * FOLDS + 2, np.int64),
        sources=np.empty(most_entries, np.uint32),
        lifts=np.empty(most_entries, np.float32),
        unexplained=np.ones(words * FOLDS + 1, np.float32),
        rates=((target.counts + 1) / (len(source.ids) + 1000)).astype(np.float32),
    )
    found.rates[UNKNOWN] = 0
    links = _Links.empty(len(source.counts))
    met = np.zeros((PLACES, PLACES))
    fits = _fit(source, target, by_word, starts, order, links, found, met)
    entries = found.offsets[fits]
    return found._replace(
        offsets=found.offsets[: fits + 1].copy(),
        sources=found.sources[:entries].copy(),
        lifts=found.lifts[:entries].copy(),
        unexplained=found.unexplained[:fits].copy(),
    ), met


class _Links(NamedTuple):
    """Room to work in. A link joins one occurrence of the target word to one word of its source passage."""

    # For each link.
    words: NDArray[np.int64]
    cells: NDArray[np.int64]
    weights: NDArray[np.float64]
    priors: NDArray[np.float64]
    shares: NDArray[np.float64]
    # For each occurrence: where its links end, and its share that has no partner.
    ends: NDArray[np.int64]
    alone: NDArray[np.float64]
    # For each source word.
    totals: NDArray[np.float64]

    @classmethod
    def empty(cls, source_words: int) -> "_Links":
        most = MOST_OCCURRENCES * LONGEST_CELL
        words, cells = np.empty((2, most), np.int64)
        weights, priors, shares = np.empty((3, most))
        ends, alone = np.zeros(MOST_OCCURRENCES + 1, np.int64), np.empty(MOST_OCCURRENCES)
        return cls(words, cells, weights, priors, shares, ends, alone, np.zeros(source_words))


@compiled
def _fit(source: Any, target: Any, by_word: Any, starts: Any, order: Any, links: Any, found: Any, met: Any) -> int:
    fits, entries = 1, 0
    for word in range(1, len(target.counts)):
        step = target.counts[word] // MOST_OCCURRENCES + 1
        occurrences = by_word[starts[word] : starts[word + 1] : step]
        _link(source, target, occurrences, order, links)
        whole = 0
        for fold in range(FOLDS):
            teachers = 0
            for at in occurrences:
                teachers += target.folds[at] != fold
            # The folds that lack the word share one fit.
            if teachers == len(occurrences) and whole:
                found.fits[word, fold] = whole
                continue
            whole = fits if teachers == len(occurrences) else whole
            _share_out(links, target.folds, occurrences, fold)
            explained = 0.0
            for link in unsigned(0, links.ends[len(occurrences)]):
                partner = links.words[link]
                share = links.totals[partner] / (teachers + PRIOR_COUNT)
                if share >= LEAST_SHARE and partner != UNKNOWN:
                    found.sources[entries] = partner
                    found.lifts[entries] = share * len(source.ids) / source.counts[partner]
                    entries, explained = entries + 1, explained + share
                links.totals[partner] = 0
                met[links.cells[link] // PLACES, links.cells[link] % PLACES] += links.shares[link] ** 2
            found.fits[word, fold], found.offsets[fits + 1] = fits, entries
            found.unexplained[fits] = max(1 - explained, LEAST_UNEXPLAINED)
            fits += 1
    return fits


@compiled
def _link(source: Any, target: Any, occurrences: Any, order: Any, links: Any) -> None:
    link = 0
    for number, at in enumerate(occurrences):
        first, count = source.offsets[target.passages[at]], target.counts[target.ids[at]]
        length = min(source.offsets[target.passages[at] + 1] - first, LONGEST_CELL)
        for other in range(first, first + length):
            word = source.ids[other]
            other_count = 1 if word == UNKNOWN else source.counts[word]
            chance = order[target.places[at], source.places[other]] / length
            likeness = 2 * min(count / other_count, other_count / count)
            likeness += SOUND_PRIOR * (source.sounds[other] == target.sounds[at])
            links.words[link], links.cells[link] = word, target.places[at] * PLACES + source.places[other]
            links.weights[link] = 0 if word == UNKNOWN else chance * len(source.ids) / other_count
            links.priors[link] = PRIOR_COUNT * (1 - PRIOR_ALONE) * chance * likeness
            link += 1
        links.ends[number + 1] = link


@compiled
def _share_out(links: Any, folds: Any, occurrences: Any, fold: int) -> None:
    """Share each occurrence outside the fold among its links, by what the other occurrences have given to each word."""
    words, _, weights, priors, shares, ends, alone, totals = links
    all_alone = 0.0
    for number in range(len(occurrences)):
        alone[number] = 0
        for link in unsigned(ends[number], ends[number + 1]):
            shares[link] = 0
    for _ in range(ROUNDS):
        for number, at in enumerate(occurrences):
            if folds[at] == fold:
                continue
            all_alone -= alone[number]
            total = unmatched = PRIOR_COUNT * PRIOR_ALONE + all_alone
            for link in unsigned(ends[number], ends[number + 1]):
                totals[words[link]] -= shares[link]
                shares[link] = max(totals[words[link]], 0.0) * weights[link] + priors[link]
                total += shares[link]
            for link in unsigned(ends[number], ends[number + 1]):
                shares[link] /= total
                totals[words[link]] += shares[link]
            alone[number] = unmatched / total
            all_alone += alone[number]
