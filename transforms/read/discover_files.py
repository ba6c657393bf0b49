"""Sort the listed files into input, sidecars and the rest."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from posixpath import join
from typing import NamedTuple

from schemas.documents import Problem
from schemas.lecture import SIDECAR_SUFFIX
from schemas.settings import Source
from transforms import storage
from transforms.read.files import InputFile
from transforms.read.listing import Listing
from transforms.read.names import OTHER, FileName, Kind, NameParser
from transforms.read.reader import Reader
from transforms.read.sniff import SNIFFED_FORMATS, kind_of

NOT_INPUT = "not an input format"

# In small letters, `code-of-conduct.md` and `security.md` may well be lessons.
_PROJECT_FILE = re.compile(
    r"(?:^|/)(?:(?:LICEN[CS]E|COPYING|CHANGELOG|CODE_OF_CONDUCT|CONTRIBUTING|SECURITY|SUPPORT)\.(?:md|html|txt)"
    r"|(?:requirements|robots|CMakeLists)\.txt|_(?:includes|layouts|site)/.*\.html)$"
)


class NamedFile(NamedTuple):
    file: InputFile
    name: FileName
    source: Source
    root: str
    # That of its name, or one that its path suggests.
    language: str | None

    @property
    def path(self) -> str:
        """Its document's, with the input folder."""
        return join(self.root, self.file.name if self.name.kind == "table" else self.name.document)

    @property
    def chosen(self) -> bool:
        """Whether the user named this very file."""
        return self.file.url == self.source.input and not self.file.member


def name_files(
    listings: list[tuple[Listing, Source]], parser: NameParser, readers: Sequence[Reader]
) -> tuple[list[NamedFile], dict[str, InputFile], list[Problem]]:
    """Return the input files, the sidecars by their document's path, and the files that are skipped."""
    files, sidecars = [], {}
    skipped = list({problem.path: problem for listing, _ in listings for problem in listing.skipped}.values())
    found = list(_each_once(listings))
    kinds = _sniffed_kinds([file for file, _, _ in found], parser.languages, readers)
    for file, root, source in found:
        name = None if kinds.get(file, "") is None else parser.parse(file.name, kinds.get(file))
        if file.name.lower().endswith(SIDECAR_SUFFIX):
            sidecars[join(root, file.name[: -len(SIDECAR_SUFFIX)])] = file
        elif not name or name.language == OTHER:
            skipped.append(Problem(path=file.name, reason=OTHER if name else NOT_INPUT))
        elif _PROJECT_FILE.search(file.name) and file.url != source.input:
            skipped.append(Problem(path=file.name, reason="a repository's own file"))
        else:
            files.append(NamedFile(file, name, source, root, name.language))
    foreign = _in_other_languages_folders(files, parser)
    skipped += [Problem(path=member.file.name, reason=OTHER) for member in files if member.file in foreign]
    return _with_hi_as_flag([member for member in files if member.file not in foreign], parser), sidecars, skipped


def _each_once(listings: list[tuple[Listing, Source]]) -> Iterator[tuple[InputFile, str, Source]]:
    """A file that two inputs cover is read once: named by the wider one, and described by the narrower."""
    found: dict[tuple[str, str | None], tuple[InputFile, str, Source]] = {}
    for listing, source in sorted(listings, key=lambda pair: (len(pair[0].root), -len(pair[0].files))):
        for file in listing.files:
            first = found.get((file.url, file.member), (file, listing.root))
            found[file.url, file.member] = first[0], first[1], source
    return iter(found.values())


def _sniffed_kinds(
    files: list[InputFile], languages: tuple[str, ...], readers: Sequence[Reader]
) -> dict[InputFile, Kind | None]:
    """For the formats that may hold anything. Text files are many, so they are looked into when they are read."""
    kind = partial(kind_of, languages=languages, readers=readers)
    unsure = [
        file
        for file in files
        if file.suffix in SNIFFED_FORMATS and file.suffix != "txt" and not file.name.lower().endswith(SIDECAR_SUFFIX)
    ]
    remote = [file for file in unsure if not (file.member or storage.is_local(file.url))]
    kinds = dict(zip(remote, storage.each(kind, remote), strict=True))
    return {file: kinds[file] if file in kinds else kind(file) for file in unsure}


def _in_other_languages_folders(files: list[NamedFile], parser: NameParser) -> set[InputFile]:
    """`ml/` may be machine learning. It is Malayalam if two of the run's languages have the same file beside it."""
    twins: dict[tuple[str, ...], dict[str, InputFile]] = defaultdict(dict)
    for member in (member for member in files if member.language is None):
        parts = join(member.root, member.file.name).split("/")
        for at in range(member.root.count("/"), len(parts) - 1):
            twins[(*parts[:at], "", *parts[at + 1 :])][parts[at]] = member.file
    return {
        file
        for folders in twins.values()
        if len(folders) > 2 and len(set(map(parser.run_language, folders)) - {None}) >= 2
        for folder, file in folders.items()
        if parser.is_foreign(folder)
    }


def _with_hi_as_flag(files: list[NamedFile], parser: NameParser) -> list[NamedFile]:
    """`lec.en.hi.srt` may be English for the hearing impaired. It belongs to `lec`, and its text tells its language."""
    namesakes = Counter(member.path for member in files)

    def reread(member: NamedFile) -> NamedFile:
        stem, _, label = member.name.document.rpartition(".")
        flagged = member.file.name.lower().startswith(f"{member.name.document.lower()}.hi.")
        alone = member.name.kind == "lecture" and namesakes[member.path] == 1
        if not (flagged and alone and stem and (language := parser.run_language(label))):
            return member
        return member._replace(
            name=replace(member.name, document=stem, language=None, flags=("hi",)), language=language
        )

    return list(map(reread, files))
