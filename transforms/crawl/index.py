"""What crawls have written into a course's folder, and what became of every lecture."""

from collections.abc import Iterator
from glob import escape
from posixpath import basename, dirname

from schemas.lecture import Provenance
from transforms import storage
from transforms.crawl.course import FetchProblem, Frozen
from transforms.crawl.faults import Status
from transforms.crawl.store import CrawlState, Download, read_state

INDEX = ".crawl.json"
# Beside the courses' folders.
DOWNLOADS = ".downloads"


class LectureOutcome(Frozen):
    status: Status
    # Why it was not fetched or, if it was, what of it is still missing.
    cause: str | None
    # One of its services was left before it had been asked. It may have files from another.
    stopped: bool
    provenance: Provenance
    # By what follows the lecture's name, such as `en.vtt`.
    files: dict[str, Download]


class CrawlIndex(CrawlState):
    format_version: int = 2
    lectures: dict[str, LectureOutcome]
    # Why the last crawl's list of lectures was empty or incomplete. Version 1 did not say.
    problem: FetchProblem | None = None


def find_indexes(folder: str) -> list[str]:
    """Of a folder that `crawl` has written, or of one course in it. Any other input has none."""
    if storage.exists(f"{folder}/{DOWNLOADS}"):
        return sorted(storage.glob(f"{escape(folder)}/*/{INDEX}"))
    return [url for url in [f"{folder}/{INDEX}"] if storage.exists(url)]


def missing_lectures(course: str, lectures: dict[str, LectureOutcome]) -> Iterator[tuple[str, str]]:
    """The path of each lecture that was not fetched whole, and why."""
    for name, lecture in lectures.items():
        if lecture.cause:
            yield f"{course}/{name}", f"{'in part' if lecture.files else lecture.status}: {lecture.cause}"


def missing_from(folder: str) -> Iterator[tuple[str, str]]:
    """The courses and lectures that the crawls into a folder did not get."""
    for url in find_indexes(folder):
        if index := read_state(CrawlIndex, url):
            course = basename(dirname(url))
            if index.problem:
                yield course, f"{index.problem.status}: {index.problem.cause}"
            yield from missing_lectures(course, index.lectures)
