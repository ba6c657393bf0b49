"""What a file is, where its suffix does not say."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Literal

from schemas import limits
from schemas.errors import UnreadableError
from transforms.read.files import InputFile, decode, open_bytes, read_whole
from transforms.read.reader import Reader
from transforms.read.registry import SHARED_FORMATS, named_by
from transforms.read.subtitles.ttml import TtmlReader
from transforms.read.subtitles.whisper import WhisperJsonReader, WhisperTsvReader
from transforms.read.tables.columns import Wanted
from transforms.read.tables.header import top_rows, without_triple_bars
from transforms.read.tables.unheaded import column_languages, title_count

SNIFFED_FORMATS = ("txt", *SHARED_FORMATS)
HEAD_BYTES = 32 << 10

_JSON_KEYS = re.compile(r'"(?:text|segments|transcription|chunks)"\s*:')
_SHORT_CELLS = re.compile(r"\s*+[^\n,;|]{0,30}(?:[,;|][^\n,;|]{0,30}){1,20}\n")
# A first line with a separator, Latin letters and others.
_TWO_SCRIPTS = re.compile(r"\s*+(?=.*?[,;|])(?=.*?[A-Za-z]{2})(?=.*?[\u0400-\u1cff\u3040-\ud7af])")


def kind_of(
    file: InputFile, languages: tuple[str, ...], readers: Sequence[Reader] = (), columns: Mapping[str, str] = {}
) -> Literal["lecture", "table"] | None:
    """For `SNIFFED_FORMATS`. A file that cannot be opened is what such files mostly are, and fails when it is read."""
    if named_by(file.suffix, readers):
        return "lecture"
    head = ""
    with suppress(UnreadableError), open_bytes(file) as stream:
        head = decode(stream.read(HEAD_BYTES)).lstrip("\ufeff")
    if file.suffix == "txt":
        return "table" if _holds_pairs(head, file.name, Wanted(languages, columns)) else "lecture"
    if file.suffix == "tsv":
        return "lecture" if WhisperTsvReader().looks_like(head) else "table"
    if file.suffix == "xml":
        return "lecture" if TtmlReader().looks_like(head) else None
    return "lecture" if _is_transcript(head, file) else None


def _holds_pairs(head: str, file_name: str, wanted: Wanted) -> bool:
    """Prose has commas too, so they part columns only if they do so on every line."""
    if "\t" not in head and " ||| " not in head and not _SHORT_CELLS.match(head) and not _TWO_SCRIPTS.match(head):
        return False
    lines = head.replace("\r\n", "\n").replace("\r", "\n").encode() + b"\n"
    for top in top_rows(without_triple_bars(lines)):
        if top.is_even:
            header = wanted.header(top.rows[:3])
            if header is not None and len(wanted.claims(top.rows[header])) > 1:
                return True
            body = top.rows[title_count(top.rows) :]
            is_sure = top.separator == "\t" or (len(body) > 2 and len({len(row) for row in body[:-1]}) == 1)
            if is_sure and len(set(column_languages(body, wanted.languages, file_name)) - {""}) > 1:
                return True
    return False


def _is_transcript(head: str, file: InputFile) -> bool:
    """Whisper writes the whole text before its segments, so the start may not show them."""
    if '"tStartMs"' in head and '"events"' in head:
        return True
    if WhisperJsonReader().looks_like(head):
        return True
    with suppress(UnreadableError):
        if _JSON_KEYS.search(head):
            return WhisperJsonReader().looks_like(decode(read_whole(file, limits.TRACK_BYTES)).lstrip("\ufeff"))
    return False
