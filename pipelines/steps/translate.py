"""Fill in missing languages. Sentences are shuffled by key, so that each is priced and translated in one place."""

import json
from collections import Counter
from collections.abc import Iterator
from functools import partial
from operator import attrgetter

import polars as pl

from pipelines.core.records import Exclusions, Fillable, Part, TermsChecked
from pipelines.core.shuffle import KEY_SLICES, Scattered, Span, buckets, collect_rows, scatter_rows, slice_of_each
from pipelines.core.step import Gather, Group, Map, Record, Step
from pipelines.core.work import Work, cached_map
from pipelines.job import Job
from pipelines.steps.measure import rule_settings
from pipelines.steps.read import load_exclusions
from pipelines.steps.translate_batches import (
    Batch,
    Desks,
    Shift,
    Translated,
    check_price,
    priced_batches,
    translate_shift,
)
from schemas.errors import UserError
from schemas.manifest import TermRetention
from schemas.row import conform
from transforms.text.terms import Glossary, read_glossary
from transforms.translate.gaps import FILLING, GAP, fill, find_gaps, is_missing, reject_copies


class ToSurvey(Record):
    part: Part
    directions: list[tuple[str, str]]
    exclusions: tuple[str, ...]
    glossary: str


class Surveyed(Record):
    part: Part
    gaps: Scattered | None
    # How many of its cells the translator can make, and the languages that it cannot.
    fillable: int
    unserved: list[str]


class GapBucket(Record):
    number: int
    # One span of gaps for each part, in the parts' order.
    spans: list[Span]


class BucketGaps(Record):
    bucket: int
    file: str
    parts: int


class Fillings(Record):
    # One slice for each part.
    slices: Scattered
    terms: dict[str, int]

    def counters(self) -> dict[str, int]:
        return self.terms


class ToFill(Record):
    part: Part
    spans: list[Span]


def translate_steps(job: Job) -> list[Step]:
    """With --estimate they end at the price."""
    desks = Desks.of(job)
    pricing: list[Step] = [
        Gather("Choose directions", (Part, Exclusions), partial(choose_directions, job, desks)),
        cached_map(job, "Find missing cells", ToSurvey, survey, rule_settings(job.settings)),
        Gather("Group sentences", Surveyed, partial(group_sentences, job)),
        # What the store holds changes between runs, so no result is reused from here to the fillings.
        Map("Price", GapBucket, partial(price, job, desks)),
        Gather("Check the price", Batch, partial(check_price, job, desks)),
    ]
    if job.settings.estimate:
        return pricing
    return [
        *pricing,
        Map("Translate", Shift, partial(translate_shift, job, desks), wants_gpu=desks.wants_gpu),
        Group("Collect translations", (BucketGaps, Translated), _bucket_name, partial(collect_translations, job)),
        Gather("Hand out translations", (Surveyed, Fillings), hand_out),
        cached_map(job, "Fill cells", ToFill, fill_part),
    ]


def choose_directions(job: Job, desks: Desks, records: list[Part | Exclusions]) -> Iterator[Record]:
    exclusions = [record for record in records if isinstance(record, Exclusions)]
    yield from exclusions
    directions, files = desks.directions(), tuple(sorted(record.file for record in exclusions))
    work = Work(job)
    glossary = work.put(json.dumps(read_glossary(desks.settings.glossary).entries).encode(), "json")
    for part in records:
        if isinstance(part, Part):
            yield ToSurvey(part=part, directions=directions, exclusions=files, glossary=glossary)
    yield work.used()


def survey(work: Work, task: ToSurvey) -> Iterator[Record]:
    rows = work.get_part(task.part)
    glossary = Glossary(json.loads(work.get(task.glossary)))
    gaps = find_gaps(rows, task.directions, load_exclusions(work, task.exclusions), glossary, work.job.settings)
    # The top bits, so that a bucket is a range of keys, as the store's files are.
    slices = (gaps["store_key"] // (2**64 // KEY_SLICES)).cast(pl.Int32).to_numpy()
    served = Counter(gaps["target"].drop_nulls())
    yield Surveyed(
        part=task.part,
        gaps=scatter_rows(work, gaps, slices, KEY_SLICES) if len(gaps) else None,
        fillable=served.total(),
        unserved=[code for code in work.job.languages if rows.select(is_missing(code).sum()).item() > served[code]],
    )


def group_sentences(job: Job, surveys: list[Surveyed]) -> Iterator[Record]:
    unserved = sorted({code for found in surveys for code in found.unserved})
    if unserved and not any(found.fillable for found in surveys):
        missing = ", ".join(unserved)
        raise UserError(f"{job.settings.translator} cannot make {missing} from the languages that the input has")
    yield Fillable(languages=[code for code in job.languages if code not in unserved])
    surveys = sorted(surveys, key=attrgetter("part.order"))
    yield from (found if found.gaps and not job.settings.estimate else found.part for found in surveys)
    for number, spans in enumerate(buckets([found.gaps for found in surveys if found.gaps])):
        yield GapBucket(number=number, spans=spans)


def price(job: Job, desks: Desks, bucket: GapBucket) -> Iterator[Record]:
    work = Work(job)
    gaps = reject_copies(collect_rows(work, bucket.spans, GAP), duplicates="duplicate" not in job.settings.skip)
    gaps = gaps.with_columns(
        method=pl.when("back").then(pl.lit(job.settings.translate.back_translation)).otherwise(pl.lit("beam"))
    )
    yield BucketGaps(bucket=bucket.number, file=work.put_frame(gaps), parts=len(bucket.spans))
    yield from priced_batches(work, desks, bucket.number, gaps.filter(pl.col("reason").is_null()))


def _bucket_name(record: BucketGaps | Translated) -> str:
    return str(record.bucket)


def collect_translations(job: Job, records: list[BucketGaps | Translated]) -> Iterator[Record]:
    work = Work(job)
    bucket = next(record for record in records if isinstance(record, BucketGaps))
    gaps, terms = work.get_frame(bucket.file), {}
    if files := [record.file for record in records if isinstance(record, Translated)]:
        made = pl.concat(map(work.get_frame, files))
        asked = gaps.filter(pl.col("reason").is_null()).drop("reason", "detail")
        answered = asked.join(made, on=["source", "target", "method", "text"])
        gaps = pl.concat([gaps.filter(pl.col("reason").is_not_null()), answered], how="diagonal")
        terms = made.select(pl.col("terms", "terms_kept").sum(), rejected=(pl.col("reason") == "term").sum()).row(
            0, named=True
        )
    gaps = gaps.sort("span", "row", "target")
    yield Fillings(
        slices=scatter_rows(work, conform(gaps, FILLING), gaps["span"].to_numpy(), bucket.parts), terms=terms
    )
    yield work.used()


def hand_out(records: list[Surveyed | Fillings]) -> Iterator[Record]:
    fillings = [record for record in records if isinstance(record, Fillings)]
    terms = sum((Counter(record.terms) for record in fillings), Counter[str]())
    if total := terms["terms"]:
        yield TermsChecked(terms=TermRetention(total=total, kept=terms["terms_kept"]))
    parts = sorted((record.part for record in records if isinstance(record, Surveyed)), key=attrgetter("order"))
    for number, part in enumerate(parts):
        yield ToFill(part=part, spans=slice_of_each([record.slices for record in fillings], number))


def fill_part(work: Work, task: ToFill) -> Iterator[Record]:
    yield work.put_part(fill(work.get_part(task.part), collect_rows(work, task.spans, FILLING)), task.part.order)
