"""Fit the gate, and find on rows that it has not seen whether it pays and at what threshold."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from schemas.postedit import EditingOutcome
from transforms.postedit.choice import edit_steps, texts_at
from transforms.postedit.distance import outcome, word_errors
from transforms.postedit.editor import propose
from transforms.postedit.gate import Gate
from transforms.postedit.memory import Memory
from transforms.text.terms import Glossary

THRESHOLDS = (0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)
# A higher threshold makes fewer rows worse, which is worth this share of the best gain.
CAUTION = 0.01
# The gain must be this many standard errors. Two would let through one useless model in forty.
LEAST_EVIDENCE = 2.5
# Folds are judged in turn until there are this many rows, so a small set is used whole.
ENOUGH_ROWS = 800


@dataclass(frozen=True)
class Trial:
    """Triples that a memory has not seen, the edits proposed for them, and the errors that each `removed`."""

    rows: pl.DataFrame
    edits: pl.DataFrame
    features: pl.DataFrame

    @classmethod
    def of(cls, rows: pl.DataFrame, memory: Memory, language: str, rewrites: pl.Series | None = None) -> "Trial":
        edits, features = propose(rows, memory, language, rewrites)
        before = word_errors(rows["machine"], rows["edited"])[edits["row"].to_numpy()]
        removed = before - word_errors(edits["result"], rows["edited"], edits["row"])
        return cls(rows, edits.drop("result").with_columns(removed=removed), features)


@dataclass(frozen=True)
class Tuned:
    # Both are None if editing does not beat doing nothing.
    gate: Gate | None
    threshold: float | None
    held_out: EditingOutcome


def tune(trials: list[Trial], languages: tuple[str, str], glossary: Glossary) -> Tuned:
    gate, judged = None, list[pl.DataFrame]()
    texts = {threshold: pl.Series(dtype=pl.String) for threshold in THRESHOLDS}
    for trial in trials:
        others = [other for other in trials if other is not trial and len(other.edits)]
        if not others or sum(map(len, judged)) >= ENOUGH_ROWS:
            continue
        removed = np.concatenate([other.edits["removed"] for other in others])
        gate = Gate.fit(pl.concat(other.features for other in others), removed)
        edits = gate.judge(trial.edits, trial.features).filter(pl.col("gain") >= THRESHOLDS[0])
        steps = edit_steps(trial.rows, edits, languages, glossary)
        judged.append(trial.rows)
        for threshold, found in texts.items():
            found.append(texts_at(trial.rows["machine"], steps, threshold))
    rows = pl.concat(judged or [trial.rows for trial in trials])
    best = _best_threshold(rows, texts) if gate else None
    if best is None:
        return Tuned(None, None, outcome(rows["machine"], rows["machine"], rows["edited"]))
    return Tuned(gate, best, outcome(rows["machine"], texts[best], rows["edited"]))


def _best_threshold(rows: pl.DataFrame, texts: dict[float, pl.Series]) -> float | None:
    before = word_errors(rows["machine"], rows["edited"])
    # The copies of a sentence are one piece of evidence.
    sentences = np.unique(rows["place"].to_numpy(), return_inverse=True)[1]
    gains = {
        threshold: np.bincount(sentences, before - word_errors(found, rows["edited"]))
        for threshold, found in texts.items()
    }
    proven = {
        threshold: gain.sum()
        for threshold, gain in gains.items()
        if gain.sum() > LEAST_EVIDENCE * np.sqrt(np.square(gain).sum())
    }
    good = [threshold for threshold, gain in proven.items() if gain >= (1 - CAUTION) * max(proven.values())]
    return max(good, default=None)
