"""Open an input file, wherever it lies and however it is packed or encoded."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import IO, Any, BinaryIO

from schemas import limits
from schemas.errors import UnreadableError
from transforms import storage

ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
ENCODING_SAMPLE_BYTES = 4 * limits.MEGABYTE
# Windows-1252 spells a UTF-8 character only by rare chance, as in "CAFÉ’S": far below one for this many stray bytes.
STRAY_BYTES_PER_CHARACTER = 10


@dataclass(frozen=True)
class InputFile:
    url: str
    # What messages call it: its path below the input folder.
    name: str
    # Of the stored bytes, which may be compressed.
    size: int
    # Changes when the content does.
    version: str = ""
    # Its path inside the zip file at `url`.
    member: str | None = None

    @property
    def gzipped(self) -> bool:
        return (self.member or self.url).lower().endswith(".gz")

    @property
    def suffix(self) -> str:
        """The format, such as `srt`."""
        return self.name.lower().removesuffix(".gz").rpartition(".")[2]


class _Bounded(io.RawIOBase):
    """Unpacked bytes, refused as soon as there are implausibly many."""

    def __init__(self, stream: IO[bytes] | gzip.GzipFile, stored_size: int) -> None:
        self._stream = stream
        self._left = max(limits.EXPANSION_FREE_BYTES, stored_size * limits.EXPANSION_RATIO)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        self._left -= len(data)
        if self._left < 0:
            raise UnreadableError(f"unpacks to over {limits.EXPANSION_RATIO} times its size, which is the limit")
        buffer[: len(data)] = data
        return len(data)


def open_archive(url: str) -> zipfile.ZipFile:
    """Reading an archive's index once for each of its files would take quadratic time, so the last few stay open."""
    return _archive(url, storage.version(storage.filesystem(url).info(url)))


@lru_cache(maxsize=4)
def _archive(url: str, version: str) -> zipfile.ZipFile:
    return zipfile.ZipFile(storage.filesystem(url).open(url, "rb"))


@contextmanager
def open_bytes(file: InputFile) -> Iterator[BinaryIO]:
    """Stream the unpacked bytes. The stream can seek only if the file is not packed."""
    with ExitStack() as stack:
        try:
            if file.member:
                stream: Any = stack.enter_context(open_archive(file.url).open(file.member))
            else:
                stream = stack.enter_context(storage.filesystem(file.url).open(file.url, "rb"))
        except (OSError, KeyError, RuntimeError, zipfile.BadZipFile) as error:
            raise UnreadableError(getattr(error, "strerror", None) or str(error)) from None
        if file.gzipped:
            stream = gzip.GzipFile(fileobj=stream)
        try:
            yield io.BufferedReader(_Bounded(stream, file.size)) if file.member or file.gzipped else stream
        except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
            raise UnreadableError(f"damaged archive: {error}") from None


def read_whole(file: InputFile, limit: int) -> bytes:
    if file.size <= limit:
        with open_bytes(file) as stream:
            if len(data := stream.read(limit + 1)) <= limit:
                return data
    raise UnreadableError(f"larger than the limit of {limit // limits.MEGABYTE} MB for a .{file.suffix} file")


def encoding_of(head: bytes) -> str:
    import chardet

    found = chardet.detect(
        head, max_bytes=ENCODING_SAMPLE_BYTES, include_encodings=ENCODINGS, no_match_encoding="utf-8"
    )["encoding"]
    # chardet rules UTF-8 out at the first stray byte.
    return "utf-8" if found in (None, "ascii") or (found == "Windows-1252" and _holds_utf8(head)) else str(found)


def _holds_utf8(data: bytes) -> bool:
    text = data.decode(errors="ignore")
    beyond_ascii, stray = len(text) - len(text.encode("ascii", "ignore")), len(data) - len(text.encode())
    return stray <= STRAY_BYTES_PER_CHARACTER * beyond_ascii


def decode(data: bytes) -> str:
    """A stray byte becomes U+FFFD, which costs its own row and not the whole file."""
    return data.decode(encoding_of(data), errors="replace")
