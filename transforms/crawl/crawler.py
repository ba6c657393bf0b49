"""The first two stages of a crawl: list the courses, then download their links host by host."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from pathlib import PurePosixPath

from schemas.crawl import CrawlSettings
from transforms import storage
from transforms.crawl import playlists
from transforms.crawl.addresses import Address, needs_crawl, parse_address
from transforms.crawl.bundle import open_bundle
from transforms.crawl.client import Client
from transforms.crawl.course import NPTEL, OCW, YOUTUBE, Course, FetchProblem, Link, safe_name
from transforms.crawl.download import Downloader
from transforms.crawl.faults import FetchError
from transforms.crawl.hosts import host_of
from transforms.crawl.nptel import list_nptel
from transforms.crawl.ocw import list_ocw
from transforms.crawl.offline import list_bundle
from transforms.crawl.store import DownloadStore, LinkRecord

# Called with a stage's name, and how many of how many things it has done.
Progress = Callable[[str, int, int], None]


def no_progress(stage: str, done: int, total: int) -> None:
    """Progress that nobody watches."""


@dataclass(frozen=True)
class CourseListing:
    # By input. One that names the same course as an earlier one, or lies beyond the limit, has none.
    courses: dict[str, Course]
    # By host: why it is asked nothing more.
    stopped: dict[str, FetchProblem]


@dataclass(frozen=True)
class Crawler:
    settings: CrawlSettings
    languages: tuple[str, ...]
    store: DownloadStore

    def list_courses(self, inputs: Sequence[str], limit: int | None, progress: Progress = no_progress) -> CourseListing:
        """List addresses and OCW downloads in order, until `limit` lectures are found."""
        addresses = {input: parse_address(input) for input in inputs if needs_crawl(input)}
        clients: dict[str, Client] = {}
        courses: dict[str, Course] = {}
        names: set[str] = set()
        for done, input in enumerate(inputs):
            progress("listing", done, len(inputs))
            address = addresses.get(input)
            name = _course_name(address) if address else safe_name(PurePosixPath(input).name)
            if limit == 0 or (address and name in names):
                continue
            try:
                course = self._list_address(address, name, clients, limit) if address else self._list_file(input, limit)
            except FetchError as fault:
                course = Course(name=name, problem=FetchProblem.of(fault))
            if not course.lectures and not course.problem:
                course = Course(name=name, problem=FetchProblem(status="failed", cause="it lists no video lectures"))
            if course.name not in names:
                names.add(course.name)
                # A playlist may hold a video twice.
                lectures = tuple({lecture.name: lecture for lecture in course.lectures}.values())[:limit]
                courses[input] = course.model_copy(update={"lectures": lectures})
                limit = limit and limit - len(lectures)
        progress("listing", len(inputs), len(inputs))
        for client in clients.values():
            client.close()
        return CourseListing(courses, {host: client.stopped for host, client in clients.items() if client.stopped})

    def links_by_host(self, courses: Iterable[Course]) -> dict[str, list[Link]]:
        """Each link once, however many lectures share it. Files in a download have the empty host."""
        links = {link.key: link for course in courses for lecture in course.lectures for link in lecture.links}
        hosts: dict[str, list[Link]] = {}
        for link in links.values():
            hosts.setdefault(host_of(link.url, self.settings), []).append(link)
        return hosts

    def download_all(
        self, courses: Iterable[Course], stopped: Mapping[str, FetchProblem], progress: Progress = no_progress
    ) -> dict[str, LinkRecord]:
        """By each link's key. One thread makes all of a host's requests, so the interval between them holds."""
        hosts = self.links_by_host(courses)
        records: dict[str, LinkRecord] = {}

        def download(host: str) -> None:
            for done, (key, record) in enumerate(self.download(hosts[host], stopped.get(host)), 1):
                records[key] = record
                progress(host or "files", done, len(hosts[host]))

        # Unlike an executor's, this pool's threads do not outlive a Ctrl-C.
        with ThreadPool(len(hosts) or 1) as pool:
            list(pool.imap_unordered(download, hosts))
        return records

    def download(self, links: Sequence[Link], stopped: FetchProblem | None = None) -> Iterator[tuple[str, LinkRecord]]:
        """Fetch what is still missing of one host's links, and yield each link's key and record."""
        # In the order of their hashes, one course's bad links are spread out and do not pass for a dead host.
        links = sorted(links, key=lambda link: link.key)
        earlier = storage.each(self.store.read_record, (link.key for link in links))
        # Links that have failed before go last.
        queue = sorted(zip(links, earlier, strict=True), key=lambda pair: pair[1].failures if pair[1] else 0)
        with Client(self.settings, stopped) as client:
            downloader = Downloader(client, self.store, self.languages)
            for link, record in queue:
                yield link.key, downloader.complete(link, record)

    def _list_file(self, input: str, limit: int | None) -> Course:
        with open_bundle(input) as bundle:
            if bundle is None:
                raise FetchError("neither a web address nor an OCW course download")
            return list_bundle(bundle, self.languages, limit)

    def _list_address(self, address: Address, name: str, clients: dict[str, Client], limit: int | None) -> Course:
        def client(url: str) -> Client:
            host = host_of(url, self.settings)
            if host not in clients:
                clients[host] = Client(self.settings)
            return clients[host]

        if address.kind == "video":
            return Course(name=name, lectures=(playlists.video_lecture(address.key),))
        if address.kind == "nptel":
            return list_nptel(client(NPTEL), address.key, name, self.languages)
        if address.kind == "ocw":
            return list_ocw(client(OCW), self.store, address.key, self.languages, limit)
        if self.settings.api_key() and playlists.api_can_list(address):
            return playlists.list_with_api(client(self.settings.youtube_api_url), address, name, limit)
        return playlists.list_with_ytdlp(client(YOUTUBE), address, name, limit)


def _course_name(address: Address) -> str:
    """Made from the address alone: titles change, and the ids of rows depend on this name."""
    if address.kind == "ocw":
        return safe_name(address.key)
    if address.kind == "nptel":
        return f"nptel-{address.key}"
    key = address.key.lower() if address.key.startswith("@") else address.key
    return safe_name(f"youtube-{key.removeprefix('@').replace('/', '-')}")
