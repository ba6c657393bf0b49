"""List the files that an input names: a file, a folder, a glob, an archive or an earlier build."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from glob import has_magic
from posixpath import basename, dirname, join
from typing import Any

from schemas.documents import Problem
from schemas.errors import UnreadableError, UserError
from schemas.manifest import MANIFEST, NotAManifestError
from transforms import storage
from transforms.read.archives import archive_stem, is_archive, members
from transforms.read.files import InputFile, readable
from transforms.storage.dataset import read_manifest

# A name that starts with a dot is a title all the same if it is about .NET, or has a space or a language in it.
_TITLE = r"(?i:\.net(?![a-z]))|\.[^\W_][^/]*(?: |\.[a-z]{2,3}(?:-[A-Za-z]+)?\.(?!sw.$)\w+$)"
_HIDDEN = re.compile(rf"(?:^|/)(?:(?!{_TITLE})\.[^./]|__MACOSX(?=/)|node_modules(?=/)|~\$)[^/]*/?")


@dataclass
class Listing:
    # The folder that the files' names are relative to.
    root: str
    files: list[InputFile] = field(default_factory=list)
    failed: list[Problem] = field(default_factory=list)
    # A folder that is left out whole is named once.
    skipped: list[Problem] = field(default_factory=list)


def list_files(pattern: str, output: str | None = None) -> Listing:
    """Hidden files are left out, and so are the files of `output` and of other datasets inside a folder."""
    root, found = _find(pattern)
    files = [InputFile(url, url[len(root) :].lstrip("/"), info["size"], storage.version(info)) for url, info in found]
    if output and not pattern.startswith(f"{output}/"):
        files = [file for file in files if not file.url.startswith(f"{output}/")]
    listing = Listing(root)
    if [file.url for file in files] != [pattern]:
        files = _without_hidden(files, listing)
    archives = {}
    for file in _without_datasets(files, listing):
        if not is_archive(file):
            listing.files.append(file)
            continue
        try:
            inside = [replace(member, name=join(dirname(file.name), member.name)) for member in members(file)]
        except UnreadableError as error:
            listing.failed.append(Problem(path=file.name, reason=str(error)))
        else:
            archives[file] = _without_hidden(inside, listing, below=len(dirname(file.name)))
    # An archive reads as if it were unpacked where it lies, or into a folder of its own if names would clash.
    names = Counter(file.name for files in (listing.files, *archives.values()) for file in files)
    for archive, inside in archives.items():
        if any(names[file.name] > 1 for file in inside):
            folder, below = archive_stem(archive.name), len(dirname(archive.name))
            inside = [replace(file, name=join(folder, file.name[below:].lstrip("/"))) for file in inside]
        listing.files += inside
    return listing


def _without_hidden(files: list[InputFile], listing: Listing, below: int = 0) -> list[InputFile]:
    """Only what follows the first `below` characters of a name can hide it."""
    marks = [_HIDDEN.search(file.name[below:]) for file in files]
    hidden = {file.name[: below + mark.end()] for file, mark in zip(files, marks, strict=True) if mark}
    listing.skipped += [Problem(path=path, reason="hidden") for path in sorted(hidden)]
    return [file for file, mark in zip(files, marks, strict=True) if not mark]


def _find(pattern: str) -> tuple[str, list[tuple[str, dict[str, Any]]]]:
    # Lecture titles have brackets and question marks, so a path that exists is never a glob.
    if found := storage.find(pattern):
        return (dirname(pattern) if pattern in found else pattern), sorted(found.items())
    if not has_magic(pattern):
        raise UserError(
            f"{readable(pattern)}: " + ("the folder is empty" if storage.exists(pattern) else "no such file or folder")
        )
    for match in storage.glob(pattern):
        found |= storage.find(match)
    if not found:
        raise UserError(f"{readable(pattern)}: no file matches")
    return dirname(re.split(r"[*?[]", pattern)[0]), sorted(found.items())


def _without_datasets(files: list[InputFile], listing: Listing) -> list[InputFile]:
    """Of a dataset that is itself the input, the Parquet shards stay."""
    for found in [file for file in files if basename(file.url) == MANIFEST]:
        folder, prefix = dirname(found.url), found.name.removesuffix(MANIFEST)
        try:
            manifest = read_manifest(folder)
        except NotAManifestError:
            continue
        shards = {join(folder, file.path) for corpus in manifest.corpora.values() for file in corpus.files}
        ours = {join(folder, path) for path in (MANIFEST, *(file.path for file in manifest.all_files()))}
        wanted = {url for url in shards if url.endswith(".parquet") and folder == listing.root}
        files = [file for file in files if file.url in wanted or file.url not in ours]
        listing.skipped = [problem for problem in listing.skipped if not problem.path.startswith(f"{prefix}.")]
        if prefix:
            listing.skipped.append(Problem(path=prefix, reason="a dataset inside the input"))
    return files
