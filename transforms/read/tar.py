"""The files inside a tar archive. A compressed one can only be read from its start, however small the file wanted."""

import io
import os
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

from schemas import limits
from schemas.errors import UnreadableError
from transforms import storage
from transforms.read.compression import compression_named, naming_damage, unpacked

# A file of this size is reached by unpacking what lies before it, if that is at most so many times as much.
# The others are copied to a temporary file in one pass, so the time stays linear in the archive's size.
STREAMED_BYTES, MOST_SKIPPED = 16 * limits.MEGABYTE, 16


class Extent(NamedTuple):
    """Where a file lies in the unpacked archive."""

    offset: int
    size: int


def tar_entries(url: str) -> Iterator[tuple[str, Extent | None]]:
    """Yield the name of everything but folders. Symbolic links, devices and sparse files have no extent."""
    extents: dict[str, Extent] = {}
    with naming_damage(), _open_tar(url) as archive:
        for entry in archive:
            if entry.isreg() and not entry.issparse():
                extents[entry.name] = Extent(entry.offset_data, entry.size)
            elif entry.islnk() and entry.linkname in extents:
                extents[entry.name] = extents[entry.linkname]
            if not entry.isdir():
                yield entry.name, extents.get(entry.name)


@contextmanager
def open_entry(url: str, extent: Extent) -> Iterator[io.BufferedReader]:
    if compression_named(url) and not _is_streamed(extent):
        copies, offsets = _small_files(url, storage.version(storage.filesystem(url).info(url)))
        if extent not in offsets:
            raise UnreadableError("the archive changed while it was read")
        yield _window(lambda size, done: os.pread(copies.fileno(), size, offsets[extent] + done), extent.size)
        return
    with _unpacked_archive(url) as stream:
        if stream.seekable():
            stream.seek(extent.offset)
        else:
            for done in range(0, extent.offset, limits.MEGABYTE):
                stream.read(min(limits.MEGABYTE, extent.offset - done))
        yield _window(lambda size, _: stream.read(size), extent.size)


def _is_streamed(extent: Extent) -> bool:
    return extent.size >= STREAMED_BYTES and extent.offset <= MOST_SKIPPED * extent.size


@contextmanager
def _unpacked_archive(url: str) -> Iterator[Any]:
    files = storage.filesystem(url)
    with files.open(url, "rb") as stream:
        yield unpacked(stream, compression, files.size(url)) if (compression := compression_named(url)) else stream


@contextmanager
def _open_tar(url: str) -> Iterator[tarfile.TarFile]:
    with _unpacked_archive(url) as stream:
        with tarfile.open(fileobj=stream, mode="r:") if stream.seekable() else _forwards(stream) as archive:
            yield archive
        # Only the end of a compressed stream shows whether it is whole.
        while not stream.seekable() and stream.read(limits.MEGABYTE):
            pass


def _forwards(stream: Any) -> tarfile.TarFile:
    return tarfile.open(fileobj=stream, mode="r|", bufsize=64 << 10)


@lru_cache(maxsize=4)
def _small_files(url: str, version: str) -> tuple[Any, dict[Extent, int]]:
    """The temporary file has no name, so it goes with the process."""
    copies = tempfile.TemporaryFile()  # noqa: SIM115
    offsets = {}
    with _open_tar(url) as archive:
        for entry in archive:
            extent = Extent(entry.offset_data, entry.size)
            if entry.isreg() and not _is_streamed(extent) and (content := archive.extractfile(entry)):
                offsets[extent] = copies.tell()
                while data := content.read(limits.MEGABYTE):
                    copies.write(data)
    copies.flush()
    return copies, offsets


def _window(read: Callable[[int, int], bytes], size: int) -> io.BufferedReader:
    return io.BufferedReader(_Window(read, size))


class _Window(io.RawIOBase):
    """`size` bytes, from a function that is told how many are wanted and how many have been read."""

    def __init__(self, read: Callable[[int, int], bytes], size: int) -> None:
        self._read, self._size, self._done = read, size, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        wanted = min(len(buffer), self._size - self._done)
        data = self._read(wanted, self._done)
        if wanted and not data:
            raise EOFError("it is cut short")
        buffer[: len(data)] = data
        self._done += len(data)
        return len(data)
