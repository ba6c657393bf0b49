"""Which files in an output folder are the product's own. It replaces and deletes no others."""

import hashlib
from contextlib import suppress
from functools import lru_cache
from typing import Self

from pydantic import BaseModel, ValidationError

from pipelines.core.place import Place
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
    # While a publication lasts: the staged file behind each path, and each path's checksum.
    pending: tuple[dict[str, str], dict[str, str]] | None = None

    @classmethod
    def load(cls, place: Place) -> Self:
        with suppress(FileNotFoundError, ValidationError):
            return cls.model_validate_json(storage.read_bytes(f"{place.work}/{_FILE}"))
        return cls()

    def save(self, place: Place) -> None:
        storage.write_bytes(f"{place.work}/{_FILE}", self.model_dump_json().encode())

    def intact(self, place: Place, staged: str) -> str | None:
        """Where a staged work file was published, if it still lies there unchanged."""
        path, version = self.published.get(staged, (None, None))
        return path if path and file_version(f"{place.output}/{path}") == version else None


def is_published(place: Place, staged: str) -> bool:
    return bool(_ledger_of_run(place).intact(place, staged))


# It names every shard, so each task must not read it again. A place has its run's token.
_ledger_of_run = lru_cache(maxsize=1)(Ledger.load)


def file_version(url: str) -> str | None:
    info = storage.find(url).get(url)
    return storage.version(info) if info else None


def checksum(url: str) -> str | None:
    if not storage.exists(url):
        return None
    with storage.filesystem(url).open(url, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def own_files(place: Place, wanted: list[str]) -> set[str]:
    """Return the paths that may be replaced, having checked that no file of the user's is in the way."""
    ledger = Ledger.load(place)
    owned = set(ledger.owned)
    if previous := _previous(place):
        owned |= {MANIFEST, *(file.path for file in previous.all_files())}
        # People add to a dataset card.
        card = f"{place.output}/{CARD}"
        if any(file.path == CARD and checksum(card) not in (None, file.sha256) for file in previous.files):
            raise UserError(f"{card} has been edited, and would be overwritten: move it away first")
    else:
        owned |= {path for file in ledger.published if (path := ledger.intact(place, file))}
    new = sorted({*wanted, CARD, REPORT, MANIFEST} - owned)
    for path, exists in zip(new, storage.each(storage.exists, [f"{place.output}/{path}" for path in new]), strict=True):
        if exists:
            raise UserError(f"{place.output}/{path} was not written by edu-corpus: move it, or choose another --output")
    # A manifest that came from elsewhere must not be able to name files outside its folder.
    return {path for path in owned if not path.startswith("/") and ".." not in path.split("/")}


def _previous(place: Place) -> Manifest | None:
    if storage.exists(f"{place.output}/{MANIFEST}"):
        with suppress(NotAManifestError):
            return read_manifest(place.output)
    return None
