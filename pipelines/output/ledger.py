"""Which files in an output folder are the product's own. It replaces and deletes no others."""

import hashlib
from contextlib import suppress
from typing import Self

from pydantic import BaseModel, ValidationError

from pipelines.job import Job
from schemas.errors import UserError
from schemas.manifest import MANIFEST, Manifest, NotAManifestError
from transforms import storage
from transforms.storage.dataset import read_manifest

CARD, REPORT = "README.md", "report.html"
_FILE = "ledger.json"


class Ledger(BaseModel):
    """Knows what the manifest cannot: the files of a publication that was killed, and which shards can be reused."""

    # Paths that a publication has written, or was about to.
    owned: list[str] = []
    # For a staged file that was published: its path, and its version at that time.
    published: dict[str, tuple[str, str]] = {}

    @classmethod
    def load(cls, job: Job) -> Self:
        with suppress(FileNotFoundError, ValidationError):
            return cls.model_validate_json(storage.read_bytes(f"{job.work}/{_FILE}"))
        return cls()

    def save(self, job: Job) -> None:
        storage.write_bytes(f"{job.work}/{_FILE}", self.model_dump_json().encode())

    def intact(self, job: Job, staged_url: str) -> str | None:
        """Where a staged file was published, if it still lies there unchanged."""
        path, version = self.published.get(staged_url.removeprefix(f"{job.work}/"), (None, None))
        return path if path and file_version(f"{job.output}/{path}") == version else None


def file_version(url: str) -> str | None:
    info = storage.find(url).get(url)
    return storage.version(info) if info else None


def checksum(url: str) -> str | None:
    if not storage.exists(url):
        return None
    with storage.filesystem(url).open(url, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def own_files(job: Job, wanted: list[str]) -> set[str]:
    """Return the paths that may be replaced, having checked that no file of the user's is in the way."""
    ledger = Ledger.load(job)
    owned = set(ledger.owned)
    if previous := _previous(job):
        owned |= {MANIFEST, *(file.path for file in previous.all_files())}
        # People add to a dataset card.
        card = f"{job.output}/{CARD}"
        if any(file.path == CARD and checksum(card) not in (None, file.sha256) for file in previous.files):
            raise UserError(f"{card} has been edited, and would be overwritten: move it away first")
    else:
        owned |= {path for file in ledger.published if (path := ledger.intact(job, file))}
    new = sorted({*wanted, CARD, REPORT, MANIFEST} - owned)
    for path, exists in zip(new, storage.each(storage.exists, [f"{job.output}/{path}" for path in new]), strict=True):
        if exists:
            raise UserError(f"{job.output}/{path} was not written by edu-corpus: move it, or choose another --output")
    # A manifest that came from elsewhere must not be able to name files outside its folder.
    return {path for path in owned if not path.startswith("/") and ".." not in path.split("/")}


def _previous(job: Job) -> Manifest | None:
    if storage.exists(f"{job.output}/{MANIFEST}"):
        with suppress(NotAManifestError):
            return read_manifest(job.output)
    return None
