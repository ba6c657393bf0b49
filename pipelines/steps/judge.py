"""Split and filter each part, then settle duplicates and leaks across all of them."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

import polars as pl

from pipelines.core.records import Exclusions
from pipelines.core.shuffle import Scattered, Span, buckets, collect, scatter, scatter_by_key
from pipelines.core.step import Gather, Record, Step, of_type
from pipelines.core.work import Work, cached_map
from pipelines.job import Job
from pipelines.steps.lexicons import load_model
from pipelines.steps.measure import Learnt, Measured, rule_settings, scored_rows
from pipelines.steps.read import load_exclusions
from schemas.languages import corpora
from transforms.filters.base import Cells
from transforms.filters.meaning import judge_meaning
from transforms.filters.verdict import verdicts
from transforms.splits.assign import SplitPlan, assign_splits, plan_splits
from transforms.splits.deduplicate import CLAIM, claims, settle
from transforms.splits.exclusion import excluded
from transforms.splits.near_duplicates import talks


class ToJudge(Record):
    measured: Measured
    lexicons: dict[str, str]
    splits: SplitPlan
    exclusions: tuple[str, ...]


class NearDuplicates(Record):
    talks: list[list[str]]


class Judged(Record):
    measured: Measured
    verdicts: str
    claims: Scattered
    # Cells of each language that passed the filters and are bound for train.
    training_cells: dict[str, int]


class Bucket(Record):
    # One span of claims for each part, in the parts' order.
    spans: list[Span]


class Losses(Record):
    # One slice for each part.
    slices: Scattered


def judge_steps(job: Job) -> list[Step]:
    settings = job.settings
    adequacy = settings.adequacy.model_dump(include={"threshold", "model", "model_threshold"})
    shares = settings.split, bool(settings.dev), bool(settings.test)
    return [
        Gather("Choose splits", (Measured, Learnt, Exclusions), partial(choose_splits, job)),
        cached_map(job, "Filter", ToJudge, judge, rule_settings(settings), adequacy, shares),
        Gather("Group keys", Judged, group_keys),
        cached_map(job, "Remove duplicates and leaks", Bucket, settle_bucket),
    ]


def choose_splits(job: Job, records: list[Measured | Learnt | Exclusions]) -> Iterator[Record]:
    work = Work(job)
    parts = sorted(of_type(records, Measured), key=lambda found: found.part.order)
    learnt = sorted(of_type(records, Learnt), key=lambda found: found.pair)
    exclusions = tuple(sorted(record.file for record in of_type(records, Exclusions)))
    yield from learnt
    if not parts:
        return
    groups = []
    if files := [part.signatures for part in parts if part.signatures]:
        lectures = pl.concat(map(work.get_frame, files))
        groups = talks(lectures["name"].to_list(), lectures["signature"].to_numpy(), job.settings.split.near_duplicate)
    yield NearDuplicates(talks=[group for group in groups if len(group) > 1])
    splits = plan_splits(pl.concat(work.get_frame(part.census) for part in parts), groups, job.settings)
    for part in parts:
        yield ToJudge(
            measured=part, lexicons={found.pair: found.file for found in learnt}, splits=splits, exclusions=exclusions
        )


def judge(work: Work, task: ToJudge) -> Iterator[Record]:
    settings, languages = work.job.settings, work.job.languages
    rows = scored_rows(work, task.measured)
    rows = rows.with_columns(assign_splits(rows, task.splits, settings))
    cells = {code: Cells(code, rows[code]) for code in languages}
    for first, second in combinations(languages, 2):
        pair = f"{first}-{second}"
        model = load_model(work.job, task.lexicons[pair], pair) if pair in task.lexicons else None
        rows = rows.hstack(judge_meaning(rows, cells[first], cells[second], model, settings))
    test_keys = load_exclusions(work, task.exclusions)
    for code in languages:
        found = excluded(rows[code], rows[f"{code}.key"].to_numpy(), code, test_keys) if len(test_keys) else False
        rows = rows.with_columns(pl.lit(found).alias(f"{code}.excluded"))
    decided = verdicts(rows, task.splits.people_only, settings)
    made = claims(rows.with_columns(decided), languages, duplicates="duplicate" not in settings.skip)
    yield Judged(
        measured=task.measured,
        verdicts=work.put_frame(decided),
        claims=scatter_by_key(work, made),
        training_cells={code: int(decided.select(for_training(code, languages).sum()).item()) for code in languages},
    )


def for_training(code: str, languages: tuple[str, ...]) -> pl.Expr:
    """Whether a row's cell in this language is bound for some corpus's train split, over verdicts."""
    kept = [f"{corpus}.kept" for corpus, members in corpora(languages).items() if code in members]
    return pl.any_horizontal(kept) & (pl.col("split") == "train")


def in_order(parts: list[Judged]) -> list[Judged]:
    return sorted(parts, key=lambda judged: judged.measured.part.order)


def group_keys(parts: list[Judged]) -> Iterator[Record]:
    yield from parts
    yield from (Bucket(spans=spans) for spans in buckets([judged.claims for judged in in_order(parts)]))


def settle_bucket(work: Work, bucket: Bucket) -> Iterator[Record]:
    records, parts = collect(work, bucket.spans, CLAIM)
    places, losses = settle(records, work.job.languages)
    yield Losses(slices=scatter(work, losses, parts[places], len(bucket.spans)))
