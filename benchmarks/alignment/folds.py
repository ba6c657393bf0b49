"""Strict F1 against people's alignments, with weights that were fitted without the part that is scored.

    python -m benchmarks.alignment.folds DATA [labse]

A fold is every fourth document of a run, or a quarter of its only one. What a run teaches the aligner needs no
answers, and is learnt once.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.alignment.answers import Bead, by_people, strict_f1
from benchmarks.alignment.fit import ENCODED_RUNS, Example, examples, fit, runs
from transforms.align import weights
from transforms.align.band import Indexes
from transforms.align.documents import best_beads
from transforms.encoder.encoder import SentenceEncoder, load_encoder

FOLDS = 4


def folds_of(run: list[Example], number: int, sentences: Indexes) -> Indexes:
    """The fold of these sentences of a lecture's first track."""
    if len(run) > 1:
        return np.full(len(sentences), number % FOLDS)
    return np.minimum(sentences * FOLDS // len(run[0].weighing.first), FOLDS - 1)


def refitted(found: list[list[Example]], fold: int, start: dict[str, float]) -> list[list[Example]]:
    """The same examples, weighed as the other folds teach. An edge that cannot be wrong teaches nothing."""
    teaching = [
        example._replace(errors=example.errors * (folds_of(run, number, example.weighing.lattice.spans[:, 0]) != fold))
        for run in found
        for number, example in enumerate(run)
    ]
    fitted = fit(teaching, start)
    return [[own._replace(weighing=replace(own.weighing, weights=fitted)) for own in run] for run in found]


def beads_in(run: list[Example], number: int, fold: int) -> set[Bead]:
    beads = [(tuple(ours), tuple(theirs)) for ours, theirs, _ in best_beads(run[number].weighing.posterior)]
    folds = folds_of(run, number, np.cumsum([0, *(len(ours) for ours, _ in beads[:-1])]))
    return {bead for bead, own in zip(beads, folds, strict=True) if own == fold}


def main(data: Path, encoder: SentenceEncoder | None) -> None:
    answers = {folder.name: by_people(folder)[1] for folder in sorted((data / "aligned-by-people").iterdir())}
    found = [
        examples(run, weight, False, encoder if number < ENCODED_RUNS else None)
        for number, (run, weight) in enumerate(runs(data, speech=False))
    ]
    beads: dict[str, list[set[Bead]]] = {name: [set() for _ in own] for name, own in answers.items()}
    for fold in range(FOLDS):
        weighed = refitted(found, fold, weights.SENTENCES)
        if encoder:
            encoded = [[example.encoded(encoder) for example in run] for run in weighed[:ENCODED_RUNS]]
            weighed = refitted(encoded, fold, weights.ENCODED)
        # People's alignments are the first runs.
        for documents, run in zip(beads.values(), weighed, strict=False):
            for number, document in enumerate(documents):
                document |= beads_in(run, number, fold)
    for name, right in answers.items():
        print(f"{name}: strict F1 {strict_f1(beads[name], right):.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), load_encoder(sys.argv[2]) if sys.argv[2:] else None)
