"""TMX translation memories."""

import html
import re
from collections.abc import Iterator
from xml.parsers import expat

import polars as pl

from schemas import limits
from schemas.errors import UnreadableError
from schemas.row import row_schema
from transforms.read.blocks import too_long, utf8_chunks, whole_pieces
from transforms.read.files import InputFile
from transforms.read.tables.columns import Wanted, rivals

# A unit's other columns are its properties, such as `x-document`.
PROPERTY_PREFIX = "x-"

# These hold the original document's formatting codes, not its text.
_CODES = frozenset({"bpt", "ept", "it", "ph", "ut"})
_BREAKING_CODE = re.compile(r"<(?:br|/?p|/?li)\b|\\(?:par|line|tab|n)\b|^\s+$", re.IGNORECASE)
_LANGUAGE = re.compile(rb"""<tuv\s[^<>]{0,500}?(?<!\w)lang\s*=\s*["']([^"'<>]*)""")
_PROPERTY = re.compile(rb"""<prop\s[^<>]{0,500}?type\s*=\s*["']([^"'<>]*)""")
# XML forbids control characters, but translation tools write them.
_CONTROLS = bytes.maketrans(bytes([*range(9), 11, 12, *range(14, 32)]), b" " * 29)
_CONTROL_REFERENCE = re.compile(rb"&#(?:x0*(?:[0-8bcef]|1[0-9a-f])|0*(?:[0-8]|1[124-9]|2[0-9]|3[01]));", re.IGNORECASE)

Row = dict[str, str]


def read_tmx(file: InputFile, wanted: Wanted) -> Iterator[pl.DataFrame]:
    columns = _columns(file, wanted)
    schema = dict.fromkeys(columns.values(), pl.String)
    units = _Units(columns)
    for index, block in enumerate(_blocks(file)):
        yield pl.DataFrame(units.feed(block if index else block.lstrip()), schema)
    yield pl.DataFrame(units.feed(b""), schema)


def _blocks(file: InputFile) -> Iterator[bytes]:
    for block in whole_pieces(utf8_chunks(file), b">", "text"):
        yield _CONTROL_REFERENCE.sub(b" ", block.translate(_CONTROLS)).decode(errors="replace").encode()


def _columns(file: InputFile, wanted: Wanted) -> dict[str, str]:
    """Search the whole file for language tags and property types, and return the column that each useful one fills."""
    tags, types = set(), set()
    for block in _blocks(file):
        tags.update(_LANGUAGE.findall(block))
        types.update(_PROPERTY.findall(block))
    if not tags:
        raise UnreadableError("has no TMX translation units")
    names = {tag.decode(): tag.decode() for tag in sorted(tags)}
    for name in row_schema(wanted.languages).keys() - wanted.languages:
        if (PROPERTY_PREFIX + name).encode() in types:
            names[name] = PROPERTY_PREFIX + name
    spellings = list(names.values())
    return {spellings[index]: name for name, indices in wanted.candidates(list(names)).items() for index in indices}


class _Units:
    """Collects rows from the parser's events. Expat builds no tree and opens no other file."""

    def __init__(self, columns: dict[str, str]) -> None:
        self._columns = columns
        self._rows: list[Row] = []
        # The open unit's segments and properties, each with its language tag or type.
        self._parts: list[tuple[str, list[str]]] = []
        self._open_text: list[str] | None = None
        self._tag = ""
        self._code_depth = 0
        self._unit_start: int | None = None
        self._parser = expat.ParserCreate("utf-8")
        self._parser.buffer_text = True
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.CharacterDataHandler = self._text
        self._parser.EntityDeclHandler = self._refuse_entity
        # An undeclared entity, such as `&nbsp;`, is then skipped rather than fatal.
        self._parser.UseForeignDTD()
        self._parser.SkippedEntityHandler = lambda name, _: self._text(html.unescape(f"&{name};"))

    def feed(self, block: bytes) -> list[Row]:
        """Return the rows that the block completes. An empty block ends the file."""
        try:
            self._parser.Parse(block, not block)
        except expat.ExpatError as error:
            raise UnreadableError(f"not well-formed XML: {error}") from None
        self._check_length()
        rows, self._rows = self._rows, []
        return rows

    def _refuse_entity(self, name: str, *_: object) -> None:
        raise UnreadableError(f"declares the XML entity {name!r}, and entities are not expanded: write its text out")

    def _check_length(self) -> None:
        if self._unit_start is not None and self._parser.CurrentByteIndex - self._unit_start > limits.LINE_BYTES:
            raise UnreadableError(too_long(f"the unit at line {self._parser.CurrentLineNumber}"))

    def _start(self, element: str, attributes: dict[str, str]) -> None:
        if element == "tu":
            self._parts, self._unit_start = [], self._parser.CurrentByteIndex
        elif element == "tuv":
            self._tag = attributes.get("xml:lang") or attributes.get("lang", "")
        elif element == "seg" or (element == "prop" and attributes.get("type") in self._columns):
            self._open_text = []
            self._parts.append((self._tag if element == "seg" else attributes["type"], self._open_text))
        elif element in _CODES:
            self._code_depth += 1

    def _text(self, text: str) -> None:
        if self._open_text is None:
            return
        if not self._code_depth:
            self._open_text.append(text)
        elif _BREAKING_CODE.search(text):
            self._open_text.append(" ")

    def _end(self, element: str) -> None:
        if element in ("seg", "prop"):
            self._open_text = None
        elif element in _CODES:
            self._code_depth -= 1
        elif element == "tu":
            self._check_length()
            self._unit_start = None
            self._add_rows([(tag, text) for tag, pieces in self._parts if (text := "".join(pieces)).strip()])

    def _add_rows(self, parts: list[tuple[str, str]]) -> None:
        """A second segment with the same tag is another translation, and gets a row of its own."""
        row: Row = {}
        tags: Row = {}
        alternatives = []
        for tag, text in parts:
            if (column := self._columns.get(tag)) is None:
                continue
            if column not in row:
                row[column], tags[column] = text, tag
            elif tags[column] != tag and row[column] != text:
                raise rivals(column, [tags[column], tag])
            elif tags[column] == tag and not tag.startswith(PROPERTY_PREFIX):
                alternatives.append({column: text})
        if parts:
            self._rows += [row, *(row | alternative for alternative in alternatives)]
