"""Group files into documents by their names: lectures, line-aligned bitexts and tables."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from posixpath import basename, dirname, join
from typing import Literal, NamedTuple

from schemas.languages import language_code
from schemas.lecture import SIDECAR_SUFFIX
from schemas.settings import Source
from transforms.read.files import InputFile
from transforms.read.listing import Listing
from transforms.read.tables import TABLE_FORMATS
from transforms.read.track import TRACK_FORMATS

Kind = Literal["lecture", "lines", "table"]
Role = Literal["corpus", "dev", "test"]

_OTHER_LANGUAGE = "another language"


@dataclass(frozen=True)
class Document:
    name: str
    kind: Kind
    # By language, best first. A table's languages are not known from its name, so its key is empty.
    files: dict[str, list[InputFile]]
    source: Source
    role: Role
    sidecar: InputFile | None = None

    @property
    def size(self) -> int:
        return sum(files[0].size for files in self.files.values())


class _Named(NamedTuple):
    file: InputFile
    name: str
    kind: Kind
    language: str
    source: Source
    root: str


def discover(
    listings: list[tuple[Listing, Source]], role: Role, languages: tuple[str, ...]
) -> tuple[list[Document], Counter[str]]:
    """Return the documents in the order of their names, and the number of files skipped for each cause."""
    # A file that two inputs cover is read once: named by the wider one, and described by the narrower.
    found: dict[tuple[str, str | None], tuple[InputFile, str, Source]] = {}
    for listing, source in sorted(listings, key=lambda pair: (len(pair[0].root), -len(pair[0].files))):
        for file in listing.files:
            first = found.get((file.url, file.member), (file, listing.root))
            found[file.url, file.member] = first[0], first[1], source

    skipped: Counter[str] = Counter()
    sidecars = {}
    groups: dict[tuple[str, str, str], list[_Named]] = defaultdict(list)
    for file, root, source in found.values():
        if file.name.lower().endswith(SIDECAR_SUFFIX):
            sidecars[join(root, file.name[: -len(SIDECAR_SUFFIX)])] = file
        elif not (parsed := _parse_name(file, languages[0])):
            skipped["not an input format"] += 1
        elif parsed[2] and parsed[2] not in languages:
            skipped[_OTHER_LANGUAGE] += 1
        else:
            path = join(root, file.name if parsed[1] == "table" else parsed[0])
            groups[dirname(path), basename(path).casefold(), parsed[1]].append(_Named(file, *parsed, source, root))

    documents = []
    for group in groups.values():
        for members in _apart_by_case(group):
            members.sort(key=lambda member: (member.language and languages.index(member.language), _rank(member.file)))
            files = defaultdict(list)
            for member in members:
                files[member.language].append(member.file)
            skipped["a second file in one language"] += len(members) - len(files)
            _, name, kind, _, source, root = members[0]
            documents.append((Document(name, kind, dict(files), source, role, sidecars.get(join(root, name))), root))
    return sorted(_named_apart(documents), key=lambda document: document.name), +skipped


def _parse_name(file: InputFile, first_language: str) -> tuple[str, Kind, str] | None:
    """The document's name and kind, and the file's language."""
    stem, _, suffix = re.sub(r"(?i)\.gz$", "", file.name).rpartition(".")
    if not stem:
        return None
    if suffix.lower() in TABLE_FORMATS:
        return stem, "table", ""
    if suffix.lower() in TRACK_FORMATS:
        name, _, label = stem.rpartition(".")
        language = name and "/" not in label and (language_code(label) or _other_language(label))
        return (name, "lecture", language) if language else (stem, "lecture", first_language)
    if language := language_code(suffix):
        return stem, "lines", language
    # FLORES puts the language first: `hin_Deva.devtest`.
    if re.fullmatch(r"[a-z]{3}_[A-Z][a-z]{3}", basename(stem)):
        return join(dirname(stem), suffix), "lines", language_code(basename(stem)) or _OTHER_LANGUAGE
    return None


def _other_language(label: str) -> str | None:
    """Recognise a track such as `lec.fr.srt`, which must not be taken for an English lecture called `lec.fr`."""
    tag = re.split("[-_]", label)[0]
    if not tag.isalpha() or len(tag) > 3:
        return None
    import langcodes

    if not langcodes.tag_is_valid(tag):
        return None
    # Nearly any three letters name some language, but only the major ones have a code of two.
    code = langcodes.standardize_tag(tag)
    return language_code(code) or (_OTHER_LANGUAGE if len(code) == 2 else None)


def _rank(file: InputFile) -> tuple[int, int, str]:
    return TRACK_FORMATS.index(file.suffix) if file.suffix in TRACK_FORMATS else 0, len(file.name), file.name


def _apart_by_case(group: list[_Named]) -> list[list[_Named]]:
    """`Lec1.en.srt` and `lec1.hi.srt` are one lecture, but two English files that differ only in case are two."""
    spellings = {(member.language, member.name) for member in group}
    if group[0].kind == "table":
        return [[member] for member in group]
    if len(spellings) == len({member.language for member in group}):
        return [group]
    return [[member for member in group if member.name == name] for name in sorted({name for _, name in spellings})]


def _named_apart(documents: list[tuple[Document, str]]) -> list[Document]:
    """Ids and splits go by a document's name, so where two share one, lengthen both until they differ."""
    spellings = []
    for document, root in documents:
        file_name = next(iter(document.files.values()))[0].name
        folders = root.split("/")
        longer = ("/".join([*folders[-depth:], file_name]) for depth in range(1, len(folders) + 1))
        spellings.append([document.name, join(folders[-1], document.name), file_name, *longer])
    uses = Counter(name for names in spellings for name in set(names))
    return [
        replace(document, name=next((name for name in names if uses[name] == 1), names[-1]))
        for (document, _), names in zip(documents, spellings, strict=True)
    ]
