"""TMX translation memories."""

import re
from collections.abc import Iterator

import polars as pl

from schemas.errors import UnreadableError
from schemas.row import row_schema
from transforms.read.faults import FAULT
from transforms.read.files import InputFile
from transforms.read.tables.columns import Wanted, rivals
from transforms.read.tables.xml_units import Row, UnitParser, xml_blocks

# A unit's other columns are its properties, such as `x-document`.
PROPERTY_PREFIX = "x-"

_LANGUAGE = re.compile(rb"""<tuv\s[^<>]{0,500}?(?<!\w)lang\s*=\s*["']([^"'<>]*)""")
_PROPERTY = re.compile(rb"""<prop\s[^<>]{0,500}?type\s*=\s*["']([^"'<>]*)""")


def read_tmx(file: InputFile, wanted: Wanted) -> Iterator[pl.DataFrame]:
    columns = _columns(file, wanted)
    schema = dict.fromkeys([*columns.values(), FAULT], pl.String)
    for rows in TmxUnits(columns).batches(file):
        yield pl.DataFrame(rows, schema)


def tags_and_properties(file: InputFile) -> tuple[list[str], set[str]]:
    """Search the whole file for language tags and property types."""
    tags, types = set(), set()
    for block in xml_blocks(file):
        tags.update(_LANGUAGE.findall(block))
        types.update(_PROPERTY.findall(block))
    if not tags:
        raise UnreadableError("has no TMX translation units")
    return sorted(tag.decode() for tag in tags), {name.decode() for name in types}


def _columns(file: InputFile, wanted: Wanted) -> dict[str, str]:
    """Return the column that each useful language tag and property fills."""
    tags, types = tags_and_properties(file)
    names = {tag: tag for tag in tags}
    for name in row_schema(wanted.languages):
        if name not in wanted.languages and PROPERTY_PREFIX + name in types:
            names[name] = PROPERTY_PREFIX + name
    spellings = list(names.values())
    return {spellings[index]: name for name, indices in wanted.candidates(list(names)).items() for index in indices}


class TmxUnits(UnitParser):
    root, units = "tmx", ("tu",)

    def __init__(self, columns: dict[str, str]) -> None:
        super().__init__()
        self._columns = columns
        # The open unit's segments and properties, each with its language tag or type.
        self._parts: list[tuple[str, list[str]]] = []
        self._tag = ""

    def start(self, element: str, attributes: dict[str, str]) -> None:
        if element == "tu":
            self._parts = []
        elif element == "tuv":
            self._tag = attributes.get("xml:lang") or attributes.get("lang", "")
        elif element == "seg" or (element == "prop" and attributes.get("type") in self._columns):
            self.open_text = []
            self._parts.append((self._tag if element == "seg" else attributes["type"], self.open_text))

    def end(self, element: str) -> None:
        if element in ("seg", "prop"):
            self.open_text = None

    def end_unit(self, fault: str | None) -> None:
        """A second segment with the same tag is another translation, and gets a row of its own."""
        parts = [(tag, text) for tag, pieces in self._parts if (text := "".join(pieces)).strip()]
        self._parts = []
        row: Row = {}
        tags: Row = {}
        alternatives = []
        for tag, text in parts:
            if (column := self._columns.get(tag)) is None:
                continue
            if column not in row:
                row[column], tags[column] = text, tag
            elif tags[column] != tag and row[column] != text:
                fault = fault or str(rivals(column, [tags[column], tag]))
            elif tags[column] == tag and not tag.startswith(PROPERTY_PREFIX):
                alternatives.append({column: text})
        if fault:
            self.rows.append(row | {FAULT: fault})
        elif parts:
            self.rows += [row, *(row | alternative for alternative in alternatives)]
