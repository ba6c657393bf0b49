"""Fit the adequacy filter's fixed weights, and show how they do on sets that they were not fitted on.

    python -m benchmarks.cleaning DATA [--write] [--encoder labse]

`benchmarks/cleaning_sets.py` names the public files that DATA holds.
"""

import argparse
import tomllib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.cleaning_sets import RIGHT, UNLABELLED, LabelledSet, labelled_sets
from transforms.encoder.encoder import SentenceEncoder, load_encoder
from transforms.filters.adequacy.chance import chances, choose_threshold, estimate_shares
from transforms.filters.adequacy.features import Floats
from transforms.filters.adequacy.learning import fit_adequacy
from transforms.filters.adequacy.model import FEWEST_WORDS, SIGNS, WEIGHTS_FILE
from transforms.filters.adequacy.second_opinion import ENCODER_SIGNS, encoder_signs, reference_cosines
from transforms.filters.adequacy.surface import SURFACE, surface_features
from transforms.filters.cells import Cells
from transforms.filters.choose import choose_filters

FOLDS, RIDGE, NEWTON_STEPS = 4, 3.0, 15
# A set counts as no more rows than this, and one that people labelled counts double.
MOST_ROWS = 2000
# Beside ParaCrawl's, whose labelled rows are all embedded.
EMBEDDED_SETS, EMBEDDED_RIGHT_ROWS = ("flores-hi", "flores-ta", "bible-bn", "wmt-hi"), 250
HEADER = """# The weight of each sign in the log-odds that a pair is unrelated, and that it is a near miss.
# Written by `python -m benchmarks.cleaning`, from ParaCrawl's human evaluations (release 3, CC BY-SA 4.0) and from
# public translations with made-up noise.
"""


@dataclass
class Measured:
    labelled: LabelledSet
    passed: NDArray[np.bool_]
    scored: NDArray[np.bool_]
    signs: Floats
    # How much each row counts when weights are fitted.
    counts: Floats


def measured(labelled: LabelledSet) -> Measured:
    texts = {"en": labelled.rows["en"], labelled.language: labelled.rows["text"]}
    passed = ~np.any([np.asarray(filter_.rejects(texts)) for filter_ in choose_filters()], axis=0)
    first, second = (Cells(*item) for item in texts.items())
    scored = passed & (first.words.counts + second.words.counts >= FEWEST_WORDS)
    rows = np.arange(scored.sum(), dtype=np.uint32)
    model = fit_adequacy(first.take(scored), second.take(scored), {"": rows}, np.full(len(rows), np.nan))
    stretch = model.stretches(first, second, {"": np.arange(len(scored), dtype=np.uint32)}, scored)
    weight = min(1, MOST_ROWS / len(scored)) * (1 + labelled.name.startswith("paracrawl"))
    counts = weight * (scored & (labelled.rows["label"].to_numpy() != UNLABELLED))
    signs = np.hstack([model.signs(first, second, stretch), surface_features(first, second, stretch)])
    return Measured(labelled, passed, scored, signs, counts)


def fit(sets: list[Measured]) -> Floats:
    """A multinomial regression. Each set's own shares of noise are offsets, so the weights give likelihood ratios."""
    labels = [np.maximum(found.labelled.rows["label"].to_numpy(), RIGHT) for found in sets]
    shares = [
        np.bincount(y, found.counts, 3) / found.counts.sum() + 0.005 for y, found in zip(labels, sets, strict=True)
    ]
    offsets = np.concatenate([np.tile(np.log(p[1:] / p[0]), (len(y), 1)) for p, y in zip(shares, labels, strict=True)])
    signs, counts = np.concatenate([found.signs for found in sets]), np.concatenate([found.counts for found in sets])
    truth = np.eye(3)[np.concatenate(labels)][:, 1:]
    weights = np.zeros((2, signs.shape[1]))
    for _ in range(NEWTON_STEPS):
        odds = np.exp(np.minimum(signs @ weights.T + offsets, 30))
        predicted = odds / (1 + odds.sum(axis=1, keepdims=True))
        gradient = (counts * (truth - predicted).T) @ signs - RIDGE * weights
        spread = [[counts * predicted[:, j] * ((j == k) - predicted[:, k]) for k in range(2)] for j in range(2)]
        curvature = np.block([[(signs.T * part) @ signs for part in row] for row in spread])
        weights += 0.7 * np.linalg.solve(curvature + RIDGE * np.eye(weights.size), gradient.ravel()).reshape(2, -1)
    return np.round(weights, 3)


def held_out(sets: list[Measured]) -> list[Floats]:
    """Each set's log-odds, by weights that were fitted without it. The four of ParaCrawl come first, one to a fold."""
    weights = [fit([found for number, found in enumerate(sets) if number % FOLDS != fold]) for fold in range(FOLDS)]
    return [weights[number % FOLDS] @ found.signs.T for number, found in enumerate(sets)]


def with_encoder(found: Measured, log_odds: Floats, encoder: SentenceEncoder) -> Measured:
    rows, asked, counts = found.labelled.rows, found.counts > 0, found.counts.copy()
    right = asked & (rows["label"].to_numpy() == RIGHT)
    if found.labelled.name in EMBEDDED_SETS:
        asked &= ~right | (np.cumsum(right) <= EMBEDDED_RIGHT_ROWS)
        counts = asked * np.where(right, right.sum() / EMBEDDED_RIGHT_ROWS, 1) * counts
    likely = asked & (log_odds.max(axis=0) < np.median(log_odds.max(axis=0)[found.scored]))
    reference = reference_cosines(encoder, rows["en"].filter(likely), rows["text"].filter(likely))
    cosines = np.full(len(rows), reference[0])
    cosines[asked] = encoder.cosines(rows["en"].filter(asked), rows["text"].filter(asked))
    return Measured(found.labelled, found.passed, asked, encoder_signs(log_odds, cosines, reference), counts)


def report(sets: list[Measured], log_odds: list[Floats], *, encoder: bool = False) -> None:
    totals = np.zeros((2, 2))
    for found, odds in zip(sets, log_odds, strict=True):
        chance = chances(odds, estimate_shares(odds[:, found.scored]))
        threshold = choose_threshold(chance[found.scored], 1, encoder=encoder)
        kept = found.passed & (~found.scored | (chance >= threshold))
        marks = found.labelled.rows["mark"].to_numpy()
        shares = ", ".join(f"{mark} {kept[marks == mark].mean():.1%}" for mark in np.unique(marks))
        print(f"{found.labelled.name}: threshold {threshold}; kept: {shares}")
        totals += [[kept[marks == mark].sum(), (marks == mark).sum()] for mark in "VA"]
    valid, misaligned = totals[:, 0] / totals[:, 1]
    print(f"ParaCrawl: {valid:.1%} of valid pairs kept, {1 - misaligned:.1%} of misaligned ones removed")


def write(name: str, signs: tuple[str, ...], weights: Floats) -> None:
    tables = tomllib.loads(WEIGHTS_FILE.read_text()) | {name: dict(zip(signs, weights.T.tolist(), strict=True))}
    sections = (
        f"\n[{key}]\n" + "".join(f'"{sign}" = {pair}\n' for sign, pair in table.items())
        for key, table in tables.items()
    )
    WEIGHTS_FILE.write_text(HEADER + "".join(sections))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the product's weights")
    parser.add_argument("--encoder", help="also fit the weights of an encoder's cosine")
    arguments = parser.parse_args()
    sets = [measured(labelled) for labelled in labelled_sets(arguments.data)]
    report(sets, log_odds := held_out(sets))
    if arguments.write:
        write("signs", (*SIGNS, *SURFACE), fit(sets))
    if arguments.encoder:
        embedded = [
            with_encoder(found, odds, load_encoder(arguments.encoder))
            for found, odds in zip(sets, log_odds, strict=True)
            if found.labelled.name.startswith(("paracrawl", *EMBEDDED_SETS))
        ]
        report(embedded, held_out(embedded), encoder=True)
        if arguments.write:
            write("encoder", ENCODER_SIGNS, fit(embedded))


if __name__ == "__main__":
    main()
