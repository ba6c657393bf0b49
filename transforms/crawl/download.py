"""Bring one link's files into the store, and write its receipt."""

from collections.abc import Sequence
from functools import cached_property, partial

from schemas.errors import UnreadableError
from transforms.crawl.captions import YouTube, best_captions
from transforms.crawl.client import DOWNLOAD_BYTES, Client, succeeded
from transforms.crawl.course import Link, Problem
from transforms.crawl.drive import download_from_drive
from transforms.crawl.faults import Fault
from transforms.crawl.replies import track_format
from transforms.crawl.store import Caption, Receipt, Store
from transforms.read.files import read_whole


class Downloader:
    def __init__(self, client: Client, store: Store, languages: Sequence[str]) -> None:
        self._client = client
        self._store = store
        self._languages = languages

    def complete(self, link: Link, earlier: Receipt | None) -> Receipt:
        receipt = self._complete_alone(link, earlier)
        if receipt.problem and link.fallback:
            other = self.complete(link.fallback, self._store.receipt(link.fallback.key))
            if other.downloads:
                # Captions that may yet come are still worth a word.
                return other.model_copy(update={"problem": None if receipt.problem.lasting else receipt.problem})
        return receipt

    def _complete_alone(self, link: Link, earlier: Receipt | None) -> Receipt:
        if earlier and self._is_settled(link, earlier):
            return earlier
        receipt = earlier.model_copy() if earlier else Receipt(url=link.url)
        if self._client.stopped:
            receipt.problem = self._client.stopped
            return receipt
        try:
            if link.via == "offline":
                self._keep_file(link, receipt, _read_offline(link))
            else:
                fetch = self._fetch_video if link.via == "youtube" else self._fetch_file
                self._client.run(partial(fetch, link, receipt), failed_before=receipt.failures > 0)
            receipt.problem = None
        except Fault as fault:
            receipt.problem = Problem.of(fault)
            receipt.failures += 1
        self._store.record(link.key, receipt)
        return receipt

    def _is_settled(self, link: Link, receipt: Receipt) -> bool:
        ask_again = self._client.settings.ask_again
        if receipt.problem:
            return receipt.problem.lasting and not ask_again
        if link.via != "youtube":
            return bool(receipt.downloads)
        uploaded = best_captions(receipt.captions, self._languages, generated=False)
        return not self._missing(receipt) and not (ask_again and len(uploaded) < len(self._languages))

    def _missing(self, receipt: Receipt) -> list[Caption]:
        wanted = best_captions(receipt.captions, self._languages, self._client.settings.auto_captions)
        return [caption for caption in wanted.values() if all(kept.caption != caption for kept in receipt.downloads)]

    def _fetch_file(self, link: Link, receipt: Receipt) -> None:
        if link.via == "drive":
            data = download_from_drive(self._client, link.url)
        else:
            data = succeeded(self._client.get(link.url)).content
        self._keep_file(link, receipt, data)

    def _keep_file(self, link: Link, receipt: Receipt, data: bytes) -> None:
        receipt.downloads = (self._store.keep(link.key, data, track_format(data, link.url)),)

    def _fetch_video(self, link: Link, receipt: Receipt) -> None:
        video = self._youtube.video(link.url)
        receipt.title, receipt.captions = video.title, tuple(video.tracks)
        faults: dict[Caption, Fault] = {}
        while caption := next((caption for caption in self._missing(receipt) if caption not in faults), None):
            try:
                data = self._client.persist(video.tracks[caption])
            except Fault as fault:
                if fault.stop:
                    raise
                faults[caption] = fault
                continue
            if data:
                receipt.downloads += (self._store.keep(link.key, data, "json3", caption),)
            else:  # A track with no text is no track, and the next best takes its place.
                receipt.captions = tuple(other for other in receipt.captions if other != caption)
        if faults:
            raise Fault("; ".join(f"{caption.code}: {fault}" for caption, fault in faults.items()))

    @cached_property
    def _youtube(self) -> YouTube:
        return YouTube(self._client)


def _read_offline(link: Link) -> bytes:
    if link.file is None:
        raise Fault(f"{link.url} is not in the download", lasting=True)
    try:
        return read_whole(link.file, DOWNLOAD_BYTES)
    except UnreadableError as error:
        raise Fault(f"{link.url}: {error}") from None
