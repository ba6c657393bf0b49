"""The sites that a build would crawl, tried with the build's own courses."""

import tempfile
from collections.abc import Iterator

from pipelines.doctor.findings import Finding, Health, judged
from pipelines.job import Job
from transforms.crawl.course import YOUTUBE, Course, FetchProblem
from transforms.crawl.crawler import Crawler
from transforms.crawl.hosts import host_of
from transforms.crawl.store import DownloadStore


def check_courses(job: Job, addresses: list[str], on_cloud: bool) -> Iterator[Finding]:
    """List each course, and fetch one file from each host that their first lectures name."""
    settings = job.settings.crawl.model_copy(update={"attempts": 1})
    # An empty store, since an earlier download says nothing about today.
    with tempfile.TemporaryDirectory() as folder:
        crawler = Crawler(settings, job.languages, DownloadStore(folder))
        courses: list[Course] = []
        for address in addresses:
            [course] = crawler.list_courses([address], limit=1).courses.values()
            courses.append(course)
            yield _finding(address, course.problem, "warning" if course.lectures else "lacks")
        hosts = crawler.links_by_host(courses)
        for host, links in hosts.items():
            [(_, record)] = crawler.download(links[:1])
            # Where a lecture has another source, the build goes on with that.
            is_needed = any(crawler.links_by_host([course]).keys() == {host} for course in courses)
            stops = is_needed and bool(record.problem and not record.problem.lasting)
            yield _finding(f"a download from {host}", record.problem, "lacks" if stops else "warning")
    if on_cloud and host_of(YOUTUBE, settings) in hosts:
        yield Finding(
            "warning", "YouTube from the workers", "it blocks most cloud addresses: crawl first, or use a proxy"
        )


def _finding(what: str, problem: FetchProblem | None, otherwise: Health) -> Finding:
    return judged(what, problem.cause if problem else None, otherwise)
