"""Streams of unpacked bytes: gzip, bzip2, xz and Zstandard, each with a bound on how far it may grow."""

import bz2
import gzip
import io
import lzma
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from schemas import limits
from schemas.errors import UnreadableError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_COMPRESSIONS: dict[str, Callable[[Any], Any]] = {"gz": gzip.open, "bz2": bz2.open, "xz": lzma.open, "zst": zstd.open}
_OTHER_SPELLINGS = {"gzip": "gz", "bzip2": "bz2", "lzma": "xz", "zstd": "zst"}
_SHORT_TARS = {"tgz": "gz", "tbz": "bz2", "tbz2": "bz2", "txz": "xz", "tzst": "zst"}
_SUFFIX = re.compile(rf"\.({'|'.join([*_COMPRESSIONS, *_OTHER_SPELLINGS, *_SHORT_TARS])})\Z", re.IGNORECASE)
_FAULTS = (EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError, gzip.BadGzipFile, zipfile.BadZipFile, tarfile.TarError)


def compression_named(name: str) -> str | None:
    suffix = found[1].lower() if (found := _SUFFIX.search(name)) else None
    return suffix and (_OTHER_SPELLINGS | _SHORT_TARS).get(suffix, suffix)


def unpacked_name(name: str) -> str:
    """The name without `.gz`, `.bz2`, `.xz` or `.zst`. A `.tgz` becomes a `.tar`."""
    return _SUFFIX.sub(lambda suffix: ".tar" if suffix[1].lower() in _SHORT_TARS else "", name)


def unpacked(stream: Any, compression: str | None, stored_size: int) -> io.BufferedReader:
    return io.BufferedReader(_Bounded(_COMPRESSIONS[compression](stream) if compression else stream, stored_size))


def most_unpacked(stored_size: int) -> int:
    return max(limits.EXPANSION_FREE_BYTES, stored_size * limits.EXPANSION_RATIO)


@contextmanager
def naming_damage() -> Iterator[None]:
    try:
        yield
    except _FAULTS as error:
        raise UnreadableError(f"damaged archive: {error}") from None


class _Bounded(io.RawIOBase):
    """Unpacked bytes, refused as soon as there are implausibly many."""

    def __init__(self, stream: Any, stored_size: int) -> None:
        self._stream = stream
        self._left = most_unpacked(stored_size)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._stream.read(len(buffer))
        except OSError as error:
            # bz2 has no error class of its own.
            if error.errno is None and isinstance(self._stream, bz2.BZ2File):
                raise EOFError(str(error)) from None
            raise
        self._left -= len(data)
        if self._left < 0:
            raise UnreadableError(f"unpacks to over {limits.EXPANSION_RATIO} times its size, which is the limit")
        buffer[: len(data)] = data
        return len(data)
