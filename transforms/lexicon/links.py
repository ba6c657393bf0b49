"""The evidence of words for any two spans of two running texts, with regard to where in its span each word stands."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from transforms.arrays.compiled import compiled, unsigned
from transforms.lexicon.evidence import SOUND_LIFT, SOUND_RATE
from transforms.lexicon.partners import PLACES, Partners
from transforms.lexicon.passages import Passages
from transforms.lexicon.tables import StemIndex

Indexes = NDArray[np.int64]

# A link with this lift counts as much as a word that is explained half the time.
STRONG_LIFT = 100.0


class Running(NamedTuple):
    """A text's words in a vocabulary. Unit `n`, a sentence or a word of speech, is `offsets[n]:offsets[n + 1]`."""

    offsets: Indexes
    ids: NDArray[np.uint32]
    sounds: NDArray[np.uint16]
    folds: Indexes
    places: Indexes
    vocabulary_size: int

    @classmethod
    def of(cls, text: Passages, vocabulary: StemIndex) -> "Running":
        ids = vocabulary.ids(text.stems)
        return cls(text.offsets, ids, text.sounds, text.folds, text.places(), len(vocabulary.stems))


class Links(NamedTuple):
    """Target word `n` may be explained by the source words at `sources[offsets[n] : offsets[n + 1]]`, in order."""

    offsets: Indexes
    sources: NDArray[np.int32]
    lifts: NDArray[np.float32]
    unexplained: NDArray[np.float32]


def find_links(partners: Partners, source: Running, target: Running, low: Indexes, high: Indexes) -> Links:
    """Target unit `n` is compared with the source units `low[n]:high[n]`."""
    first, last = source.offsets[low], source.offsets[np.maximum(low, high)]
    # Only the pages that are written take memory.
    most, words = int(((last - first) * np.diff(target.offsets)).sum()) + 1, len(target.ids)
    links = Links(
        np.zeros(words + 1, np.int64), np.empty(most, np.int32), np.empty(most, np.float32), np.empty(words, np.float32)
    )
    _find(partners, source, target, first, last, np.zeros(source.vocabulary_size, np.float32), links)
    return links


def span_evidence(
    partners: Partners, source: Running, target: Running, spans: Indexes, order: NDArray[np.float32]
) -> NDArray[np.float64]:
    """Two scores for each row of `spans`, which has a start and a stop in each text's units.

    One is the target span's log-likelihood ratio. The other counts its strong links, wherever in the source they lie.
    """
    low, high = np.full(len(target.offsets) - 1, len(source.offsets) - 1), np.zeros(len(target.offsets) - 1, np.int64)
    _reach(spans, low, high)
    scores = np.zeros((len(spans), 2))
    _score(find_links(partners, source, target, low, high), source, target, spans, order, scores)
    return scores


@compiled
def _reach(spans: Any, low: Any, high: Any) -> None:
    for span in range(len(spans)):
        for unit in range(spans[span, 2], spans[span, 3]):
            low[unit], high[unit] = min(low[unit], spans[span, 0]), max(high[unit], spans[span, 1])


@compiled
def _find(partners: Any, source: Any, target: Any, first: Any, last: Any, lifts: Any, links: Any) -> None:
    size = 0
    for unit in range(len(first)):
        for at in range(target.offsets[unit], target.offsets[unit + 1]):
            if first[unit] >= last[unit]:
                links.offsets[at + 1], links.unexplained[at] = size, 1
                continue
            word, sound = target.ids[at], target.sounds[at]
            fit = partners.fits[word, target.folds[at]]
            sound_lift = np.float32(1 / (1 / SOUND_LIFT + partners.rates[word] / SOUND_RATE))
            for entry in unsigned(partners.offsets[fit], partners.offsets[fit + 1]):
                lifts[partners.sources[entry]] = partners.lifts[entry]
            for other in unsigned(first[unit], last[unit]):
                lift = max(lifts[source.ids[other]], sound_lift if source.sounds[other] == sound else np.float32(0))
                links.sources[size], links.lifts[size] = other, lift
                size += int(lift > 0)
            for entry in unsigned(partners.offsets[fit], partners.offsets[fit + 1]):
                lifts[partners.sources[entry]] = 0
            links.offsets[at + 1], links.unexplained[at] = size, partners.unexplained[fit]


@compiled
def _score(links: Any, source: Any, target: Any, spans: Any, order: Any, scores: Any) -> None:
    theirs, ours = source.places, target.places
    for span in range(len(spans)):
        start, stop = source.offsets[spans[span, 0]], source.offsets[spans[span, 1]]
        first, last = target.offsets[spans[span, 2]], target.offsets[spans[span, 3]]
        if start == stop or first == last:
            continue
        share = 1 / (stop - start)
        their_scale, our_scale = PLACES / 2 / (theirs[stop] - theirs[start]), PLACES / 2 / (ours[last] - ours[first])
        ordered = unordered = 1.0
        for at in range(first, last):
            likely = order[int((ours[at] + ours[at + 1] - 2 * ours[first]) * our_scale)]
            placed = anywhere = 0.0
            for link in unsigned(links.offsets[at], links.offsets[at + 1]):
                other = links.sources[link]
                if start <= other < stop:
                    place = int((theirs[other] + theirs[other + 1] - 2 * theirs[start]) * their_scale)
                    placed += links.lifts[link] * likely[place]
                    anywhere += links.lifts[link]
            ordered *= links.unexplained[at] + placed * share
            unordered *= 1 + anywhere / STRONG_LIFT
            # One logarithm for many words is several times faster.
            if at + 1 == last or not 1e-100 < ordered < 1e100 or unordered > 1e100:
                scores[span, 0] += np.log(ordered)
                scores[span, 1] += np.log(unordered)
                ordered = unordered = 1.0
