"""Choose what goes to dev and test, and collect those rows."""

from collections import Counter
from collections.abc import Iterator

import polars as pl

from pipelines.core.records import Part, Record
from pipelines.core.step import Gather, Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from pipelines.steps.filter import Verdicts
from pipelines.steps.measure import PartScores
from pipelines.steps.recall import HELD_OUT, SPLIT_SETTINGS, EarlierDataset, remembered
from pipelines.steps.recognise import KnownTalks
from schemas import columns
from transforms import storage
from transforms.splits.assign import Quota, Talks, choose_keys, choose_lectures, nearest_candidates
from transforms.splits.census import count_documents, find_candidates
from transforms.splits.earlier import held_out_schema
from transforms.splits.held_out import SplitPlan, held_out_lines

# The candidates of this many parts are sorted at a time.
PARTS_AT_ONCE = 64


class InputLectures(Record):
    """With `split.forget`, the documents of input datasets that must each stay in one split."""

    names: list[str]


class Census(Record):
    counts: str
    candidates: str


class ChosenSplits(Record):
    lectures: dict[str, str]
    keys: str
    earlier: str
    people_only: tuple[str, ...]


class HeldOutLines(Record):
    part: Part
    file: str

    def sort_key(self) -> object:
        return self.part.order


def split_steps(job: Job) -> list[Step]:
    judged, settings = (PartScores, Verdicts), ("pairs", *SPLIT_SETTINGS)
    forgetting = Gather("Forget splits", input_lectures, reads=(EarlierDataset,), gives=(InputLectures,))
    return [
        *[forgetting] * job.settings.split.forget,
        Map("Count", count, takes=Part, joins=judged, reads=(InputLectures,), gives=(Census,), settings=settings),
        Gather(
            "Choose splits",
            choose,
            reads=(Census, KnownTalks, EarlierDataset),
            gives=(ChosenSplits,),
            settings=settings,
        ),
        Map(
            "Collect dev and test",
            collect,
            takes=Part,
            joins=judged,
            reads=(ChosenSplits, InputLectures),
            gives=(HeldOutLines,),
            settings=("pairs",),
        ),
    ]


def input_lectures(work: Work) -> Iterator[Record]:
    inputs = [dataset for dataset in work.all(EarlierDataset) if dataset.found.role == "input"]
    yield InputLectures(names=sorted(name for dataset in inputs for name in dataset.lectures))


def _judged_rows(work: Work, part: Part) -> pl.DataFrame:
    keys = work.get_frame(work.one(PartScores).file, [columns.key(code) for code in work.languages])
    origins = map(columns.origin, work.languages)
    rows = work.get_part(part)[["id", "document", "lecture", "given", "split", "corpora", *work.languages, *origins]]
    rows = rows.hstack(keys).hstack(work.get_frame(work.one(Verdicts).file))
    for lectures in work.all(InputLectures):
        was_split = pl.col("split").is_not_null() & ~pl.col("given")
        rows = rows.with_columns(
            lecture=pl.col("lecture") | (was_split & pl.col("document").is_in(lectures.names)),
            split=pl.when("given").then("split"),
        )
    return rows


def count(work: Work, part: Part) -> Iterator[Record]:
    rows, corpora = _judged_rows(work, part), work.settings.corpora
    candidates = find_candidates(rows, work.languages, corpora, work.settings.shares)
    yield Census(counts=work.put_frame(count_documents(rows, corpora)), candidates=work.put_frame(candidates))


def choose(work: Work) -> Iterator[Record]:
    if not (parts := work.all(Census)):
        return
    settings, known, datasets = work.settings, work.one(KnownTalks), remembered(work)
    counts = pl.concat(storage.each(work.get_frame, [part.counts for part in parts]))
    counts = counts.group_by("document", "lecture", "settled", "corpus").sum()
    earlier = _earlier_rows(work, datasets)
    present = earlier.filter(pl.col("document").is_in([*counts["document"].unique(), *known.earlier_names]))
    sizes = Counter({(corpus, split): n for corpus, split, n in present.group_by("corpus", "split").len().iter_rows()})
    enlarged = {split for dataset in datasets for split in dataset.found.enlarged}
    quotas = {split: Quota(settings.shares[split], settings.split.max_rows, split in enlarged) for split in HELD_OUT}

    talks = Talks(counts, known.talks, settings.corpora)
    lectures = choose_lectures(talks, known.splits, quotas, sizes)
    # These documents bring their own rows. A bitext row that repeats one of them is a leak, as in their first build.
    whole = [*counts.filter(pl.col("lecture") | pl.col("settled"))["document"], *known.earlier_names]
    kept_keys = _first_keys(earlier.filter(~pl.col("document").is_in(whole)), work.languages)
    batches = (
        pl.concat(storage.each(work.get_frame, [part.candidates for part in parts[start : start + PARTS_AT_ONCE]]))
        for start in range(0, len(parts), PARTS_AT_ONCE)
    )
    candidates = nearest_candidates(batches, kept_keys["first_key"], settings.split.max_rows)
    keys = pl.concat([kept_keys, choose_keys(candidates, talks.people_only, quotas, sizes)])
    yield ChosenSplits(
        lectures=dict(sorted(lectures.items())),
        keys=work.put_frame(keys),
        earlier=work.put_frame(earlier.select("corpus", "split", "id", "row_key")),
        people_only=talks.people_only,
    )


def _earlier_rows(work: Work, datasets: list[EarlierDataset]) -> pl.DataFrame:
    tables = [held_out_schema(work.languages).to_frame()]
    for dataset in datasets:
        row_key = pl.when(dataset.found.same_adequacy).then("row_key")
        tables.append(work.get_frame(dataset.held_out).with_columns(row_key=row_key))
    return pl.concat(tables).unique(["corpus", "id"], keep="first", maintain_order=True)


def _first_keys(earlier: pl.DataFrame, languages: tuple[str, ...]) -> pl.DataFrame:
    """By these a bitext row is known again in a file of another name."""
    keys = [columns.key(code) for code in languages]
    rows = earlier.group_by("id", "split", maintain_order=True).agg(pl.col(keys).max())
    return rows.select(first_key=pl.coalesce(keys), split="split").drop_nulls()


def collect(work: Work, part: Part) -> Iterator[Record]:
    chosen = work.one(ChosenSplits)
    plan = SplitPlan(chosen.lectures, work.get_frame(chosen.keys), work.get_frame(chosen.earlier), chosen.people_only)
    lines = held_out_lines(_judged_rows(work, part), plan, work.languages, work.settings.corpora)
    if len(lines):
        lines = lines.with_columns(address=pl.lit(part.address, pl.UInt64))
        yield HeldOutLines(part=part, file=work.put_frame(lines))
