"""Every text of a file that must not leak, in whatever language and layout. What cannot be read is refused."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product

import polars as pl

from schemas import limits
from schemas.errors import UnreadableError
from schemas.reading import Reading
from transforms.pair.bilingual import by_language
from transforms.read.archives import is_archive, members
from transforms.read.blocks import TOO_LONG, too_long, utf8_chunks
from transforms.read.faults import refuse_faults
from transforms.read.files import InputFile, decode, read_whole
from transforms.read.lines import read_lines
from transforms.read.plain_text import HEAD_BYTES, is_binary
from transforms.read.reader import Reader
from transforms.read.registry import SHARED_FORMATS, named_by, track_formats
from transforms.read.sniff import kind_of
from transforms.read.tables.catalogue import po_messages
from transforms.read.tables.delimited import delimited_texts
from transforms.read.tables.parquet import parquet_texts
from transforms.read.tables.workbook import sheets
from transforms.read.tables.xml_units import xml_blocks
from transforms.read.track import Contents, cut_sentences, read_contents
from transforms.text.normalise import normalise

# A test set of speech or captions comes with these, and they hold no text.
_MEDIA = frozenset("wav flac mp3 ogg opus m4a mp4 mkv webm png jpg jpeg gif".split())  # noqa: SIM905
_ATTRIBUTES = r"""(?:\s+[\w:.-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s<>"']+))*+\s*/?>"""
_INLINE = "b|i|u|em|strong|span|sub|sup|hi|g|x|bx|ex|mrk|pc|sc|ec|sm|ph|bpt|ept|it|ut"
_OUTER_TAG = re.compile(rf"</?(?!(?:{_INLINE}|br)\b(?!-))[A-Za-z][\w:.-]*+{_ATTRIBUTES}|<\?[^<>]*+>")
_INNER_MARKUP = re.compile(
    rf"<(ph|bpt|ept|it|ut)\b[^<>]*+(?<!/)>[^<]*+</\1>|</?(?:{_INLINE}){_ATTRIBUTES}|<!\[CDATA\[|\]\]>"
)
_QUOTED_PHRASE = re.compile(r'="([^"<= ]++ [^"<=]++)"')
_JSON_STRING = r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"'


def texts_of(
    file: InputFile,
    languages: tuple[str, ...],
    reading: Reading,
    readers: Sequence[Reader] = (),
    cache: str | None = None,
) -> Iterator[pl.Series]:
    """Yield normalised lines, cells, segments and sentences, some of them more than once.

    `languages` only say how to cut lectures and documents into sentences.
    """
    if is_archive(file):
        for member in members(file):
            try:
                yield from texts_of(member, languages, reading, readers, cache)
            except UnreadableError as error:
                raise UnreadableError(f"{member.name}: {error}") from None
    elif file.suffix not in _MEDIA or named_by(file.suffix, readers):
        for texts in _raw_texts(file, languages, reading, readers, cache):
            texts = normalise(texts.drop_nulls())
            yield texts.filter(texts != "").alias("text")


def _raw_texts(
    file: InputFile, languages: tuple[str, ...], reading: Reading, readers: Sequence[Reader], cache: str | None
) -> Iterator[pl.Series]:
    if file.suffix == "parquet":
        yield from parquet_texts(file)
        return
    if file.suffix == "xlsx":
        yield from (column for sheet in sheets(read_whole(file, limits.WHOLE_FILE_BYTES)) for column in sheet)
        return
    head = next(utf8_chunks(file))[:HEAD_BYTES].decode(errors="replace")
    is_text = not is_binary(head) and "%PDF-" not in head
    if file.suffix in track_formats(readers):
        try:
            contents = read_contents(file, languages, reading, readers, cache)
        except UnreadableError:
            if not is_text:
                raise
        else:
            yield from _sentences(contents, languages, reading)
            # A `.txt` is more often lines or a table than prose, and a table may pass for a transcript's segments.
            may_be_table = file.suffix in SHARED_FORMATS or (file.suffix == "txt" and not contents.cues)
            if not (may_be_table and is_text):
                return
    if not is_text:
        raise UnreadableError("binary data in a format that cannot be read: save it as text, a table or Parquet")
    yield from _plain_texts(file, head.lstrip(), languages)


def _sentences(contents: Contents, languages: tuple[str, ...], reading: Reading) -> Iterator[pl.Series]:
    """A corpus may have a sentence as it is written here, or without its fillers, speaker and translation."""
    yield pl.Series([block.text for block in contents.blocks], dtype=pl.String)
    parts = by_language(contents, languages)
    versions = [contents, *parts.values()] if len(parts) > 1 else [contents]
    versions += [replace(version, speech=False) for version in versions if version.speech]
    for version, language in product(versions, languages):
        with suppress(UnreadableError):
            yield cut_sentences(version, language, reading)["text"]


def _plain_texts(file: InputFile, head: str, languages: tuple[str, ...]) -> Iterator[pl.Series]:
    if file.suffix in ("po", "pot"):
        yield from refuse_faults(po_messages(file)[1])
    elif file.suffix == "json" and file.size <= limits.TRACK_BYTES:
        # All of it may be on one line.
        yield _json_strings(pl.Series([decode(read_whole(file, limits.TRACK_BYTES))]))
    elif _OUTER_TAG.match(head) or head.startswith("<!") or file.suffix in ("sgm", "sgml", "xml"):
        yield from _marked_up_texts(file)
    else:
        for lines in read_lines(file):
            yield from (lines, _cells(lines), _json_strings(lines.filter(lines.str.contains(r'^\s*[\[{"]'))))
        if file.suffix in ("csv", "tsv"):
            yield from delimited_texts(file)
        elif "\t" in head:
            yield from delimited_texts(file, "\t")
        elif file.suffix == "txt" and kind_of(file, languages) == "table":
            yield from delimited_texts(file)


def _cells(lines: pl.Series) -> pl.Series:
    lines = lines.str.replace_all(" ||| ", "\t", literal=True)
    return lines.filter(lines.str.contains("\t")).str.split("\t").explode()


def _json_strings(texts: pl.Series) -> pl.Series:
    strings = texts.str.extract_all(_JSON_STRING).explode().drop_nulls()
    return pl.Series([json.loads(text).encode(errors="replace").decode() for text in strings], dtype=pl.String)


def _marked_up_texts(file: InputFile) -> Iterator[pl.Series]:
    """WMT's SGML is not well formed, and its XML has changed over the years, so any element's text counts."""
    rest = ""
    for block in xml_blocks(file):
        text = rest + block.decode()
        if TOO_LONG in text or len(rest) > limits.LINE_BYTES:
            raise UnreadableError(too_long("the text between two tags"))
        *texts, rest = _OUTER_TAG.split(text)
        yield from _element_texts([*texts, *_QUOTED_PHRASE.findall(text)])
    yield from _element_texts([rest])


def _element_texts(texts: list[str]) -> Iterator[pl.Series]:
    """An element may hold one wrapped sentence, or a sentence on each line."""
    whole = pl.Series([_INNER_MARKUP.sub("", text).strip() for text in texts], dtype=pl.String)
    yield from (whole, whole.filter(whole.str.contains("\n")).str.split("\n").explode(), _cells(whole))
