"""Fit the weights of the aligner's second pass, and print them as `transforms/align/weights.py` has them.

    python -m benchmarks.alignment.fit DATA SENTENCES|SPEECH|ENCODED|ENCODED_SPEECH

DATA has `aligned-by-people`, `test-flores200` and `lectures-3b1b`. The weights make the right paths as likely as
they can. They also shape what the aligner learns from a run, so fit twice after a large change.
"""

import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from benchmarks.alignment.answers import Answered, by_people, laid_out, translated_lines
from transforms.align import weights
from transforms.align.features import weigh
from transforms.align.lattice import Floats, Posterior
from transforms.align.learn import learn_model
from transforms.align.meaning import with_encoder
from transforms.align.model import AlignmentModel
from transforms.align.weighing import Weighing, weigh_tracks
from transforms.encoder.encoder import SentenceEncoder, load_encoder

# A lattice may lack the right path, and an answer may be wrong, so wrong edges are only this much less welcome.
ERROR_COST = 6.0
# People's alignments are few, and are what the aligner is for.
PEOPLES_WEIGHT = 3.0
# The encoder is slow and has few weights, so only the first runs of sentences fit them.
ENCODED_RUNS = 5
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
    lecture: Answered
    model: AlignmentModel
    weighing: Weighing
    errors: Floats
    weight: float

    @classmethod
    def of(cls, lecture: Answered, model: AlignmentModel, weighing: Weighing, weight: float) -> "Example":
        errors = lecture.errors(weighing.first, weighing.second, weighing.lattice.spans)
        return cls(lecture, model, weighing, errors, weight)

    def encoded(self, encoder: SentenceEncoder) -> "Example":
        return Example.of(self.lecture, self.model, with_encoder(self.weighing, self.model, encoder), self.weight)


def examples(run: list[Answered], weight: float, speech: bool, encoder: SentenceEncoder | None = None) -> list[Example]:
    """As the second pass weighs them."""
    model = learn_model([(lecture.first, lecture.second) for lecture in run], encoder=encoder, cut_speech=speech)
    weighed = ((lecture, weigh_tracks(model, lecture.first, lecture.second, cut_speech=speech)) for lecture in run)
    return [Example.of(lecture, model, own, weight) for lecture, own in weighed if (own.spoken is not None) == speech]


def fit(found: list[Example], start: dict[str, float]) -> dict[str, float]:
    features = [example.weighing.features for example in found]
    names = [name for name in features[0] if name not in FIXED]
    tables = [np.stack([own[name] for name in names], axis=1).astype(np.float64) for own in features]
    scales = np.sqrt(np.mean([np.mean(table**2, axis=0) for table in tables], axis=0)) + 0.1
    expected = np.array([EXPECTED.get(name, 0.0) for name in names])

    fixed = {name: value for name, value in FIXED.items() if name in features[0]}
    given = [weigh(own, fixed) if fixed else 0.0 for own in features]

    def loss(scaled: Floats) -> tuple[float, Floats]:
        values = scaled / scales
        total, slope = PENALTY * (values - expected) @ (values - expected) / 2, PENALTY * (values - expected)
        for example, table, known in zip(found, tables, given, strict=True):
            lattice, scores = example.weighing.lattice, known + table @ values
            every, right = (Posterior(lattice, scores - cost * example.errors) for cost in (0, ERROR_COST))
            total += example.weight * (every.total - right.total)
            slope += example.weight * (every.edges - right.edges) @ table
        return total, slope / scales

    first = np.array([start.get(name, 0.0) for name in names]) * scales
    best = minimize(loss, first, jac=True, method="L-BFGS-B", options={"maxiter": 120, "maxcor": 40, "ftol": 1e-6})
    return dict(zip(names, (best.x / scales).round(3).tolist(), strict=True)) | fixed


def runs(data: Path, speech: bool) -> Iterator[tuple[list[Answered], float]]:
    """Lectures that are learnt from together, and their weight. Small runs teach what to believe without a lexicon."""
    flores = {code: translated_lines(data, "flores", code) for code in ("hi", "bn", "ta", "ml", "ru", "de")}
    talks = {code: translated_lines(data, "3b1b", code) for code in ("hi", "bn")}
    if speech:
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
    yield list(laid_out(flores["hi"], "hi", paragraphs=True)), 1
    yield list(laid_out(flores["ru"][:600], "ru", paragraphs=True, recut=0.12)), 1
    yield list(laid_out(talks["hi"][1000:2000], "hi", differing=8)), 1
    for lecture in (*laid_out(flores["bn"][:400], "bn", recut=0.1), *laid_out(talks["bn"][:600], "bn", recut=0.1)):
        yield [lecture], 1


def main(data: Path, kind: str) -> None:
    speech, encoder = kind.endswith("SPEECH"), load_encoder("labse") if kind.startswith("ENCODED") else None
    some = islice(runs(data, speech), ENCODED_RUNS if kind == "ENCODED" else None)
    found = [example for run, weight in some for example in examples(run, weight, speech, encoder)]
    found = [example.encoded(encoder) for example in found] if encoder else found
    print(f"{kind} = {fit(found, getattr(weights, kind))}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
