"""`--estimate`: the end of a plan that reads its input, says what the rest would take, and writes no dataset."""

from collections.abc import Iterator

from pipelines.core.records import Estimate, Part, Record
from pipelines.core.step import Gather, Step
from pipelines.core.work import Work
from pipelines.job import Job
from pipelines.steps.account import ABOUT_DOCUMENTS, account_documents
from pipelines.steps.subwords import wants_tokens
from transforms import storage

# Core-seconds for a megabyte of parts, and output as a share of them, from `python -m benchmarks.speed`.
CLEANING_SECONDS, TOKENISING_SECONDS = 0.04, 0.05
# Learning takes a sample, so its cost for each language stops growing at this size.
LEARNING_SECONDS, LEARNING_MEGABYTES = 3.0, 20
PARQUET_SHARE, OTHER_FORMAT_SHARE = 0.2, 2.5


class Estimates(Record):
    """What `--estimate` prints."""

    lines: list[str]


def estimate_steps(job: Job) -> list[Step]:
    reads = *ABOUT_DOCUMENTS, Part, Estimate
    return [Gather("Estimate", estimate, reads=reads, gives=(Estimates,), settings=("pairs", "formats"), cached=False)]


def estimate(work: Work) -> Iterator[Record]:
    documents, parts, formats = account_documents(work), work.all(Part), work.settings.formats
    megabytes = sum(storage.each(storage.filesystem(work.place.work).size, [work.url(p.file) for p in parts])) / 1e6
    copies = sum(map(len, work.settings.corpora.values())) / len(work.languages)
    shares = PARQUET_SHARE + OTHER_FORMAT_SHARE * len(set(formats) - {"parquet"})
    seconds = megabytes * (CLEANING_SECONDS + TOKENISING_SECONDS * copies * wants_tokens(formats))
    seconds += LEARNING_SECONDS * len(work.languages) * min(megabytes / LEARNING_MEGABYTES, 1)
    lines = [
        f"Documents: {documents.read:,} read, {len(documents.failed):,} failed",
        f"Rows: {sum(part.rows for part in parts):,} before filtering",
        f"Size: about {megabytes * copies * shares:,.1f} MB, and {megabytes:,.1f} MB of work files",
        f"Time: about {max(seconds, 1):,.0f} core-seconds to clean and write",
    ]
    priced = [f"{line.label}: {line.text}" for line in work.all(Estimate)]
    yield Estimates(lines=lines + (priced or ["Price: nothing"]))
