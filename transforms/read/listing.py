"""List the files that an input names: a file, a folder, a glob, a zip file or an earlier build."""

import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from glob import has_magic
from posixpath import basename, dirname, join, normpath
from typing import Any

from schemas.errors import UserError
from schemas.manifest import MANIFEST, NotAManifestError, Problem
from transforms import storage
from transforms.read.files import InputFile, open_archive
from transforms.storage.dataset import read_manifest

_HIDDEN = re.compile(r"(^|/)(\.[^./]|__MACOSX/|~\$)")


@dataclass
class Listing:
    # The folder that the files' names are relative to.
    root: str
    files: list[InputFile] = field(default_factory=list)
    failed: list[Problem] = field(default_factory=list)


def list_files(pattern: str, output: str | None = None) -> Listing:
    """Hidden files are left out, and so are the files of `output` and of other datasets inside a folder."""
    root, found = _find(pattern)
    files = [InputFile(url, url[len(root) :].lstrip("/"), info["size"], storage.version(info)) for url, info in found]
    files = [file for file in files if file.url == pattern or not _HIDDEN.search(file.name)]
    if output and not pattern.startswith(f"{output}/"):
        files = [file for file in files if not file.url.startswith(f"{output}/")]
    listing = Listing(root)
    members = {}
    for file in _without_datasets(files, root):
        if file.suffix != "zip":
            listing.files.append(file)
            continue
        try:
            members[file] = list(_members(file))
        except (OSError, zipfile.BadZipFile) as error:
            listing.failed.append(Problem(path=file.name, reason=f"damaged archive: {error}"))
    # An archive reads as if it were unpacked where it lies, or into a folder of its own if names would clash.
    names = Counter(file.name for files in (listing.files, *members.values()) for file in files)
    for archive, inside in members.items():
        if any(names[file.name] > 1 for file in inside):
            inside = [replace(file, name=join(archive.name[: -len(".zip")], file.member or "")) for file in inside]
        listing.files += inside
    return listing


def _find(pattern: str) -> tuple[str, list[tuple[str, dict[str, Any]]]]:
    # Lecture titles have brackets and question marks, so a path that exists is never a glob.
    if found := storage.find(pattern):
        return (dirname(pattern) if pattern in found else pattern), sorted(found.items())
    if not has_magic(pattern):
        raise UserError(
            f"{pattern}: " + ("the folder is empty" if storage.exists(pattern) else "no such file or folder")
        )
    for match in storage.glob(pattern):
        found |= storage.find(match)
    if not found:
        raise UserError(f"{pattern}: no file matches")
    return dirname(re.split(r"[*?[]", pattern)[0]), sorted(found.items())


def _without_datasets(files: list[InputFile], root: str) -> list[InputFile]:
    for folder in [dirname(file.url) for file in files if basename(file.url) == MANIFEST]:
        try:
            manifest = read_manifest(folder)
        except NotAManifestError:
            continue
        shards = {join(folder, file.path) for corpus in manifest.corpora.values() for file in corpus.files}
        ours = {join(folder, path) for path in (MANIFEST, *(file.path for file in manifest.all_files()))}
        wanted = {url for url in shards if url.endswith(".parquet") and folder == root}
        files = [file for file in files if file.url in wanted or file.url not in ours]
    return files


def _members(archive: InputFile) -> Iterator[InputFile]:
    for entry in open_archive(archive.url).infolist():
        if not entry.is_dir() and not _HIDDEN.search(entry.filename):
            name = join(dirname(archive.name), normpath("/" + entry.filename.replace("\\", "/")).lstrip("/"))
            yield InputFile(archive.url, name, entry.compress_size, f"{entry.CRC:x}-{entry.file_size}", entry.filename)
