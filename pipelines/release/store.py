"""A folder, on a disk or in a bucket, that holds dated datasets and promoted models."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from glob import escape
from pathlib import Path
from posixpath import basename, dirname

from pipelines.output.lock import exclusive
from schemas.errors import UserError
from schemas.manifest import MANIFEST
from schemas.release import Promotions, Release
from transforms import storage

# Hidden, so that a build which reads the dataset does not take it for input.
RELEASE_FILE = ".release.json"


@dataclass(frozen=True)
class DatasetSeries:
    """The dated copies of one build, each in a folder named for its time."""

    url: str

    def folder(self, release: Release) -> str:
        return f"{self.url}/{release.name}"

    def locked(self) -> AbstractContextManager[None]:
        return exclusive(f"{self.url}/.lock", wait=True)

    def releases(self, *, complete: bool = True) -> list[Release]:
        """Oldest first. The incomplete ones are being published or pruned, or were when a run was killed."""
        urls = sorted(storage.glob(f"{escape(self.url)}/*/{RELEASE_FILE}"))
        records = {dirname(url): Release.parse(storage.read_bytes(url), url) for url in urls}
        return [
            release
            for folder, release in records.items()
            # A copy under another name is its maker's own.
            if basename(folder) == release.name and storage.exists(f"{folder}/{MANIFEST}") == complete
        ]

    def newest(self) -> Release | None:
        return next(reversed(self.releases()), None)

    def find(self, name: str | None) -> Release:
        """The newest, if there is no name."""
        found = next((release for release in self.releases() if release.name == name), None) if name else self.newest()
        if not found:
            raise UserError(f"{self.url} has no dataset" + (f" called {name}" if name else " yet"))
        return found

    def save(self, release: Release) -> None:
        storage.write_bytes(f"{self.folder(release)}/{RELEASE_FILE}", release.model_dump_json(indent=1).encode())

    def delete(self, release: Release) -> None:
        """The manifest goes first and the record last, so that the next run can finish what a killed one began."""
        folder = self.folder(release)
        require_inside(release.files, folder)
        storage.remove(f"{folder}/{MANIFEST}")
        storage.each(storage.remove, [f"{folder}/{path}" for path in release.files])
        storage.remove(f"{folder}/{RELEASE_FILE}")
        if storage.is_local(folder):
            for name in sorted({"", *map(dirname, release.files)}, reverse=True):
                # This fails, as it should, while the folder holds a file of someone else's.
                with suppress(OSError):
                    Path(folder, name).rmdir()


class ReleaseStore:
    def __init__(self, url: str) -> None:
        self.url = storage.absolute(url)
        self.datasets = DatasetSeries(f"{self.url}/datasets")
        self.lectures = f"{self.url}/lectures"
        # Every build goes to the same folder, which is what lets it reuse the last one's work.
        self.staging = f"{self.url}/staging/corpus"

    def back_translations(self, pair: str) -> DatasetSeries:
        return DatasetSeries(f"{self.url}/back-translations/{pair}")

    def all_back_translations(self) -> list[DatasetSeries]:
        return [DatasetSeries(url) for url in sorted(storage.glob(f"{escape(self.url)}/back-translations/*-*"))]

    def model(self, name: str) -> str:
        return f"{self.url}/models/{name}"

    def promoting(self, pair: str) -> AbstractContextManager[None]:
        return exclusive(self.model(f".lock-{pair}"), wait=True)

    def promotions(self, pair: str) -> Promotions:
        url = self.model(f"{pair}.json")
        return Promotions.parse(storage.read_bytes(url), url) if storage.exists(url) else Promotions()

    def all_promotions(self) -> Iterator[tuple[str, Promotions]]:
        for url in sorted(storage.glob(f"{escape(self.url)}/models/*-*.json")):
            pair = basename(url).removesuffix(".json")
            yield pair, self.promotions(pair)

    def save_promotions(self, pair: str, promotions: Promotions) -> None:
        storage.write_bytes(self.model(f"{pair}.json"), promotions.model_dump_json(indent=1).encode())


def require_inside(paths: list[str], folder: str) -> None:
    if outside := [path for path in paths if path.startswith("/") or ".." in path.split("/")]:
        raise UserError(f"{folder} lists a file outside itself: {outside[0]}")


def copy(source: str, target: str) -> None:
    """From this disk to anywhere, or within one store, where the bytes need not come through this machine."""
    files = storage.filesystem(target)
    if storage.is_local(source) and not storage.is_local(target):
        files.put_file(source, target)
    else:
        files.cp_file(source, target)
