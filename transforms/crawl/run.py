"""A whole crawl in one process, with a thread for each host."""

from collections.abc import Mapping
from multiprocessing.pool import ThreadPool

from schemas.crawl import CrawlSettings
from schemas.lecture import Provenance
from transforms.crawl.crawler import Crawler, Progress, unseen
from transforms.crawl.folder import CourseFolder, CourseReport
from transforms.crawl.store import Receipt, Store

DOWNLOADS = ".downloads"


def crawl(
    sources: Mapping[str, Provenance],
    folder: str,
    settings: CrawlSettings,
    languages: tuple[str, ...],
    limit: int | None = None,
    progress: Progress = unseen,
) -> dict[str, CourseReport]:
    """Fetch each input into `folder`, which also keeps what the next crawl needs to know. Reports by input."""
    crawler = Crawler(settings, languages, Store(f"{folder.rstrip('/')}/{DOWNLOADS}"))
    listing = crawler.list_courses(list(sources), limit, progress)
    hosts = crawler.links_by_host(listing.courses.values())
    receipts: dict[str, Receipt] = {}

    def download(host: str) -> None:
        for done, (key, receipt) in enumerate(crawler.download(hosts[host], listing.stopped.get(host)), 1):
            receipts[key] = receipt
            progress(host or "files", done, len(hosts[host]))

    # Unlike an executor's, this pool's threads do not outlive a Ctrl-C.
    with ThreadPool(len(hosts) or 1) as pool:
        list(pool.imap_unordered(download, hosts))
    return {
        input: CourseFolder(crawler, course, folder, sources[input]).fill(receipts)
        for input, course in listing.courses.items()
    }
