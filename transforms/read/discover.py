"""Group files into documents by their names: lectures, line-aligned bitexts and tables."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from posixpath import basename, commonpath, dirname, join
from typing import NamedTuple

from schemas.documents import Problem
from schemas.settings import Source
from transforms.read.compression import unpacked_name
from transforms.read.discover_files import NamedFile, name_files
from transforms.read.document import Document, Role, source_name
from transforms.read.document_names import EarlierDocument, Unnamed, distinct_names, location, spellings
from transforms.read.files import InputFile
from transforms.read.listing import Listing
from transforms.read.names import NameParser
from transforms.read.reader import Reader
from transforms.read.registry import track_formats

# The files of one document.
Group = list[NamedFile]


class Discovery(NamedTuple):
    # In the order of their names.
    documents: list[Document]
    skipped: list[Problem]


def find_documents(
    listings: list[tuple[Listing, Source]],
    role: Role,
    languages: tuple[str, ...],
    earlier: Sequence[EarlierDocument] = (),
    readers: Sequence[Reader] = (),
) -> Discovery:
    """A lecture's languages are only what its names suggest. Reading it settles them."""
    formats = track_formats(readers)
    parser = NameParser(languages, formats)
    files, sidecars, skipped = name_files(listings, parser, readers)

    def rank(member: NamedFile) -> tuple[object, ...]:
        file = member.file
        by_format = formats.index(file.suffix) if file.suffix in formats else len(formats)
        return languages.index(member.language or languages[0]), member.name.rank, by_format, len(file.name), file.name

    groups = _with_translations(_by_name(files, languages[0]), parser, languages[0])
    groups = [sorted(group, key=rank) for group in groups]
    skipped += [Problem(path=group[0].file.name, reason="a README") for group in groups if _is_lone_readme(group)]
    groups = [group for group in groups if not _is_lone_readme(group)]
    documents = [_document(group, role, sidecars, languages[0]) for group in groups]
    unnamed = [
        Unnamed(_spellings(group), [location(member.file) for member in group], source_name(document))
        for group, document in zip(groups, documents, strict=True)
    ]
    names = distinct_names(unnamed, earlier)
    named = [replace(document, name=name) for document, name in zip(documents, names, strict=True)]
    return Discovery(sorted(named, key=lambda document: document.name), sorted(skipped, key=lambda file: file.path))


def _by_name(files: list[NamedFile], first_language: str) -> list[Group]:
    """Group the files whose names differ only in `.LANG`, flags and format."""
    groups: dict[tuple[str, str, str], Group] = defaultdict(list)
    for member in files:
        groups[dirname(member.path), basename(member.path).casefold(), member.name.kind].append(member)
    return [part for group in groups.values() for part in _apart_by_case(group, first_language)]


def _apart_by_case(group: Group, first_language: str) -> list[Group]:
    """`Lec1.en.srt` and `lec1.hi.srt` are one lecture, but two English files that differ only in case are two."""
    if group[0].name.kind == "table":
        return [[member] for member in group]
    spelt = {(member.language or first_language, member.path) for member in group}
    if len(spelt) == len({language for language, _ in spelt}):
        return [group]
    return [[member for member in group if member.path == path] for path in sorted({path for _, path in spelt})]


def _with_translations(groups: list[Group], parser: NameParser, first_language: str) -> list[Group]:
    """Join the lectures whose paths differ only in a language, if they have no language in common."""
    lectures = sorted((group for group in groups if group[0].name.kind == "lecture"), key=lambda group: group[0].path)
    # What lies above all the lectures, such as the user's home folder, says nothing about any of them.
    paths = [group[0].path.replace("://", "/").lstrip("/") for group in lectures]
    shared = len(commonpath(map(dirname, paths))) if paths else 0
    joined: dict[str, list[Group]] = defaultdict(list)
    for group, path in zip(lectures, paths, strict=True):
        key, language = parser.without_language(path[shared:])
        group[:] = [member._replace(language=member.language or language) for member in group]
        has = {member.language or first_language for member in group}
        for other in joined[key]:
            if has.isdisjoint(member.language or first_language for member in other):
                other += group
                break
        else:
            joined[key].append(group)
    bitexts = [group for group in groups if group[0].name.kind != "lecture"]
    return bitexts + [group for alike in joined.values() for group in alike]


def _is_lone_readme(group: Group) -> bool:
    """At the top of an input, it describes the input. Further down it is often a lesson."""
    member = group[0]
    return len(group) == 1 and not member.chosen and member.file.name.lower() in ("readme.md", "readme.html")


def _document(group: Group, role: Role, sidecars: dict[str, InputFile], first_language: str) -> Document:
    leading = group[0]
    files = defaultdict(list)
    for member in group:
        files["" if leading.name.kind == "table" else member.language or first_language].append(member.file)
    return Document(
        leading.name.document,
        leading.name.kind,
        dict(files),
        leading.source,
        role,
        sidecar=next((sidecars[member.path] for member in group if member.path in sidecars), None),
        unlabelled=tuple(member.file.name for member in group if member.name.two_languages or not member.name.language),
        machine_made=tuple(member.file.name for member in group if member.name.machine_made),
        other_sources={member.file.name: member.source for member in group if member.source != leading.source},
    )


def _spellings(group: Group) -> list[str]:
    """A document is named after its leading file. A flag stays in the name unless some file has none."""
    leading = group[0]
    names = [leading.name.document]
    if leading.name.flags:
        with_flags = join(dirname(leading.file.name), basename(unpacked_name(leading.file.name)).rpartition(".")[0])
        names = [with_flags, *names] if all(member.name.flags for member in group) else [*names, with_flags]
    return [*names[:-1], *spellings(names[-1], leading.file, leading.root)]
