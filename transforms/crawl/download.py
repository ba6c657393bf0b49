"""Bring one link's files into the store, and write its record."""

from collections.abc import Sequence
from functools import cached_property, partial

from schemas.errors import UnreadableError
from transforms.crawl.captions import YouTube, best_captions
from transforms.crawl.client import DOWNLOAD_BYTES, Client, succeeded
from transforms.crawl.course import FetchProblem, Link
from transforms.crawl.drive import download_from_drive
from transforms.crawl.faults import FetchError
from transforms.crawl.replies import track_format
from transforms.crawl.store import Caption, DownloadStore, LinkRecord
from transforms.read.files import read_whole

# The first release refused DOCX files with these words, so they are asked for once more.
_MAY_BE_DOCX = "holds neither captions nor a PDF"


class Downloader:
    def __init__(self, client: Client, store: DownloadStore, languages: Sequence[str]) -> None:
        self._client = client
        self._store = store
        self._languages = languages

    def complete(self, link: Link, earlier: LinkRecord | None) -> LinkRecord:
        record = self._complete_alone(link, earlier)
        if record.problem and link.fallback:
            other = self.complete(link.fallback, self._store.read_record(link.fallback.key))
            if other.downloads:
                # Captions that may yet come are still worth a word.
                return other.model_copy(update={"problem": None if record.problem.lasting else record.problem})
        return record

    def _complete_alone(self, link: Link, earlier: LinkRecord | None) -> LinkRecord:
        if earlier and self._is_settled(link, earlier):
            return earlier
        record = earlier.model_copy() if earlier else LinkRecord(url=link.url)
        if self._client.stopped:
            record.problem = self._client.stopped
            return record
        try:
            if link.via == "offline":
                self._keep_file(link, record, _read_offline(link))
            else:
                fetch = self._fetch_video if link.via == "youtube" else self._fetch_file
                self._client.run(partial(fetch, link, record), failed_before=record.failures > 0)
            record.problem = None
        except FetchError as fault:
            record.problem = FetchProblem.of(fault)
            record.failures += 1
        self._store.write_record(link.key, record)
        return record

    def _is_settled(self, link: Link, record: LinkRecord) -> bool:
        ask_again = self._client.settings.ask_again
        if record.problem:
            return record.problem.lasting and not (ask_again or record.problem.cause.endswith(_MAY_BE_DOCX))
        if link.via != "youtube":
            return bool(record.downloads)
        uploaded = best_captions(record.captions, self._languages, generated=False)
        return not self._missing(record) and not (ask_again and len(uploaded) < len(self._languages))

    def _missing(self, record: LinkRecord) -> list[Caption]:
        wanted = best_captions(record.captions, self._languages, self._client.settings.auto_captions)
        return [caption for caption in wanted.values() if all(kept.caption != caption for kept in record.downloads)]

    def _fetch_file(self, link: Link, record: LinkRecord) -> None:
        if link.via == "drive":
            data = download_from_drive(self._client, link.url)
        else:
            data = succeeded(self._client.get(link.url)).content
        self._keep_file(link, record, data)

    def _keep_file(self, link: Link, record: LinkRecord, data: bytes) -> None:
        record.downloads = (self._store.keep(link.key, data, track_format(data, link.url)),)

    def _fetch_video(self, link: Link, record: LinkRecord) -> None:
        video = self._youtube.video(link.url)
        record.title, record.captions = video.title, tuple(video.tracks)
        faults: dict[Caption, FetchError] = {}
        while caption := next((caption for caption in self._missing(record) if caption not in faults), None):
            try:
                data = self._client.retrying(video.tracks[caption])
            except FetchError as fault:
                if fault.stop:
                    raise
                faults[caption] = fault
                continue
            if data:
                record.downloads += (self._store.keep(link.key, data, "json3", caption),)
            else:  # A track with no text is no track, and the next best takes its place.
                record.captions = tuple(other for other in record.captions if other != caption)
        if faults:
            raise FetchError("; ".join(f"{caption.code}: {fault}" for caption, fault in faults.items()))

    @cached_property
    def _youtube(self) -> YouTube:
        return YouTube(self._client)


def _read_offline(link: Link) -> bytes:
    if link.file is None:
        raise FetchError(f"{link.url} is not in the download", lasting=True)
    try:
        return read_whole(link.file, DOWNLOAD_BYTES)
    except UnreadableError as error:
        raise FetchError(f"{link.url}: {error}") from None
