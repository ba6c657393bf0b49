"""A document, and its provenance."""

import re
from dataclasses import dataclass, field
from posixpath import basename
from typing import Literal

from pydantic import ValidationError

from schemas import columns, limits
from schemas.documents import Problem
from schemas.errors import UnreadableError
from schemas.lecture import Provenance
from schemas.settings import Source
from transforms.read.files import InputFile, decode, read_whole, readable
from transforms.read.names import Kind

# The columns that all of a document's rows share.
Facts = dict[str, str | bool | None]


Role = Literal["corpus", "dev", "test"]

SECOND_FILE = "a second file in one language"


@dataclass(frozen=True)
class Document:
    name: str
    kind: Kind
    # By language, best first. A table's languages are not known from its name, so its key is empty.
    files: dict[str, list[InputFile]]
    source: Source
    role: Role
    sidecar: InputFile | None = None
    # By name: the files that no `.LANG` ties to one language, and those that are marked as a machine's translation.
    unlabelled: tuple[str, ...] = ()
    machine_made: tuple[str, ...] = ()
    # By name, for the files that came from another input than the leading one.
    other_sources: dict[str, Source] = field(default_factory=dict)
    # Whether line-aligned files are short enough to be one lecture, whose rows share a split.
    one_lecture: bool = False
    # By name: the files of a lecture whose every line is a segment of its own.
    by_line: tuple[str, ...] = ()
    # Languages that another document pairs more finely. This one has them only for the sake of its other languages.
    paired_elsewhere: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return sum(files[0].size for files in self.files.values())

    @property
    def all_files(self) -> list[InputFile]:
        return [file for files in self.files.values() for file in files]


@dataclass
class FileNotes:
    """What became of the files that were not simply read."""

    failed: list[Problem] = field(default_factory=list)
    skipped: list[Problem] = field(default_factory=list)
    # Read as another language than their name says.
    relabelled: list[Problem] = field(default_factory=list)
    # Read, but for some pages.
    partly_read: list[Problem] = field(default_factory=list)


def describe(document: Document, languages: tuple[str, ...]) -> Facts:
    """The settings override what a crawl recorded."""
    crawled, given = _sidecar(document), document.source
    facts: Facts = {
        name: getattr(given, name) or getattr(crawled, name)
        for name in ("source", "url", "course", "title", "domain", "licence")
    }
    for language in languages:
        file_name = document.files[language][0].name if language in document.files else ""
        stated, marked = document.other_sources.get(file_name, given), file_name in document.machine_made
        translator = stated.translator.get(language) or crawled.translator.get(language)
        origin = stated.origin.get(language) or crawled.origin.get(language)
        facts[columns.translator(language)] = translator or ("youtube" if marked and not origin else None)
        facts[columns.origin(language)] = origin or ("machine" if translator or marked else "original")
    return facts | {
        "source": facts["source"] or source_name(document),
        "document": document.name,
        "lecture": document.kind == "lecture" or document.one_lecture,
        "given": document.role != "corpus",
        "split": None if document.role == "corpus" else document.role,
    }


def source_name(document: Document) -> str:
    """What the `source` column calls its input, unless a sidecar says otherwise."""
    return document.source.source or readable(basename(re.split(r"/[^/]*\*", document.source.input)[0]))


def _sidecar(document: Document) -> Provenance:
    if not document.sidecar:
        return Provenance()
    try:
        return Provenance.model_validate_json(decode(read_whole(document.sidecar, limits.LINE_BYTES)))
    except ValidationError as error:
        fault = error.errors()[0]
        raise UnreadableError(f"{document.sidecar.name}: {' '.join([*map(str, fault['loc']), fault['msg']])}") from None
