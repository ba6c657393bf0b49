"""Everything that was ever downloaded, with a record for each link. It is why nothing is fetched twice."""

import json
from dataclasses import dataclass
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from schemas.versions import check_format_version
from transforms import storage
from transforms.crawl.course import FetchProblem, Frozen, digest


class CrawlState(BaseModel):
    # Each kind of state has its newest version as the default.
    format_version: int = 1


S = TypeVar("S", bound=CrawlState)


def read_state(shape: type[S], url: str) -> S | None:
    """None if the file is absent or damaged, which only costs fetching again."""
    try:
        values = json.loads(storage.read_bytes(url))
    except (FileNotFoundError, ValueError):
        return None
    found = values.get("format_version") if isinstance(values, dict) else None
    if isinstance(found, int):
        check_format_version(found, shape.model_fields["format_version"].default, url)
    try:
        return shape.model_validate(values)
    except ValidationError:
        return None


def write_state(state: CrawlState, url: str) -> None:
    storage.write_bytes(url, state.model_dump_json(indent=1).encode())


class Caption(Frozen):
    """A track that a video has."""

    code: str
    generated: bool


class Download(Frozen):
    # Its file in the store.
    name: str
    suffix: str
    caption: Caption | None = None

    @property
    def generated(self) -> bool:
        return bool(self.caption and self.caption.generated)


class LinkRecord(CrawlState):
    """Written after the files that it names."""

    url: str
    downloads: tuple[Download, ...] = ()
    problem: FetchProblem | None = None
    # Crawls in which the link has failed.
    failures: int = 0
    # Of a video: every track that it has, so that a crawl for other languages knows whether to ask.
    captions: tuple[Caption, ...] = ()
    title: str | None = None


class ResourcePage(CrawlState):
    """A page of a listing that describes one lecture. Its text is None if there is no such page."""

    text: str | None


@dataclass(frozen=True)
class DownloadStore:
    folder: str

    def url(self, name: str) -> str:
        # Some file systems slow down with tens of thousands of files in one folder.
        return f"{self.folder}/{name[:2]}/{name}"

    def read_record(self, key: str) -> LinkRecord | None:
        record = read_state(LinkRecord, self.url(f"{key}.json"))
        if record is None:
            return None
        present = tuple(download for download in record.downloads if storage.exists(self.url(download.name)))
        return record.model_copy(update={"downloads": present})

    def write_record(self, key: str, record: LinkRecord) -> None:
        write_state(record, self.url(f"{key}.json"))

    def keep(self, key: str, data: bytes, suffix: str, caption: Caption | None = None) -> Download:
        name = digest(f"{key} {caption.code} {caption.generated}", 32) if caption else key
        download = Download(name=f"{name}.{suffix}", suffix=suffix, caption=caption)
        storage.write_bytes(self.url(download.name), data)
        return download
