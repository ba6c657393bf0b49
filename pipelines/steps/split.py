"""Give each row a split."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from pipelines.core.records import Keyed, Part, Record, Reported
from pipelines.core.step import Gather, Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from pipelines.steps.exclusions import Exclusions, load_exclusions
from pipelines.steps.filter import Verdicts
from pipelines.steps.measure import PartScores
from schemas import columns
from schemas.part import by_people
from transforms.splits.assign import SplitPlan, assign_splits, census, plan_splits
from transforms.splits.deduplicate import claims
from transforms.splits.exclusion import excluded
from transforms.splits.near_duplicates import signatures, talks
from transforms.splits.verdicts import reject
from transforms.text.words import find_words


class Census(Record):
    counts: str
    signatures: str | None


class Splits(Record):
    plan: SplitPlan


class Claims(Keyed):
    """Each kept row's claim to be the copy that stays."""


def split_steps(job: Job) -> list[Step]:
    shares = "pairs", "split", "dev", "test"
    return [
        Map("Count lectures", count, takes=Part, gives=(Census,), settings=("pairs",)),
        Gather("Choose splits", choose, reads=(Census,), gives=(Splits, Reported), settings=shares),
        Map(
            "Split",
            split,
            takes=Part,
            joins=(PartScores, Verdicts),
            reads=(Splits, Exclusions),
            gives=(Verdicts, Claims),
            settings=(*shares, "skip"),
        ),
    ]


def count(work: Work, part: Part) -> Iterator[Record]:
    rows, found = work.get_part(part), None
    if rows["lecture"].any():
        names = rows["document"].unique().sort()
        lectures = names.search_sorted(rows["document"]).to_numpy()
        found = pl.concat(
            pl.DataFrame({"name": names, "signature": signatures(find_words(rows[code]), lectures, len(names))})
            for code in work.languages
        )
    yield Census(
        counts=work.put_frame(census(rows, work.settings.corpora)),
        signatures=None if found is None else work.put_frame(found),
    )


def choose(work: Work) -> Iterator[Record]:
    if not (parts := work.all(Census)):
        return
    groups = []
    if files := [part.signatures for part in parts if part.signatures]:
        lectures = pl.concat(map(work.get_frame, files)).sort("name", maintain_order=True)
        groups = talks(lectures["name"].to_list(), lectures["signature"].to_numpy(), work.settings.split.near_duplicate)
    yield Reported(field="documents.near_duplicates", value=[group for group in groups if len(group) > 1])
    yield Splits(plan=plan_splits(pl.concat(work.get_frame(part.counts) for part in parts), groups, work.settings))


def split(work: Work, part: Part) -> Iterator[Record]:
    settings, plan, test_keys = work.settings, work.one(Splits).plan, load_exclusions(work)
    rows, verdicts = work.get_part(part, work.one(PartScores)), work.get_frame(work.one(Verdicts).file)
    rows = rows.with_columns(assign_splits(rows, plan, settings))
    verdicts = verdicts.with_columns(rows["split"])
    for corpus, members in settings.corpora.items():
        for code in members if len(test_keys) else ():
            found = (
                excluded(rows[code], rows[columns.key(code)].to_numpy(), code, test_keys) & ~rows["given"].to_numpy()
            )
            verdicts = reject(verdicts, corpus, pl.Series(np.flatnonzero(found)), "excluded", f"{code}: in a test set")
        if corpus in plan.people_only:
            places = (
                rows.select(~pl.col("given") & (pl.col("split") != "train") & ~by_people(members))
                .to_series()
                .arg_true()
            )
            verdicts = reject(
                verdicts, corpus, places, "machine-held-out", "its place was in " + rows["split"].gather(places)
            )
    yield work.attach(Verdicts, part, verdicts)
    made = claims(
        rows.with_columns(verdicts), settings.languages, settings.corpora, duplicates="duplicate" not in settings.skip
    )
    yield work.put_keyed(Claims, made, part.order)
