"""Recognise text files that are bitexts, and line-aligned files whose languages are the other way round."""

import re
from collections.abc import Sequence
from dataclasses import replace
from posixpath import basename

import numpy as np
import polars as pl
from numpy.typing import NDArray

from schemas.documents import Problem
from schemas.errors import UnreadableError
from schemas.languages import get_language
from transforms.read.document import SECOND_FILE, Document, FileNotes
from transforms.read.files import InputFile, decode, open_bytes
from transforms.read.lines import read_lines
from transforms.read.reader import Reader
from transforms.read.registry import named_by
from transforms.read.sniff import kind_of
from transforms.text.identify import identify

HEAD_BYTES, SAMPLE_LINES = 16_000, 2000
# Longer files are no one lecture, so their rows are split one by one.
LONGEST_LECTURE = 1500
# Above these shares of lines, a file is laid out in paragraphs, or is a transcript.
MOST_BLANK, MOST_WITH_SEVERAL_SENTENCES, MOST_ANNOTATED = 0.15, 0.3, 0.02
# Lines that translate each other differ in length by this much, at most, of what other lines do.
MOST_MISFIT = 0.6
# Where neighbouring lines fit better by this much in all, one file has lost a line and later gained one.
MOST_DRIFT = 2.0

_SEVERAL_SENTENCES = r"\w{3}[.?!।॥৷۔؟]\s+\w"
_ANNOTATED = r"^\W*\d+:\d\d|-->|^(?:>>|[A-Z][A-Z ]{3,}:)|\[(?:[A-Z ]{4,}|Music|Applause)\]|Refer Slide|\b[Uu][mh],"
_BITEXT_NAME = re.compile(r"(?i)(?<![a-z])(?:train|dev|devtest|test|valid|corpus|bitext|parallel)(?![a-z])")


def as_found(
    document: Document, languages: tuple[str, ...], notes: FileNotes, readers: Sequence[Reader] = ()
) -> list[Document]:
    """The documents that its files prove to be, once they are looked into."""
    if document.kind == "lines":
        return [_with_best_files(_unswapped(document, notes), notes)]
    if document.kind == "table" or named_by("txt", readers):
        return [document]
    texts = [file for file in document.all_files if file.suffix == "txt"]
    tables = [file for file in texts if kind_of(file, languages, columns=document.source.columns) == "table"]
    rest = {code: kept for code, files in document.files.items() if (kept := [f for f in files if f not in tables])}
    found = [
        replace(document, name=_table_name(document, file, bool(rest)), kind="table", files={"": [file]})
        for file in tables
    ]
    if not rest:
        return found
    lecture = replace(document, files=rest)
    if lines := _line_aligned(lecture, languages, notes):
        return [*found, lines]
    return found + _partly_line_aligned(lecture, languages)


def _partly_line_aligned(document: Document, languages: tuple[str, ...]) -> list[Document]:
    """A third language that is not line-aligned must not glue the lines of two that are."""

    def as_lines(codes: Sequence[str]) -> Document | None:
        # Reading the lecture will note what became of each file.
        files = {code: document.files[code] for code in codes}
        return _line_aligned(replace(document, files=files), languages, FileNotes())

    codes = list(document.files)
    for at, first in enumerate(codes if len(codes) > 2 else ()):
        aligned = [first, *(code for code in codes[at + 1 :] if as_lines((first, code)))]
        if lines := as_lines(aligned):
            if lines.one_lecture:
                return [replace(document, by_line=tuple(file.name for file in lines.all_files))]
            return [lines, replace(document, name=f"{document.name}#prose", paired_elsewhere=tuple(lines.files))]
    return [document]


def _table_name(document: Document, file: InputFile, beside_lecture: bool) -> str:
    """`hin.txt` and `ben.txt` looked like one lecture. The one that it was named after keeps the name."""
    namesakes = [own for own in document.all_files if basename(own.name) == f"{basename(document.name)}.txt"]
    keeps_name = len(document.all_files) == 1 or (file in namesakes[:1] and not beside_lecture)
    return document.name if keeps_name else f"{document.name}#{file.name}"


def _with_best_files(document: Document, notes: FileNotes) -> Document:
    notes.skipped += [
        Problem(path=file.name, reason=SECOND_FILE) for files in document.files.values() for file in files[1:]
    ]
    return replace(document, files={code: files[:1] for code, files in document.files.items()})


def _unswapped(document: Document, notes: FileNotes) -> Document:
    """Only an exchange is believed: the start of a noisy corpus may be in any language."""
    if len(document.files) < 2:
        return document
    try:
        found = {
            stated: _language_of(files[0], stated, list(document.files)) for stated, files in document.files.items()
        }
    except UnreadableError:
        return document
    return _relabelled(document, found, list(document.files), notes) if set(found.values()) == set(found) else document


def _language_of(file: InputFile, stated: str, languages: Sequence[str]) -> str | None:
    with open_bytes(file) as stream:
        head = decode(stream.read(HEAD_BYTES))
    # Most files are shown right by their script, which spares every bitext the identifier's start-up.
    scripts = [get_language(code).script for code in dict.fromkeys((stated, *languages))]
    own, *others = (pl.Series([head]).str.count_matches(f"[{script.pattern}]")[0] for script in scripts)
    if own > max(*others, len(head) / 4):
        return stated
    return identify(head, list(dict.fromkeys((stated, *languages))))


def _relabelled(
    document: Document, found: dict[str, str | None], languages: Sequence[str], notes: FileNotes
) -> Document:
    files = {found[stated]: files for stated, files in document.files.items()}
    notes.relabelled += [
        Problem(path=document.files[stated][0].name, reason=f"its text is in {get_language(code).name}")
        for stated, code in found.items()
        if code and code != stated
    ]
    return replace(document, files={code: files[code] for code in languages if code in files})


def _line_aligned(document: Document, languages: tuple[str, ...], notes: FileNotes) -> Document | None:
    """Text files with a segment on each line, as many lines, and lengths that rise and fall together."""
    best = {stated: files[0] for stated, files in document.files.items()}
    if len(best) < 2 or document.sidecar or any(file.suffix != "txt" for file in best.values()):
        return None
    try:
        heads = []
        for file in best.values():
            heads.append(next(read_lines(file), pl.Series(dtype=pl.String)).head(SAMPLE_LINES))
            if len(heads[-1]) != len(heads[0]) or not _has_a_segment_a_line(heads[-1]):
                return None
        first, *others = (np.log(head.str.len_chars().to_numpy() + 5.0) for head in heads)
        if not all(_fit(first, other) for other in others):
            return None
        if len(first) == SAMPLE_LINES and len({sum(map(len, read_lines(file))) for file in best.values()}) > 1:
            return None
        found = {stated: _language_of(file, stated, languages) for stated, file in best.items()}
    except UnreadableError:
        return None
    if len(set(found.values()) - {None}) < len(found):
        return None
    one_lecture = len(first) <= LONGEST_LECTURE and not _BITEXT_NAME.search(basename(document.name))
    lines = replace(document, kind="lines", one_lecture=one_lecture)
    return _with_best_files(_relabelled(lines, found, languages, notes), notes)


def _has_a_segment_a_line(lines: pl.Series) -> bool:
    def share(pattern: str) -> float:
        return int(lines.str.contains(pattern).sum()) / len(lines)

    return len(lines) > 2 and (
        share(r"^\s*$") <= MOST_BLANK
        and share(_SEVERAL_SENTENCES) <= MOST_WITH_SEVERAL_SENTENCES
        and share(_ANNOTATED) <= MOST_ANNOTATED
    )


def _fit(ours: NDArray[np.float64], theirs: NDArray[np.float64]) -> bool:
    """Whether lines of these logarithmic lengths match where they stand, and nowhere a line or two further on."""
    theirs = theirs - np.median(theirs - ours)
    in_place, *shifted = (np.minimum(np.abs(np.roll(theirs, shift) - ours), 1) for shift in (0, -2, -1, 1, 2))
    if in_place.mean() > MOST_MISFIT * np.mean(shifted) or not np.any(shifted):
        return False
    gains = np.cumsum(np.pad(in_place - np.array(shifted), ((0, 0), (1, 0))), axis=1)
    drift = (gains - np.minimum.accumulate(gains, axis=1)).max()
    # A large corpus has runs of noise, which the filters deal with.
    return bool(drift <= MOST_DRIFT or len(ours) > LONGEST_LECTURE)
