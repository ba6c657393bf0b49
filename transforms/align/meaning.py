"""The third pass: a sentence encoder's opinion, asked only about the beads that still have a rival.

Each sentence is embedded once, and a bead is judged by how well each of its tokens is matched on the other side.
That sees a missing clause better than the cosine of two joined texts does, and no joined text has to be embedded.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from transforms.align import weights
from transforms.align.band import Indexes
from transforms.align.features import Features
from transforms.align.lattice import Floats, Posterior
from transforms.align.model import AlignmentModel
from transforms.align.track import Track
from transforms.align.weighing import Weighing
from transforms.encoder.encoder import SentenceEncoder
from transforms.encoder.vectors import Vectors

# Less likely edges are dropped unasked.
LEAST_PROBABILITY = 0.002
# An encoder that tells right pairs from their neighbours by less does not know the languages.
LEAST_CONTRAST = 0.08
LEVEL_PAIRS, FEWEST_LEVEL_PAIRS = 32, 8
# Edges are judged in lots, which bounds the vectors in memory.
LOT = 2000


class _TokenMatch(NamedTuple):
    """Means over the tokens of both sides."""

    # Of the cosine with the nearest token of the other side.
    nearest: float
    # Of the same, but as zero unless the two tokens are each other's nearest.
    mutual: float
    tokens: int


def with_encoder(weighing: Weighing, model: AlignmentModel, encoder: SentenceEncoder) -> Weighing:
    wrong, right = model.levels
    if right - wrong < LEAST_CONTRAST:
        return weighing
    before = weighing.posterior
    likely = before.edges >= LEAST_PROBABILITY
    likely[before.path] = True
    lattice = weighing.lattice.only(likely)
    chances = Posterior(lattice, before.scores[likely]).edges
    asked = lattice.matched & (chances > 1e-9) & (chances < 1 - 1e-9)
    matches = np.zeros((len(asked), len(_TokenMatch._fields)))
    for lot in np.array_split(np.flatnonzero(asked), np.count_nonzero(asked) // LOT + 1):
        sides = (
            _tokens(encoder, weighing.first, lattice.spans[lot, :2]),
            _tokens(encoder, weighing.second, lattice.spans[lot, 2:]),
        )
        for edge, ours, theirs in zip(lot, *sides, strict=True):
            matches[edge] = _match(ours, theirs)
    nearest, mutual, tokens = matches.T
    features: Features = {
        "second_pass": before.scores[likely],
        "bead": asked.astype(np.float64),
        "merges": weighing.features["merges"][likely],
        "tokens": tokens / 10,
        "nearest_tokens": (tokens / 10 * (nearest - (right + wrong) / 2) / (right - wrong)).round(2),
        "mutual_tokens": (tokens / 10 * (mutual - (right + wrong) / 4) / (right - wrong)).round(2),
    }
    fitted = weights.ENCODED if weighing.spoken is None else weights.ENCODED_SPEECH
    return replace(weighing, lattice=lattice, features=features, weights=fitted)


def learn_levels(model: AlignmentModel, encoder: SentenceEncoder, ours: list[str], theirs: list[str]) -> AlignmentModel:
    """Encoders differ in scale, and in how well they know a language. The pairs must be right, and in running order."""
    if len(ours) < FEWEST_LEVEL_PAIRS:
        return model
    # Two neighbours at a time, so that each is also a likely mistake for the other.
    firsts = np.unique(np.linspace(0, len(ours) // 2 - 1, LEVEL_PAIRS // 2).astype(np.int64)) * 2
    chosen = np.stack([firsts, firsts + 1], axis=1).ravel()
    first, second = ([tokens.vectors for tokens in encoder.tokens(side[n] for n in chosen)] for side in (ours, theirs))
    wrong, right = (
        np.median([_match(first[n], second[n ^ swap]).nearest for n in range(len(chosen))]) for swap in (1, 0)
    )
    return replace(model, levels=(round(float(wrong), 2), round(float(right), 2)))


def _tokens(encoder: SentenceEncoder, track: Track, spans: Indexes) -> list[Vectors]:
    """Speech is embedded in the reader's pieces, and then cut at the spans."""
    if not len(spans):
        return []
    numbers = track.sentence_numbers
    needed = np.unique(np.concatenate([numbers[start:stop] for start, stop in spans]))
    starts, stops = np.searchsorted(numbers, needed), np.searchsorted(numbers, needed, "right")
    found = encoder.tokens(map(track.span, starts, stops))
    places = np.concatenate([tokens.places + start for tokens, start in zip(found, track.offsets[starts], strict=True)])
    vectors = np.concatenate([tokens.vectors for tokens in found])
    return [vectors[start:stop] for start, stop in np.searchsorted(places, track.offsets[spans])]


def _match(ours: Vectors, theirs: Vectors) -> _TokenMatch:
    if not len(ours) or not len(theirs):
        return _TokenMatch(0.0, 0.0, len(ours) + len(theirs))
    cosines: Floats = (ours @ theirs.T).astype(np.float64)
    our_best, their_best, count = cosines.max(axis=1), cosines.max(axis=0), len(ours) + len(theirs)
    mutual = our_best[our_best == their_best[cosines.argmax(axis=1)]]
    return _TokenMatch((our_best.sum() + their_best.sum()) / count, 2 * mutual.sum() / count, count)
