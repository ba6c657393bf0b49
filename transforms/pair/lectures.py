"""Read a lecture's files, and let their text settle which is in which language."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from schemas.documents import Problem
from schemas.errors import UnreadableError
from schemas.languages import LATIN, get_language
from schemas.reading import Reading
from transforms.pair.bilingual import by_language
from transforms.pair.books import BookSection, agreed_sections, find_sections, without_title_lines
from transforms.read.document import SECOND_FILE, Document, FileNotes
from transforms.read.files import InputFile
from transforms.read.lines import read_lines
from transforms.read.names import OTHER
from transforms.read.pdf.damage import seems_legacy
from transforms.read.reader import Block, Omission, Reader
from transforms.read.track import Contents, cut_sentences, read_contents
from transforms.text.normalise import normalise

# The best claim to be a language's track comes first.
AS_NAMED, BY_TEXT, BESIDE_ANOTHER = range(3)
LEGACY_SAMPLE = 20


class Lecture(NamedTuple):
    # With one file for each language that it has.
    document: Document
    # In the order of the run's languages.
    tracks: dict[str, pl.DataFrame]


class _Claim(NamedTuple):
    rank: int
    file: InputFile
    sentences: pl.DataFrame
    sections: list[BookSection]
    bilingual: bool
    omissions: list[Omission]


@dataclass(frozen=True)
class LectureReader:
    languages: tuple[str, ...]
    reading: Reading = field(default_factory=Reading)
    readers: Sequence[Reader] = ()
    cache: str | None = None

    def read(self, document: Document, notes: FileNotes) -> list[Lecture]:
        """A book gives several lectures, and a document with no readable file none."""
        claims: dict[str, _Claim] = {}
        passed_over: dict[InputFile, str] = {}
        for stated, files in document.files.items():
            for file in files:
                labelled = file.name not in document.unlabelled
                spare = stated in claims and claims[stated].rank == AS_NAMED
                passed_over[file] = SECOND_FILE
                if spare and (labelled or len(claims) == len(self.languages)):
                    continue
                try:
                    found, main = self._claims(file, stated, file.name in document.by_line)
                except UnreadableError as error:
                    if not spare:
                        notes.failed.append(Problem(path=file.name, reason=str(error)))
                        del passed_over[file]
                    continue
                if main not in self.languages or (stated not in found and (labelled or stated != self.languages[0])):
                    passed_over[file] = OTHER if main == OTHER else f"its text is in {get_language(main).name}"
                claims |= {
                    code: new for code, new in found.items() if code not in claims or new.rank < claims[code].rank
                }

        used = {claim.file: claim.omissions for claim in claims.values()}
        notes.partly_read += [Problem(path=file.name, reason=lost.reason) for file in used for lost in used[file]]
        notes.skipped += [Problem(path=file.name, reason=why) for file, why in passed_over.items() if file not in used]
        notes.relabelled += [
            Problem(path=file.name, reason=why)
            for file, why in passed_over.items()
            if file in used and why != SECOND_FILE
        ]
        return _lectures(document, {code: claims[code] for code in self.languages if code in claims})

    def _claims(self, file: InputFile, stated: str, by_line: bool) -> tuple[dict[str, _Claim], str]:
        """Also return the file's main language, which need not be one of the run's."""
        likeliest_first = tuple(dict.fromkeys((stated, *self.languages)))
        if by_line:
            contents = Contents(False, blocks=[Block(line) for lines in read_lines(file) for line in normalise(lines)])
        else:
            contents = read_contents(file, likeliest_first, self.reading, self.readers, self.cache)
        if sections := find_sections(contents.blocks, self.languages):
            contents = replace(contents, blocks=without_title_lines(contents.blocks, sections))
        parts = by_language(contents, likeliest_first)
        if file.suffix != "pdf":
            _refuse_legacy_font(contents, parts, self.languages)
        claims = {}
        for code in (code for code in parts if code in self.languages):
            rank = AS_NAMED if code == stated else BY_TEXT if len(parts) == 1 else BESIDE_ANOTHER
            try:
                sentences = cut_sentences(parts[code], code, self.reading)
            except UnreadableError:
                if len(parts) == 1:
                    raise
            else:
                claims[code] = _Claim(rank, file, sentences, sections, len(parts) > 1, contents.omissions)
        return claims, next(iter(claims or parts))


def _refuse_legacy_font(contents: Contents, parts: dict[str, Contents], languages: Sequence[str]) -> None:
    """Kruti Dev and its like draw Indic letters for Latin ones, so such text would pass for English."""
    in_latin = all(code == OTHER or get_language(code).script == LATIN for code in parts)
    wanted = any(get_language(code).script != LATIN for code in languages)
    if in_latin and wanted and seems_legacy([block.text for block in contents.blocks[:LEGACY_SAMPLE]]):
        raise UnreadableError("text in a legacy font: convert it to Unicode, or save it as a PDF to have it recognised")


def _lectures(document: Document, claims: dict[str, _Claim]) -> list[Lecture]:
    # `lec.en-hi.srt` with both languages in it was not named by a downloader.
    as_named = [claim.file.name for claim in claims.values() if claim.rank == AS_NAMED and not claim.bilingual]
    document = replace(
        document,
        files={code: [claim.file] for code, claim in claims.items()},
        machine_made=tuple(name for name in document.machine_made if name in as_named),
    )
    whole = {code: claim.sentences for code, claim in claims.items()}
    books = {code: claim for code, claim in claims.items() if claim.sections}
    if len(books) == len(claims):
        return _cut_books(document, books, document.name)
    if len(books) < 2:
        return [Lecture(document, whole)]
    # Those with headings are cut for each other, and stay whole for the one that has none.
    uncut = Lecture(replace(document, paired_elsewhere=tuple(books)), whole)
    return [uncut, *_cut_books(document, books, f"{document.name}#front")]


def _cut_books(document: Document, books: dict[str, _Claim], front_name: str) -> list[Lecture]:
    """`front_name` is for what comes before the first lecture."""
    lectures: dict[str, dict[str, pl.DataFrame]] = {}
    agreed = agreed_sections([book.sections for book in books.values()])
    for (code, book), sections in zip(books.items(), agreed, strict=True):
        names = [front_name, *(f"{document.name}#{section.label}" for section in sections)]
        starts = np.searchsorted(book.sentences["paragraph"], [section.start for section in sections]).tolist()
        for name, (start, stop) in zip(names, pairwise([0, *starts, len(book.sentences)]), strict=True):
            if stop > start:
                lectures.setdefault(name, {})[code] = book.sentences[start:stop]
    return [
        Lecture(replace(document, name=name, files={code: document.files[code] for code in tracks}), tracks)
        for name, tracks in lectures.items()
    ]
