"""How often short tracks are taken for one lecture, when they are and when they are not.

    python -m benchmarks.alignment.unrelated DATA

DATA has `test-flores200`, `lectures-3b1b` and `documents-pratham-stories`. Last come refitted weights for
`transforms/align/weights.py`.
"""

import random
import sys
from collections.abc import Iterator
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import polars as pl
from scipy.optimize import minimize

from benchmarks.alignment.answers import LINES, translated_lines
from transforms.align import weights
from transforms.align.learn import Lecture, learn_model
from transforms.align.same_lecture import LONGEST_SHORT, lecture_features, lecture_strength
from transforms.align.track import Track
from transforms.align.weighing import weigh_tracks
from transforms.text.normalise import normalise
from transforms.text.sentences.boundaries import sentence_starts

SOURCES = [
    *product(["flores"], ["hi", "te", "ta", "ru", "ja", "de", "zh"]),
    *product(["3b1b", "stories"], ["hi", "bn"]),
]
SIZES, TRIALS, RUN_LINES = (1, 2, 3, 4, 6, 10), 24, 480


def lecture_of(language: str, ours: list[tuple[str, str]], theirs: list[tuple[str, str]]) -> Lecture:
    def track(code: str, lines: list[str]) -> Track:
        text = normalise(pl.Series([" ".join(" ".join(lines).split())]))[0]
        cuts = pairwise([*sentence_starts(text, code), len(text)])
        return Track(code, pl.DataFrame({"text": [text[start:stop].strip() for start, stop in cuts]}))

    return track("en", [line for line, _ in ours]), track(language, [line for _, line in theirs])


def trials(lines: list[tuple[str, str]], language: str, chance: random.Random) -> Iterator[dict[str, float]]:
    """Each pair of tracks is judged alone, and every other one also by what a run of other lectures has taught."""
    taught, lines = lines[: min(RUN_LINES, len(lines) // 2)], lines[min(RUN_LINES, len(lines) // 2) :]
    parts = (taught[start : start + LINES] for start in range(0, len(taught), LINES))
    run = learn_model([lecture_of(language, part, part) for part in parts])
    for size, trial, related in product(SIZES, range(TRIALS), (True, False)):
        ours, theirs = (lines[start : start + size] for start in chance.sample(range(0, len(lines) - size, size), 2))
        # Some writers and recognisers put no commas.
        ours = [(line if trial % 6 else line.replace(",", ""), translation) for line, translation in ours]
        lecture = lecture_of(language, ours, ours if related else theirs)
        for model in (learn_model([lecture]), run)[: 1 + trial % 2]:
            weighing = weigh_tracks(model, *lecture)
            if weighing.spoken is None and max(map(len, lecture)) <= LONGEST_SHORT:
                facts = {"related": related, "alone": model is not run, "sentences": min(map(len, lecture))}
                yield facts | {"paired": lecture_strength(model, *lecture, weighing) >= 1} | lecture_features(weighing)


def main(data: Path) -> None:
    chance = random.Random(0)
    found = pl.DataFrame(
        trial for source, code in SOURCES for trial in trials(translated_lines(data, source, code), code, chance)
    )
    print("Shares that are paired. 2 sentences stands for up to 2, and 4 for 4 or more.")
    sizes = found.group_by("alone", pl.col("sentences").clip(2, 4))
    paired = pl.col("paired")
    shares = {"related": paired.filter("related").mean(), "unrelated": paired.filter(~pl.col("related")).mean()}
    print(sizes.agg(pl.len(), **shares).sort("alone", "sentences"))
    names = list(weights.SHORT_LECTURE)
    signed = found[names].to_numpy() * np.where(found["related"].to_numpy(), 1, -1)[:, None]
    best = minimize(lambda values: np.logaddexp(0, -signed @ values).sum() + values @ values / 2, np.zeros(len(names)))
    print(f"SHORT_LECTURE = {dict(zip(names, best.x.round(2).tolist(), strict=True))}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
