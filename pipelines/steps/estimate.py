"""`--estimate`: the end of a plan that reads its input, says what the rest would take, and writes no dataset."""

from collections.abc import Iterator
from functools import partial

from pipelines.core.records import Estimate, Part
from pipelines.core.step import Gather, Record, Step, of_type
from pipelines.core.work import Work
from pipelines.job import Job
from pipelines.steps.account import account_documents
from pipelines.steps.subwords import wants_tokens
from schemas.languages import corpora
from transforms import storage

# Core-seconds for a megabyte of parts, and output as a share of them, from `python -m benchmarks.speed`.
CLEANING_SECONDS, TOKENISING_SECONDS = 0.04, 0.05
# Learning takes a sample, so its cost for each language stops growing at this size.
LEARNING_SECONDS, LEARNING_MEGABYTES = 3.0, 20
PARQUET_SHARE, OTHER_FORMAT_SHARE = 0.2, 2.5


def estimate_steps(job: Job) -> list[Step]:
    return [Gather("Estimate", Record, partial(estimate, job))]


def estimate(job: Job, records: list[Record]) -> Iterator[Record]:
    documents, parts = account_documents(job, records), of_type(records, Part)
    megabytes = sum(storage.filesystem(job.work).size(Work(job).url(part.file)) for part in parts) / 1e6
    copies = sum(map(len, corpora(job.languages).values())) / len(job.languages)
    shares = PARQUET_SHARE + OTHER_FORMAT_SHARE * len(set(job.settings.formats) - {"parquet"})
    seconds = megabytes * (CLEANING_SECONDS + TOKENISING_SECONDS * copies * wants_tokens(job))
    seconds += LEARNING_SECONDS * len(job.languages) * min(megabytes / LEARNING_MEGABYTES, 1)
    priced = of_type(records, Estimate)
    yield Estimate(label="Documents", text=f"{documents.read:,} read, {len(documents.failed):,} failed")
    yield Estimate(label="Rows", text=f"{sum(part.rows for part in parts):,} before filtering")
    yield Estimate(
        label="Size", text=f"about {megabytes * copies * shares:,.1f} MB, and {megabytes:,.1f} MB of work files"
    )
    yield Estimate(label="Time", text=f"about {max(seconds, 1):,.0f} core-seconds to clean and write")
    yield from priced or [Estimate(label="Price", text="nothing")]
