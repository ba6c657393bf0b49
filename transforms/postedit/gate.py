"""The gate: boosted trees that predict how many word errors an edit removes, and the least prediction to act on."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from transforms import storage
from transforms.imports import hidden

with hidden(["sklearn"]):
    import xgboost

GATE_FILE = "gate.json"
# Other sizes and rates moved TER by under 0.1.
TREES = 300
PARAMETERS = {"eta": 0.05, "max_depth": 8, "subsample": 0.7, "colsample_bytree": 0.4, "max_bin": 64, "lambda": 10}
# One loop that is cut can be worth a hundred words, and must not outweigh a hundred other edits.
LARGEST_GAIN = 4
# A leaf rests on one edit in this many, within these bounds.
LEAF_SHARE, SMALLEST_LEAF, LARGEST_LEAF = 2000, 3, 60
# A worker of a build has one. The trees are the same on any number.
THREADS = pl.thread_pool_size()
# With fewer edits, waking the threads takes longer than their work.
FEWEST_FOR_THREADS = 50_000


@dataclass(frozen=True)
class Gate:
    trees: xgboost.Booster

    @classmethod
    def fit(cls, features: pl.DataFrame, gains: NDArray[np.float64]) -> "Gate":
        leaf = min(max(len(gains) // LEAF_SHARE, SMALLEST_LEAF), LARGEST_LEAF)
        threads = THREADS if len(gains) >= FEWEST_FOR_THREADS else 1
        table = xgboost.QuantileDMatrix(
            features.to_numpy(),
            gains.clip(-LARGEST_GAIN, LARGEST_GAIN),
            feature_names=features.columns,
            max_bin=PARAMETERS["max_bin"],
            nthread=threads,
        )
        return cls(xgboost.train({**PARAMETERS, "min_child_weight": leaf, "nthread": threads}, table, TREES))

    def judge(self, edits: pl.DataFrame, features: pl.DataFrame) -> pl.DataFrame:
        """Add the expected `gain` of each edit."""
        gains = self.trees.inplace_predict(features.select(self.trees.feature_names).to_numpy()) if len(edits) else []
        gain, digits = pl.col("gain"), pl.col("digits")
        edits = edits.with_columns(gain=pl.Series(gains, dtype=pl.Float64))
        # A sentence with two kinds of digits is worse than one with either.
        return edits.with_columns(gain=pl.when(digits).then(gain.mean().over("row", digits)).otherwise(gain))

    def save(self, folder: Path) -> None:
        storage.write_bytes(str(folder / GATE_FILE), bytes(self.trees.save_raw("json")))

    @classmethod
    def load(cls, folder: Path) -> "Gate":
        return cls(xgboost.Booster({"nthread": THREADS}, model_file=bytearray((folder / GATE_FILE).read_bytes())))
