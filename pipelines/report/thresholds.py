"""The filters' thresholds: which rows lie nearest to each, and how many another value would lose or bring back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import BaseModel

from pipelines.report.picks import Pick, lowest
from schemas import columns
from transforms.filters.adequacy.decide import CHANCE
from transforms.filters.base import Filter, Scores
from transforms.filters.checks import approved

NEAREST = 3

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Threshold:
    setting: str
    # What a score is, with `{}` in its place.
    wording: str
    score: Callable[[Scores], pl.Expr]
    # The values to try, beside the run's own.
    values: tuple[float, ...]
    of_pair: bool = False
    # Whether rows fail below it rather than above, and whether they fail on it too.
    is_floor: bool = False
    fails_on_it: bool = False

    @property
    def reason(self) -> str:
        return self.setting.partition(".")[0]

    def fails(self, scores: NDArray[Any], value: float) -> Mask:
        return scores < value if self.is_floor else scores >= value if self.fails_on_it else scores > value


def _named(name: str) -> Callable[[Scores], pl.Expr]:
    return lambda scores: scores[name]


def _one_sided_repeats(scores: Scores) -> pl.Expr:
    sides = [side["repeated"] for side in scores.sides]
    return pl.when(pl.max_horizontal(sides) > 3 * pl.min_horizontal(sides)).then(pl.max_horizontal(sides))


def _foreign_words(scores: Scores) -> pl.Expr:
    return pl.when(scores["other"].is_not_null()).then(scores["words"])


def _chance(scores: Scores) -> pl.Expr:
    return pl.col(columns.measure(scores.languages, CHANCE))


ADEQUACY = Threshold("adequacy.threshold", "score {}", _chance, (0.1, 0.3, 0.5, 0.7, 0.9), of_pair=True, is_floor=True)
THRESHOLDS = (
    Threshold("length.min_words", "words: {}", _named("words"), (1, 2, 3, 5), is_floor=True),
    Threshold("length.max_words", "words: {}", _named("words"), (50, 80, 100, 150, 200, 300)),
    Threshold("length.max_letters", "longest word: {}", _named("longest"), (20, 30, 50, 80, 120)),
    Threshold("untranslated.max_share", "share copied: {}", _named("copied"), (0.5, 0.7, 0.85, 0.95), of_pair=True),
    Threshold(
        "script.min_share", "share in its script: {}", _named("share"), (0.05, 0.1, 0.2, 0.4, 0.6), is_floor=True
    ),
    Threshold("glyphs.max_faults", "faults: {}", _named("faults"), (0, 1, 2, 5)),
    Threshold("loop.max_words", "repeated words: {}", _one_sided_repeats, (2, 4, 8, 16), of_pair=True),
    Threshold("loop.max_words_alone", "repeated words: {}", _named("repeated"), (8, 16, 24, 48)),
    Threshold("language.min_words", "words: {}", _foreign_words, (2, 3, 5, 8, 12), fails_on_it=True),
    Threshold("ratio.max", "length ratio {}", _named("ratio"), (1.5, 1.8, 2, 2.2, 2.5, 3, 4), of_pair=True),
    ADEQUACY,
)


class ThresholdSummary(BaseModel):
    # For each of the threshold's values: kept rows that would fail, and rejected ones that would pass every threshold.
    lost: list[int]
    regained: list[int]
    nearest_kept: list[Pick]
    nearest_rejected: list[Pick]


def try_thresholds(
    rows: pl.DataFrame, members: tuple[str, ...], fates: dict[str, Mask], filters: Sequence[Filter]
) -> dict[str, ThresholdSummary]:
    """`rows` are a shard's, with their scores. `fates` marks those that were `kept`, and those of each reason."""
    by_reason = {found.reason: found for found in filters}
    used = [
        threshold
        for threshold in THRESHOLDS
        if (threshold is ADEQUACY or threshold.reason in by_reason) and (len(members) > 1 or not threshold.of_pair)
    ]
    table = rows.select(*(_worst_score(threshold, members) for threshold in used), approved=approved(members, members))
    scores = {threshold: table[threshold.setting].to_numpy() for threshold in used}
    none = np.zeros(len(rows), np.bool_)
    # Adequacy's threshold differs from source to source, so its verdicts tell which rows fail it.
    failing = {
        threshold: fates.get("adequacy", none)
        if threshold is ADEQUACY
        else threshold.fails(scores[threshold], getattr(by_reason[threshold.reason], threshold.setting.split(".")[1]))
        for threshold in used
    }
    failures = np.asarray(np.sum(list(failing.values()), axis=0, dtype=np.uint8))
    filtered = fates.get("kept", none) & ~rows["given"].fill_null(False).to_numpy()
    unapproved = filtered & ~table["approved"].fill_null(False).to_numpy()
    ids, found = rows["id"].to_numpy(), {}
    for threshold, score in scores.items():
        yields = threshold is ADEQUACY or by_reason[threshold.reason].yields_to_people
        # No value would drop a row that has no score, or none of what a ceiling counts.
        scored = ~np.isnan(score) if threshold.is_floor else score > 0
        kept = np.flatnonzero(scored & ~failing[threshold] & (unapproved if yields else filtered))
        rejected = np.flatnonzero(fates.get(threshold.reason, none) & failing[threshold] & scored)
        of_kept, of_rescuable = score[kept], score[rejected[failures[rejected] == 1]]
        sign = -1 if threshold.is_floor else 1
        found[threshold.setting] = ThresholdSummary(
            lost=[int(np.count_nonzero(threshold.fails(of_kept, value))) for value in threshold.values],
            regained=[int(np.count_nonzero(~threshold.fails(of_rescuable, value))) for value in threshold.values],
            nearest_kept=lowest(kept, ids, NEAREST, -sign * of_kept.astype(np.float64)),
            nearest_rejected=lowest(rejected, ids, NEAREST, sign * score[rejected].astype(np.float64)),
        )
    return found


@cache
def _worst_score(threshold: Threshold, members: tuple[str, ...]) -> pl.Expr:
    groups = combinations(members, 2 if threshold.of_pair else 1)
    scores = [threshold.score(Scores(threshold.reason, group)) for group in groups]
    return (pl.min_horizontal if threshold.is_floor else pl.max_horizontal)(scores).alias(threshold.setting)
