"""Recognise OCW's course download, zipped or unpacked, and give access to its files."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from posixpath import basename

from fsspec import AbstractFileSystem
from fsspec.implementations.zip import ZipFileSystem

from schemas.limits import MEGABYTE
from transforms import storage
from transforms.read.files import InputFile

# RuntimeError is how zipfile refuses an encrypted member.
READ_ERRORS = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)
# The pages of real downloads stay under half a megabyte.
PAGE_BYTES = 8 * MEGABYTE
# A file, and what it must hold. The first marks the present layout, and the others the legacy one.
_MARKS = {
    "data.json": b'"course_title"',
    "contents/index.htm": b"OpenCourseWare",
    "video-lectures/index.htm": b"OpenCourseWare",
}


@dataclass(frozen=True)
class Bundle:
    input: str
    files: AbstractFileSystem
    # The course's folder in `files`: empty, or ending in a slash.
    root: str
    legacy: bool

    def listing(self) -> dict[str, InputFile]:
        """Every file, by its path below the course's folder."""
        if isinstance(self.files, ZipFileSystem):
            files = [
                InputFile(self.input, path.removeprefix(self.root), info["compress_size"], str(info["CRC"]), path)
                for path, info in self.files.find(self.root, detail=True).items()
            ]
        else:
            files = [
                InputFile(url, url.removeprefix(self.root), info["size"], storage.version(info))
                for url, info in storage.find(self.root.rstrip("/")).items()
            ]
        return {file.name: file for file in files}

    def page(self, name: str) -> bytes:
        return _read_page(self.files, self.root + name)


@contextmanager
def open_bundle(input: str) -> Iterator[Bundle | None]:
    """None for any other input. What is wrong with that, if anything, is for its own reader to say."""
    with ExitStack() as stack:
        try:
            bundle = _recognise(input, stack)
        except READ_ERRORS:
            bundle = None
        yield bundle


def is_bundle(input: str) -> bool:
    with open_bundle(input) as bundle:
        return bundle is not None


def _recognise(input: str, stack: ExitStack) -> Bundle | None:
    files = storage.filesystem(input)
    if files.isdir(input):
        root = storage.absolute(input) + "/"
    elif input.lower().endswith(".zip"):
        files, root = ZipFileSystem(stack.enter_context(files.open(input, "rb"))), ""
    else:
        return None
    # Unpacking and packing again puts the course into a folder of its own.
    inside = (basename(path.rstrip("/")) for path in files.ls(root, detail=False))
    visible = [f"{root}{name}/" for name in inside if not name.startswith((".", "__MACOSX"))]
    for folder in (root, *(visible if len(visible) == 1 else ())):
        for name, mark in _MARKS.items():
            if files.isfile(folder + name) and mark in _read_page(files, folder + name):
                return Bundle(input, files, folder, legacy=name != "data.json")
    return None


def _read_page(files: AbstractFileSystem, path: str) -> bytes:
    with files.open(path, "rb") as file:
        data: bytes = file.read(PAGE_BYTES)
    return data
