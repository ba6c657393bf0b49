"""Write a file, and measure and hash it on the way."""

import hashlib
import io
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, BinaryIO, cast

from transforms import storage


@dataclass(frozen=True)
class WrittenFile:
    suffix: str
    rows: int
    size: int
    sha256: str


class _Hashing(io.RawIOBase):
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.digest = hashlib.sha256()
        self.size = 0
        self.failure: OSError | None = None

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        try:
            self._file.write(data)
        except OSError as error:
            self.failure = error
            raise
        self.digest.update(data)
        size = memoryview(data).nbytes
        self.size += size
        return size


class ShardFiles:
    """Files of the same rows, whose names differ in their suffix."""

    def __init__(self, stem: str, rows: int) -> None:
        self.stem, self._rows = stem, rows
        self.written: list[WrittenFile] = []

    @contextmanager
    def open(self, suffix: str) -> Iterator[BinaryIO]:
        with storage.writing(f"{self.stem}.{suffix}") as file:
            hashing = _Hashing(file)
            try:
                yield cast(BinaryIO, hashing)
            finally:
                # Polars wraps a full disk in an error of its own, which hides the cause from callers.
                if hashing.failure:
                    raise hashing.failure
        self.written.append(WrittenFile(suffix, self._rows, hashing.size, hashing.digest.hexdigest()))


def join_files(urls: Sequence[str], rows: int, stem: str, suffix: str) -> WrittenFile:
    """Write these files, which hold so many rows in all, end to end as `stem.suffix`."""
    files = ShardFiles(stem, rows)
    with files.open(suffix) as joined:
        for url in urls:
            with storage.filesystem(url).open(url, "rb") as part:
                shutil.copyfileobj(part, joined)
    return files.written[0]
