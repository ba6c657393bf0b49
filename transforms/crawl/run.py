"""A whole crawl into a folder."""

from collections.abc import Mapping

from schemas.crawl import CrawlSettings
from schemas.lecture import Provenance
from transforms.crawl.crawler import Crawler, Progress, no_progress
from transforms.crawl.folder import CourseFolder, CourseReport
from transforms.crawl.index import DOWNLOADS
from transforms.crawl.store import DownloadStore


def crawl(
    sources: Mapping[str, Provenance],
    folder: str,
    settings: CrawlSettings,
    languages: tuple[str, ...],
    limit: int | None = None,
    progress: Progress = no_progress,
) -> dict[str, CourseReport]:
    """Fetch each input into `folder`, which also keeps what the next crawl needs to know. Reports by input."""
    crawler = Crawler(settings, languages, DownloadStore(f"{folder.rstrip('/')}/{DOWNLOADS}"))
    listing = crawler.list_courses(list(sources), limit, progress)
    records = crawler.download_all(listing.courses.values(), listing.stopped, progress)
    return {
        input: CourseFolder(crawler, course, folder, sources[input]).fill(records)
        for input, course in listing.courses.items()
    }
