"""Turn web addresses and OCW downloads into folders of lectures, which the rest of the plan reads like any other."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from pipelines.core.records import Listed, Note, Record
from pipelines.core.step import Gather, Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from schemas.errors import UserError
from transforms import storage
from transforms.crawl.addresses import needs_crawl, parse_address
from transforms.crawl.bundle import is_bundle
from transforms.crawl.course import Course, Link, Problem, digest
from transforms.crawl.store import Receipt, Store

if TYPE_CHECKING:
    from transforms.crawl.crawler import Crawler
    from transforms.crawl.folder import CourseReport


class CourseListed(Record):
    listed: Listed
    course: Course


class HostLinks(Record):
    links: list[Link]
    # Why the host must be left alone, if it refused us while courses were listed.
    stopped: Problem | None


class LinkTried(Record):
    key: str
    receipt: Receipt

    def counters(self) -> dict[str, int]:
        return {self.receipt.problem.status if self.receipt.problem else "answered": 1}


def wanted(job: Job) -> bool:
    """Whether any input may need these steps. Only a worker can tell whether a bucket holds an OCW download."""
    inputs = [listed.source.input for listed in job.inputs]
    # Parsing them here refuses a wrong address before a job is launched.
    addresses = [parse_address(input) for input in inputs if needs_crawl(input)]
    return bool(addresses) or any(not storage.is_local(input) or is_bundle(input) for input in inputs)


def crawl_steps(job: Job) -> list[Step]:
    if not wanted(job):
        return []
    order = [listed.source.input for listed in job.inputs]
    settings = "crawl", "limit"
    # The crawler keeps its own record of what it has fetched.
    return [
        Gather(
            "List courses",
            partial(list_courses, order),
            reads=(Listed,),
            gives=(Listed, CourseListed, HostLinks),
            settings=settings,
            cached=False,
        ),
        Map("Download", download, takes=HostLinks, gives=(LinkTried,), settings=settings, cached=False),
        Gather(
            "Lay out lectures",
            lay_out,
            reads=(CourseListed, LinkTried),
            gives=(Listed, Note),
            settings=settings,
            cached=False,
        ),
    ]


def list_courses(inputs: list[str], work: Work) -> Iterator[Record]:
    order = {name: number for number, name in enumerate(inputs)}
    roles: dict[str, dict[str, Listed]] = {}
    for listed in sorted(work.all(Listed), key=lambda listed: order.get(listed.source.input, 0)):
        if needs_crawl(listed.source.input) or is_bundle(listed.source.input):
            roles.setdefault(listed.role, {})[listed.source.input] = listed
        else:
            yield listed
    if not roles:
        return

    crawler = _crawler(work)
    courses: list[Course] = []
    stopped: dict[str, Problem] = {}
    for role, by_input in roles.items():
        listing = crawler.list_courses(list(by_input), work.settings.limit if role == "corpus" else None)
        courses += listing.courses.values()
        stopped |= listing.stopped
        yield from (CourseListed(listed=by_input[input], course=course) for input, course in listing.courses.items())
    for name, links in crawler.links_by_host(courses).items():
        yield HostLinks(links=links, stopped=stopped.get(name))


def download(work: Work, host: HostLinks) -> Iterator[LinkTried]:
    """One worker makes all of a host's requests, so the rate limit holds however many workers there are."""
    for key, receipt in _crawler(work).download(host.links, host.stopped):
        yield LinkTried(key=key, receipt=receipt)


def lay_out(work: Work) -> Iterator[Record]:
    receipts = {record.key: record.receipt for record in work.all(LinkTried)}
    for record in work.all(CourseListed):
        yield from _lay_out_course(work, record.listed, record.course, receipts)


def _lay_out_course(work: Work, listed: Listed, course: Course, receipts: dict[str, Receipt]) -> Iterator[Record]:
    from transforms.crawl.folder import CourseFolder

    # Builds share the downloads. Those that choose differently among them must not share a folder.
    crawl = work.settings.crawl
    choice = (
        work.languages,
        crawl.auto_captions,
        crawl.unverified_transcripts,
        crawl.nptel_videos,
        work.settings.limit,
    )
    folder = f"{work.place.cache}/crawl/lectures/{digest(repr((listed.source.input, listed.role, choice)), 16)}"
    report = CourseFolder(_crawler(work), course, folder, only_listed=True).fill(receipts)
    notes = list(_notes(listed.source.input, report))
    # Going on without a test set would let it leak.
    if listed.role != "corpus" and (report.unfinished or not report.has_files):
        raise UserError(f"cannot fetch {listed.source.input}, which was given to --{listed.role}: {notes[0].reason}")
    yield from notes
    if report.has_files:
        yield listed.model_copy(update={"folder": folder})


def _notes(input: str, report: "CourseReport") -> Iterator[Note]:
    # A block is said once for the course too, where a long list of lectures cannot hide it.
    stops = (lecture.cause for lecture in report.lectures.values() if lecture.stopped)
    if cause := report.problem.cause if report.problem else next(stops, None):
        yield Note(kind="failed", path=input, reason=cause)
    for name, lecture in report.lectures.items():
        if lecture.cause:
            status = "in part" if lecture.files else lecture.status
            yield Note(kind="not-fetched", path=f"{report.name}/{name}", reason=f"{status}: {lecture.cause}")


def _crawler(work: Work) -> "Crawler":
    # Every build asks `wanted`, and most need no HTTP client.
    from transforms.crawl.crawler import Crawler

    return Crawler(work.settings.crawl, work.languages, Store(f"{work.place.cache}/crawl/downloads"))
