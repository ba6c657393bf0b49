"""Fill in missing languages. Sentences are shuffled by key, so that each is priced and translated in one place."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

import polars as pl

from pipelines.core.records import Attachment, Estimate, Fillable, Keyed, Ordered, Part, Record, Reported
from pipelines.core.shuffle import Bucket, deliver, read_bucket
from pipelines.core.step import Gather, GroupByKey, Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from pipelines.steps.exclusions import Exclusions, load_exclusions
from pipelines.steps.translate_batches import (
    BatchQueue,
    SentenceBatch,
    Translated,
    check_price,
    priced_batches,
    translate_queue,
)
from pipelines.steps.translate_setup import TranslatorSetup
from schemas.errors import UserError
from schemas.row import conform
from transforms.filters.base import Filter
from transforms.text.terms import Glossary
from transforms.translate.copies import reject_copies
from transforms.translate.gaps import FILLING, fill, find_gaps, is_missing


class TranslatorAbilities(Record):
    name: str
    directions: list[tuple[str, str]]
    glossary: str
    # How many sentences before it is shown; None if it reads no context.
    context: int | None


class Gaps(Keyed):
    """A part's missing cells, keyed as the store keys their sources. So a bucket is a range of the store's files."""


class GapCount(Record):
    # How many of a part's cells the translator can make, and the languages that it cannot.
    fillable: int
    unserved: list[str]


class BucketGaps(Ordered):
    file: str


class FillingsByPart(Keyed):
    pass


class Fillings(Attachment):
    """A translation, or the reason for none, for each of a part's gaps."""


class TermCount(Record):
    terms: dict[str, int]

    def counters(self) -> dict[str, int]:
        return self.terms


def translate_steps(job: Job) -> list[Step]:
    """With --estimate they end at the price."""
    setup = TranslatorSetup.of(job)
    # What the store holds changes between runs, so no result is reused from the price to the fillings.
    pricing: list[Step] = [
        Gather("Choose directions", partial(choose_directions, setup), gives=(TranslatorAbilities,), cached=False),
        Map(
            "Find missing cells",
            partial(survey, job.filters),
            takes=Part,
            reads=(TranslatorAbilities, Exclusions),
            gives=(Gaps, GapCount),
            settings=("pairs",),
        ),
        Gather("Check directions", check_directions, reads=(GapCount, TranslatorAbilities), gives=(Fillable,)),
        GroupByKey(
            "Price",
            partial(price, setup),
            takes=Gaps,
            gives=(BucketGaps, SentenceBatch),
            settings=("skip",),
            cached=False,
        ),
        Gather(
            "Check the price",
            partial(check_price, setup),
            reads=(SentenceBatch,),
            gives=(BatchQueue, Estimate),
            settings=("estimate",),
            cached=False,
        ),
    ]
    if job.settings.estimate:
        return pricing
    return [
        *pricing,
        Map(
            "Translate",
            partial(translate_queue, setup),
            takes=BatchQueue,
            gives=(Translated,),
            cached=False,
            wants_gpu=setup.wants_gpu,
        ),
        Map("Collect translations", collect, takes=BucketGaps, joins=(Translated,), gives=(FillingsByPart, TermCount)),
        GroupByKey("Return translations", partial(deliver, Fillings), takes=FillingsByPart, gives=(Fillings,)),
        Map("Fill cells", fill_part, takes=Part, joins=(Fillings,), gives=(Part,)),
        Gather("Count terms", count_terms, reads=(TermCount,), gives=(Reported,)),
    ]


def choose_directions(setup: TranslatorSetup, work: Work) -> Iterator[Record]:
    glossary = work.put(json.dumps(setup.glossary().entries).encode(), "json")
    translator = setup.translator()
    context = setup.settings.context if translator.reads_context else None
    yield TranslatorAbilities(name=translator.name, directions=setup.directions(), glossary=glossary, context=context)


def survey(filters: Sequence[Filter], work: Work, part: Part) -> Iterator[Record]:
    rows, chosen, corpora = work.get_part(part), work.one(TranslatorAbilities), work.settings.corpora
    glossary = Glossary(json.loads(work.get(chosen.glossary)))
    gaps = find_gaps(
        rows, work.languages, corpora, chosen.directions, load_exclusions(work), glossary, filters, chosen.context
    )
    if len(gaps):
        yield work.put_keyed(Gaps, gaps.rename({"store_key": "key"}), part.order)
    served = Counter(gaps["target"].drop_nulls())
    unserved = [code for code in work.languages if rows.select(is_missing(code, corpora).sum()).item() > served[code]]
    yield GapCount(fillable=served.total(), unserved=unserved)


def check_directions(work: Work) -> Iterator[Record]:
    counts = work.all(GapCount)
    unserved = sorted({code for found in counts for code in found.unserved})
    if unserved and not any(found.fillable for found in counts):
        missing = ", ".join(unserved)
        raise UserError(
            f"{work.one(TranslatorAbilities).name} cannot make {missing} from the languages that the input has"
        )
    yield Fillable(languages=[code for code in work.languages if code not in unserved])


def price(setup: TranslatorSetup, work: Work, bucket: Bucket) -> Iterator[Record]:
    gaps = read_bucket(work, bucket).rename({"key": "store_key"})
    gaps = reject_copies(gaps, duplicates="duplicate" not in work.settings.skip).with_columns(
        method=pl.when("back").then(pl.lit(setup.settings.back_translation)).otherwise(pl.lit("beam"))
    )
    yield BucketGaps(order=bucket.order, file=work.put_frame(gaps))
    yield from priced_batches(work, setup, bucket.address, gaps.filter(pl.col("reason").is_null()))


def collect(work: Work, bucket: BucketGaps) -> Iterator[Record]:
    gaps = work.get_frame(bucket.file)
    if translated := work.all(Translated):
        made = pl.concat(work.get_frame(batch.file) for batch in translated)
        asked = gaps.filter(pl.col("reason").is_null()).drop("reason", "detail")
        answered = asked.join(made, on=["source", "target", "method", "text"])
        gaps = pl.concat([gaps.filter(pl.col("reason").is_not_null()), answered], how="diagonal")
        terms = made.select(pl.col("terms", "terms_kept").sum(), rejected=(pl.col("reason") == "term").sum())
        yield TermCount(terms=terms.row(0, named=True))
    gaps = gaps.sort("sender", "row", "target")
    yield work.put_keyed(FillingsByPart, conform(gaps, FILLING).with_columns(key=gaps["sender"]), bucket.order)


def fill_part(work: Work, part: Part) -> Iterator[Record]:
    for fillings in work.all(Fillings):
        part = work.put_part(fill(work.get_part(part), work.get_frame(fillings.file)), part.order)
    yield part


def count_terms(work: Work) -> Iterator[Record]:
    terms = sum((Counter(found.terms) for found in work.all(TermCount)), Counter[str]())
    if terms["terms"]:
        yield Reported(field="terms", value={"total": terms["terms"], "kept": terms["terms_kept"]})
