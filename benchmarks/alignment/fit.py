"""Fit the weights of the aligner's second pass, and print them as `transforms/align/weights.py` has them.

    python -m benchmarks.alignment.fit DATA SENTENCES|SPEECH|ENCODED

DATA has `aligned-by-people`, `test-flores200` and `lectures-3b1b`. The weights make the right paths as likely as
they can. They also shape what the aligner learns from a run, so fit twice after a large change.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from benchmarks.alignment.answers import Answered, by_people, laid_out, translated_lines
from transforms.align import weights
from transforms.align.features import weigh
from transforms.align.lattice import Floats, Lattice, Posterior
from transforms.align.learn import learn_model
from transforms.align.meaning import with_encoder
from transforms.align.weighing import weigh_tracks
from transforms.encoder.encoder import SentenceEncoder, load_encoder

# A lattice may lack the right path, and an answer may be wrong, so wrong edges are only this much less welcome.
ERROR_COST = 6.0
# People's alignments are few, and are what the aligner is for.
PEOPLES_WEIGHT = 3.0
# Keeps a weight that the data says little about near what theory gives it, or else near zero.
PENALTY = 4.0
EXPECTED = {
    "misfit": -1.2,
    "sharpness": 1.0,
    "second_pass": 1.0,
    "paragraph_inside": 1.0,
    "paragraph_at_end": 0.7,
    "shape": 0.7,
}
# No timed lectures have answers. Their scores are log-likelihood ratios already.
FIXED = {
    "times": 1.0,
    "pause": 2.0,
    "likely_first": 1.5,
    "possibly_first": 0.5,
    "never_first": -1.5,
    "likely_last": 1.0,
    "never_last": -1.5,
}


class Example(NamedTuple):
    lattice: Lattice
    features: dict[str, Floats]
    errors: Floats
    weight: float


def examples(run: list[Answered], weight: float, speech: bool, encoder: SentenceEncoder | None = None) -> list[Example]:
    model = learn_model([(lecture.first, lecture.second) for lecture in run], encoder=encoder, cut_speech=speech)
    found = []
    for lecture in run:
        weighing = weigh_tracks(model, lecture.first, lecture.second, cut_speech=speech)
        weighing = with_encoder(weighing, model, encoder) if encoder else weighing
        if (weighing.spoken is not None) == speech:
            errors = lecture.errors(weighing.first, weighing.second, weighing.lattice.spans)
            found.append(Example(weighing.lattice, weighing.features, errors, weight))
    return found


def fit(found: list[Example], start: dict[str, float], names: list[str]) -> dict[str, float]:
    names = [name for name in names if name not in FIXED]
    tables = [np.stack([example.features[name] for name in names], axis=1).astype(np.float64) for example in found]
    scales = np.sqrt(np.mean([np.mean(table**2, axis=0) for table in tables], axis=0)) + 0.1
    expected = np.array([EXPECTED.get(name, 0.0) for name in names])

    fixed = {name: value for name, value in FIXED.items() if name in found[0].features}
    given = [weigh(example.features, fixed) if fixed else 0.0 for example in found]

    def loss(scaled: Floats) -> tuple[float, Floats]:
        values = scaled / scales
        total, slope = PENALTY * (values - expected) @ (values - expected) / 2, PENALTY * (values - expected)
        for example, table, known in zip(found, tables, given, strict=True):
            scores = known + table @ values
            every, right = (Posterior(example.lattice, scores - cost * example.errors) for cost in (0, ERROR_COST))
            total += example.weight * (every.total - right.total)
            slope += example.weight * (every.edges - right.edges) @ table
        return total, slope / scales

    first = np.array([start.get(name, 0.0) for name in names]) * scales
    best = minimize(loss, first, jac=True, method="L-BFGS-B", options={"maxiter": 120, "maxcor": 40, "ftol": 1e-6})
    return dict(zip(names, (best.x / scales).round(3).tolist(), strict=True)) | fixed


def runs(data: Path, kind: str) -> Iterator[tuple[list[Answered], float]]:
    """Lectures that are learnt from together, and their weight. Small runs teach what to believe without a lexicon."""
    flores = {code: translated_lines(data, "flores", code) for code in ("hi", "bn", "ta", "ml", "ru", "de")}
    talks = {code: translated_lines(data, "3b1b", code) for code in ("hi", "bn")}
    if kind == "SPEECH":
        for side in (0, 1):
            yield list(laid_out(flores["bn"][:800], "bn", spoken=side)), 1
            yield list(laid_out(flores["ml"][:600], "ml", spoken=side)), 1
            yield list(laid_out(talks["bn"][:600], "bn", spoken=side)), 1
            yield list(laid_out(talks["hi"][:240], "hi", spoken=side, stops=0.4)), 1
            for lecture in (
                *laid_out(flores["hi"][:120], "hi", spoken=side),
                *laid_out(talks["hi"][240:400], "hi", spoken=side),
            ):
                yield [lecture], 1
        return
    for folder in sorted((data / "aligned-by-people").iterdir()):
        yield by_people(folder)[0], PEOPLES_WEIGHT
    yield list(laid_out(flores["ta"], "ta")), 1
    yield list(laid_out(talks["hi"][:1000], "hi", recut=0.05)), 1
    yield list(laid_out(flores["de"][:600], "de", recut=0.12)), 1
    if kind == "SENTENCES":
        yield list(laid_out(flores["hi"], "hi", paragraphs=True)), 1
        yield list(laid_out(flores["ru"][:600], "ru", paragraphs=True, recut=0.12)), 1
        for lecture in (*laid_out(flores["bn"][:400], "bn", recut=0.1), *laid_out(talks["bn"][:600], "bn", recut=0.1)):
            yield [lecture], 1


def main(data: Path, kind: str) -> None:
    encoder = load_encoder("labse") if kind == "ENCODED" else None
    found = [
        example for run, weight in runs(data, kind) for example in examples(run, weight, kind == "SPEECH", encoder)
    ]
    print(f"{kind} = {fit(found, getattr(weights, kind), list(found[0].features))}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
