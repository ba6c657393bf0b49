"""TMX translation memories."""

import re
from collections.abc import Iterator
from xml.parsers import expat

import polars as pl

from schemas import limits
from schemas.errors import UnreadableError
from transforms.read.blocks import utf8_chunks
from transforms.read.files import InputFile
from transforms.read.tables.columns import Wanted, without_empty_rows

# A unit's other columns are its properties, such as `x-document`.
PROPERTY_PREFIX = "x-"

# These hold the original document's formatting codes, not its text.
_CODES = {"bpt", "ept", "it", "ph", "ut"}
_LANGUAGE = re.compile(rb"""lang\s{0,9}=\s{0,9}["']([^"'<>]{1,40})["'](?<!adminlang=)""")


def read_tmx(file: InputFile, wanted: Wanted) -> Iterator[pl.DataFrame]:
    names = _names(file)
    chosen = {names[index]: name for name, index in wanted.choose(names).items()}
    units = _Units(chosen)
    for chunk in utf8_chunks(file):
        yield without_empty_rows(pl.DataFrame(units.feed(chunk), schema=dict.fromkeys(chosen.values(), pl.String)))


def _names(file: InputFile) -> list[str]:
    names: set[str] = set()
    for chunk in utf8_chunks(file):
        names.update(name.decode() for name in re.findall(rb'(?:[: ]lang="|type="x-)([^"]{1,40})"', chunk))
    return sorted(names)


class _Units:
    def __init__(self, chosen: dict[str, str]) -> None:
        self._chosen = chosen
        self._parser = expat.ParserCreate("utf-8")
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.CharacterDataHandler = self._text
        self._units: list[dict[str, str]] = []
        self._unit: dict[str, str] = {}
        self._column = self._language = None
        self._codes = 0

    def feed(self, chunk: bytes) -> list[dict[str, str]]:
        self._parser.Parse(chunk)
        units, self._units = self._units, []
        return units

    def _start(self, tag, attributes):
        if tag == "tuv":
            self._language = attributes.get("xml:lang") or attributes.get("lang")
        elif tag == "seg":
            self._column = self._chosen.get(self._language)
        elif tag == "prop":
            self._column = self._chosen.get(attributes.get("type", "").removeprefix("x-"))
        self._codes += tag in _CODES

    def _end(self, tag):
        self._codes -= tag in _CODES
        if tag in ("seg", "prop"):
            self._column = None
        elif tag == "tu":
            self._units.append(self._unit)
            self._unit = {}

    def _text(self, text):
        if self._column and not self._codes:
            self._unit[self._column] = self._unit.get(self._column, "") + text
