"""The third pass: a sentence encoder's opinion, asked only about the beads that still have a rival."""

from dataclasses import replace

import numpy as np

from transforms.align import weights
from transforms.align.band import Indexes
from transforms.align.features import letters_in
from transforms.align.lattice import Floats, Posterior
from transforms.align.model import AlignmentModel
from transforms.align.track import Track
from transforms.align.weighing import Weighing
from transforms.encoder.encoder import SentenceEncoder

# Less likely edges are dropped unasked. Speech has many more, which differ by a word.
LEAST_PROBABILITY, LEAST_IN_SPEECH = 0.002, 0.05
# An encoder that tells right pairs from their neighbours by less does not know the languages.
LEAST_CONTRAST = 0.15
LEVEL_PAIRS, FEWEST_LEVEL_PAIRS = 32, 8


def with_encoder(weighing: Weighing, model: AlignmentModel, encoder: SentenceEncoder) -> Weighing:
    wrong, right = model.levels
    if right - wrong < LEAST_CONTRAST:
        return weighing
    before = weighing.posterior
    likely = before.edges >= (LEAST_PROBABILITY if weighing.spoken is None else LEAST_IN_SPEECH)
    likely[before.path] = True
    lattice = weighing.lattice.only(likely)
    chances = Posterior(lattice, before.scores[likely]).edges
    asked = lattice.matched & (chances > 1e-9) & (chances < 1 - 1e-9)
    likeness = np.zeros(len(asked))
    likeness[asked] = (_cosines(encoder, weighing.first, weighing.second, lattice.spans[asked]) - right) / (
        right - wrong
    )
    length = np.sqrt(sum(letters_in(model, weighing.first, weighing.second, lattice.spans)) / 200)
    features = {
        "second_pass": before.scores[likely],
        "bead": asked * 1.0,
        "length": asked * length,
        "likeness": likeness,
        "likeness_for_length": likeness * length,
        "merges": weighing.features["merges"][likely],
    }
    return replace(weighing, lattice=lattice, features=features, weights=weights.ENCODED)


def learn_levels(model: AlignmentModel, encoder: SentenceEncoder, ours: list[str], theirs: list[str]) -> AlignmentModel:
    """Encoders differ in scale, and in how well they know a language. The pairs must be right, and in running order."""
    if len(ours) < FEWEST_LEVEL_PAIRS:
        return model
    # Two neighbours at a time, so that each is also a likely mistake for the other.
    firsts = np.unique(np.linspace(0, len(ours) // 2 - 1, LEVEL_PAIRS // 2).astype(np.int64)) * 2
    chosen = np.stack([firsts, firsts + 1], axis=1).ravel()
    cosines = encoder.cosine_matrix([ours[n] for n in chosen], [theirs[n] for n in chosen])
    rows = np.arange(len(chosen))
    return replace(model, levels=(float(np.median(cosines[rows, rows ^ 1])), float(np.median(cosines[rows, rows]))))


def _cosines(encoder: SentenceEncoder, first: Track, second: Track, spans: Indexes) -> Floats:
    return encoder.cosines((first.span(*span) for span in spans[:, :2]), (second.span(*span) for span in spans[:, 2:]))
