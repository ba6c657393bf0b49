"""Turn web addresses and OCW downloads into folders of lectures, which the rest of the plan reads like any other."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from pipelines.core.records import Listed, Note, Record
from pipelines.core.step import Gather, Step
from pipelines.core.work import Work
from pipelines.job import Job
from schemas.errors import UserError
from transforms import storage
from transforms.crawl.addresses import needs_crawl, parse_address
from transforms.crawl.bundle import is_bundle
from transforms.crawl.course import digest
from transforms.crawl.index import find_indexes, missing_from, missing_lectures
from transforms.crawl.store import DownloadStore

if TYPE_CHECKING:
    from transforms.crawl.folder import CourseReport

CRAWL = "Crawl"


def wanted(job: Job) -> bool:
    """Whether any input may need the step. Only a worker can tell what a bucket holds."""
    inputs = [listed.source.input for listed in job.inputs]
    # Parsing them here refuses a wrong address before a job is launched.
    addresses = [parse_address(input) for input in inputs if needs_crawl(input)]
    return bool(addresses) or any(
        not storage.is_local(input) or is_bundle(input) or find_indexes(input) for input in inputs
    )


def crawl_steps(job: Job) -> list[Step]:
    """One task does it all: it only waits for hosts, and on Spark it runs in the driver, which has the secrets."""
    if not wanted(job):
        return []
    task = partial(crawl, [listed.source.input for listed in job.inputs])
    # The crawler keeps its own record of what it has fetched.
    return [Gather(CRAWL, task, reads=(Listed,), gives=(Listed, Note), settings=("crawl", "limit"), cached=False)]


def crawl(inputs: list[str], work: Work) -> Iterator[Record]:
    order = {name: number for number, name in enumerate(inputs)}
    roles: dict[str, dict[str, Listed]] = {}
    for listed in sorted(work.all(Listed), key=lambda listed: order.get(listed.source.input, 0)):
        if needs_crawl(listed.source.input) or is_bundle(listed.source.input):
            roles.setdefault(listed.role, {})[listed.source.input] = listed
        else:
            yield listed
            yield from _not_fetched(missing_from(listed.source.input))
    for role, by_input in roles.items():
        yield from _crawl_courses(work, by_input, work.settings.limit if role == "corpus" else None)


def _crawl_courses(work: Work, by_input: dict[str, Listed], limit: int | None) -> Iterator[Record]:
    # Most builds need no HTTP client.
    from transforms.crawl.crawler import Crawler
    from transforms.crawl.folder import CourseFolder

    crawler = Crawler(work.settings.crawl, work.languages, DownloadStore(f"{work.place.cache}/crawl/downloads"))
    listing = crawler.list_courses(list(by_input), limit)
    records = crawler.download_all(listing.courses.values(), listing.stopped)
    for input, course in listing.courses.items():
        listed = by_input[input]
        folder = _folder(work, listed)
        report = CourseFolder(crawler, course, folder, only_listed=True).fill(records)
        notes = list(_notes(input, report))
        # Going on without a test set would let it leak.
        if listed.role != "corpus" and (report.unfinished or not report.has_files):
            raise UserError(f"cannot fetch {input}, which was given to --{listed.role}: {notes[0].reason}")
        yield from notes
        if report.has_files:
            yield listed.model_copy(update={"folder": folder})


def _folder(work: Work, listed: Listed) -> str:
    """Builds share the downloads. Those that choose differently among them must not share a folder."""
    chosen, limit = work.settings.crawl, work.settings.limit
    choice = work.languages, chosen.auto_captions, chosen.unverified_transcripts, chosen.nptel_videos, limit
    return f"{work.place.cache}/crawl/lectures/{digest(repr((listed.source.input, listed.role, choice)), 16)}"


def _notes(input: str, report: "CourseReport") -> Iterator[Note]:
    # A block is said once for the course too, where a long list of lectures cannot hide it.
    stops = (lecture.cause for lecture in report.lectures.values() if lecture.stopped)
    if cause := report.problem.cause if report.problem else next(stops, None):
        yield Note(kind="failed", path=input, reason=cause)
    yield from _not_fetched(missing_lectures(report.name, report.lectures))


def _not_fetched(missing: Iterator[tuple[str, str]]) -> Iterator[Note]:
    return (Note(kind="not-fetched", path=path, reason=reason) for path, reason in missing)
