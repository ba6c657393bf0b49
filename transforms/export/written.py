"""Write a file, and measure and hash it on the way."""

import hashlib
import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, BinaryIO, cast

import polars as pl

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


def write_file(rows: pl.DataFrame, url: str, write: Callable[[pl.DataFrame, BinaryIO], object]) -> WrittenFile:
    with storage.writing(url) as file:
        hashing = _Hashing(file)
        try:
            write(rows, cast(BinaryIO, hashing))
        finally:
            # Polars wraps a full disk in an error of its own, which hides the cause from callers.
            if hashing.failure:
                raise hashing.failure
    return WrittenFile(url.rpartition(".")[2], len(rows), hashing.size, hashing.digest.hexdigest())
