"""The report's tables: the funnel, what other thresholds would keep, and kept rows by domain, source and licence."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from pipelines.output.advice import remedies
from pipelines.report.summary import KEPT
from pipelines.report.thresholds import Threshold, ThresholdSummary
from schemas.manifest import Corpus, Manifest

KINDS = {"subtitles": "subtitles", "transcript": "PDFs and prose", "bitext": "bitexts"}

Labels = tuple[str | None, ...]


@dataclass(frozen=True)
class FunnelStage:
    reason: str
    meaning: str
    remedies: list[str]
    lost: int
    left: int


def funnel(corpus: Corpus, manifest: Manifest) -> list[FunnelStage]:
    stages, left = [], corpus.read
    for reason in manifest.reasons:
        if lost := corpus.rejected.get(reason):
            left -= lost
            stages.append(FunnelStage(reason, manifest.reasons[reason].meaning, remedies(reason, manifest), lost, left))
    return stages


def kept_by(counts: pl.DataFrame, members: Sequence[str], *labels: str) -> list[dict[str, Any]]:
    """Kept rows, their lectures and their words in each language, the largest group first."""
    lectures = pl.col("document").filter(pl.col("kind") != "bitext").n_unique().alias("lectures")
    groups = counts.filter(fate=KEPT).group_by(labels or "fate").agg(lectures, pl.col("rows", *members).sum())
    return groups.sort(-pl.col("rows"), *labels).to_dicts()


@dataclass(frozen=True)
class ThresholdTrial:
    value: float | None
    is_current: bool
    regained: int = 0
    lost: int = 0


def trials(threshold: Threshold, found: ThresholdSummary, manifest: Manifest) -> list[ThresholdTrial]:
    """The run's own value among the others. It is None where each source has its own."""
    table, key = threshold.setting.split(".")
    current = manifest.settings.get(table, {}).get(key)
    tried = zip(threshold.values, found.regained, found.lost, strict=True)
    others = [ThresholdTrial(value, False, regained, lost) for value, regained, lost in tried if value != current]
    return sorted([ThresholdTrial(current, True), *others], key=lambda trial: trial.value or 0)


def licences(manifest: Manifest) -> list[tuple[Labels, int]]:
    """Kept rows by licence, source and course."""
    rows: Counter[Labels] = Counter()
    for credit in manifest.credits:
        rows[credit.licence, credit.source, credit.course] += credit.rows
    return rows.most_common()
