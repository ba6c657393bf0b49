"""List the files inside a zip or tar archive."""

import zipfile
from collections.abc import Iterator
from posixpath import normpath

from schemas import limits
from schemas.errors import UnreadableError
from transforms.read.compression import compression_named, unpacked_name
from transforms.read.files import InputFile, open_archive, readable
from transforms.read.tar import tar_entries


def is_archive(file: InputFile) -> bool:
    return file.suffix in ("zip", "tar")


def archive_stem(name: str) -> str:
    """`books` for `books.zip`, `books.tar.gz` and `books.tgz`."""
    return unpacked_name(name).rpartition(".")[0]


def members(archive: InputFile) -> Iterator[InputFile]:
    """Each is named by its path inside the archive, which cannot lead out of it."""
    if archive.member:
        raise UnreadableError("an archive inside an archive: unpack the outer one")
    try:
        for count, file in enumerate(_tar_members(archive) if archive.suffix == "tar" else _zip_members(archive), 1):
            if count > limits.ARCHIVE_FILES:
                raise UnreadableError(f"holds more than the limit of {limits.ARCHIVE_FILES:,} files")
            yield file
    except (OSError, zipfile.BadZipFile, UnicodeError, NotImplementedError) as error:
        raise UnreadableError(f"damaged archive: {error}") from None


def _zip_members(archive: InputFile) -> Iterator[InputFile]:
    if compression_named(archive.name):
        raise UnreadableError("a zip file that was compressed again: unpack it once")
    for entry in open_archive(archive.url).infolist():
        if not entry.is_dir():
            version = f"{entry.CRC:x}-{entry.file_size}"
            yield InputFile(archive.url, _inside(_name(entry)), entry.compress_size, version, entry.filename)


def _name(entry: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so, and `zipfile` then takes them for code page 437."""
    try:
        return entry.filename.encode("cp437").decode()
    except UnicodeError:
        return entry.filename


def _tar_members(archive: InputFile) -> Iterator[InputFile]:
    # A later entry replaces an earlier one of the same name, as it does when the archive is unpacked.
    extents = {}
    for name, extent in tar_entries(archive.url):
        extents[_inside(name)] = extent
        if len(extents) > limits.ARCHIVE_FILES:
            break
    for name, extent in extents.items():
        offset, size = extent or (None, 0)
        yield InputFile(archive.url, name, size, archive.version, readable(name), offset)


def _inside(name: str) -> str:
    return normpath("/" + name.replace("\\", "/")).lstrip("/")
