"""The evidence that a pair is wrong, though it is fluent on both sides.

A pair can be wrong in two ways. Its cells may be *unrelated*, or it may be a *near miss*: one cell says more than the
other, or the same of another name or number.
"""

import tomllib
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from transforms.filters.adequacy.features import OF_WORDS, Floats, features, length_mismatch, log_ratios, sides
from transforms.filters.adequacy.sources import Sources, among
from transforms.filters.adequacy.surface import surface_features
from transforms.filters.cells import Cells
from transforms.lexicon.store import load_lexicon, save_lexicon
from transforms.lexicon.tables import Lexicon

# A pair with fewer words in all, such as an entry of a word list, gives no evidence either way.
FEWEST_WORDS = 6
SIGNS = (
    "constant", "classifier", "words", "weaker direction", "evidence a word", "known words", "size", "ratio",
    "mismatch",
)  # fmt: skip
# `python -m benchmarks.cleaning fit` writes these: for each sign, its weight for each way of being wrong.
WEIGHTS_FILE = Path(__file__).with_name("weights.toml")
# A source's own ratio of lengths counts as much as the run's once it has this many rows, and stays this near it.
STRETCH_ROWS, MOST_STRETCH = 50, 0.25


@dataclass(frozen=True)
class Calibration:
    sample: int
    # The usual logarithm of the second language's length over the first's.
    stretch: float = 0.0
    # The classifier. None if there were too few pairs, or none that looked right.
    weights: list[float] | None = None
    # The share of the sample whose words fit no better than a decoy's. None if there were too few pairs.
    noise: float | None = None


@dataclass(frozen=True)
class AdequacyModel:
    lexicon: Lexicon
    calibration: Calibration

    @property
    def looks_random(self) -> bool:
        """Whether there were pairs enough to judge, and none looked right."""
        return self.calibration.weights is None and self.calibration.noise is not None

    def stretches(self, first: Cells, second: Cells, sources: Sources, counted: NDArray[np.bool_]) -> Floats:
        """For each row, the usual ratio of lengths in its source: one translator is wordier than another."""
        usual = self.calibration.stretch
        ratios, found = log_ratios(first, second), np.full(len(first.texts), usual)
        for name, rows in among(sources, counted).items():
            own = np.clip(np.median(ratios[rows]) - usual, -MOST_STRETCH, MOST_STRETCH)
            found[sources[name]] += round(own * len(rows) / (len(rows) + STRETCH_ROWS), 3)
        return found

    def signs(self, first: Cells, second: Cells, stretch: Floats) -> Floats:
        """A column for each name in `SIGNS`."""
        values = features(self.lexicon, *sides(self.lexicon, first, second), stretch)
        found = [
            np.ones(len(values)),
            np.clip(weigh(values, np.array(self.calibration.weights)), -12, 25),
            *values[:, OF_WORDS].T,
            np.log(first.words.letters + second.words.letters + 1),
            np.abs(log_ratios(first, second) - stretch),
            np.minimum(np.abs(length_mismatch(first.words.letters, second.words.letters, stretch)), 6),
        ]
        return np.stack(found).T

    def log_odds(self, first: Cells, second: Cells, stretch: Floats) -> Floats:
        """How much likelier each pair is if unrelated, and if a near miss, than if right. Shape: (2, rows)."""
        signs = self.signs(first, second, stretch)
        return np.stack([weigh(signs, weights[: len(SIGNS)]) for weights in fixed_weights("signs")])

    def save(self, first: Cells, second: Cells) -> bytes:
        facts = {**asdict(self.calibration), "threshold": None, "first": first.code}
        return save_lexicon(self.lexicon, {cells.code: cells.texts for cells in (first, second)}, facts)

    @classmethod
    def load(cls, data: bytes, languages: tuple[str, ...]) -> "AdequacyModel":
        lexicon, facts = load_lexicon(data, languages)
        # The features are symmetric but for the stretch.
        stretch = facts["stretch"] if facts["first"] == languages[0] else -facts["stretch"]
        return cls(lexicon, Calibration(facts["sample"], stretch, facts["weights"], facts["noise"]))


def surface_log_odds(first: Cells, second: Cells, stretch: Floats) -> Floats:
    """What a closer look adds to `AdequacyModel.log_odds`."""
    signs = surface_features(first, second, stretch)
    return np.stack([weigh(signs, weights[len(SIGNS) :]) for weights in fixed_weights("signs")])


def weigh(values: Floats, weights: Floats) -> Floats:
    """Not a matrix product, whose rounding depends on a row's place and on the processor."""
    total = np.zeros(len(values))
    for column, weight in zip(values.T, weights, strict=True):
        total += column * weight
    return total


@cache
def fixed_weights(name: str) -> Floats:
    """Shape: (2, signs)."""
    return np.array(list(tomllib.loads(WEIGHTS_FILE.read_text())[name].values())).T
