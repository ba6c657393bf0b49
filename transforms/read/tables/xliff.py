"""XLIFF 1.2 and 2, as translation tools exchange it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import polars as pl

from schemas import columns
from schemas.errors import UnreadableError
from transforms.read.faults import FAULT
from transforms.read.files import InputFile
from transforms.read.tables.catalogue import language_in_name
from transforms.read.tables.columns import Wanted
from transforms.read.tables.xml_units import Row, UnitParser, xml_blocks

_LANGUAGE = re.compile(
    rb"""(?<![\w-])(?:source-language|target-language|srcLang|trgLang)\s*=\s*["']([^"'<>]+)"""
    rb"""|<target\s[^<>]{0,500}?xml:lang\s*=\s*["']([^"'<>]+)"""
)
# Suggestions from a memory, notes, and the white space between segments.
_ASIDES = frozenset({"alt-trans", "matches", "ignorable", "glossary", "originalData", "note"})
# Tools fill such a target with the source, or with a match for a similar text.
_UNTRANSLATED = frozenset({"new", "needs-translation", "needs-l10n", "needs-adaptation"})
_MACHINE = frozenset({"mt-suggestion", "leveraged-mt"})
_CHECKED = frozenset({"final", "signed-off", "reviewed"})


def read_xliff(file: InputFile, wanted: Wanted) -> Iterator[pl.DataFrame]:
    tags = language_tags(file)
    # Some tools leave the target's language to the file's name.
    named = language_in_name(file.name, wanted.languages) if len(tags) == 1 else None
    if len(tags := [*tags, *filter(None, [named])]) < 2:
        raise UnreadableError("names no target language: add one, or put it in the file's name, as in messages.hi.xlf")
    found = wanted.candidates(tags)
    languages = {tags[index]: language for language, indices in found.items() for index in indices}
    schema = dict.fromkeys([*found, *map(columns.origin, found), FAULT], pl.String)
    for rows in XliffUnits(languages, named or "").batches(file):
        yield pl.DataFrame(rows, schema)


def language_tags(file: InputFile) -> list[str]:
    tags = {(first or second).decode() for block in xml_blocks(file) for first, second in _LANGUAGE.findall(block)}
    if not tags:
        raise UnreadableError("not XLIFF: it names no source language")
    return sorted(tags)


@dataclass
class _Segment:
    source: list[str] = field(default_factory=list)
    target: list[str] = field(default_factory=list)


class XliffUnits(UnitParser):
    root, units = "xliff", ("trans-unit", "unit")

    def __init__(self, languages: dict[str, str], default_target: str) -> None:
        super().__init__()
        # The column of each language tag.
        self._languages = languages
        self._source_tag, self._target_tag = "", default_target
        self._side = self._unit_tag = ""
        self._aside_depth = 0
        self._states: set[str] = set()
        # The whole unit, and the sentences that a tool has cut it into.
        self._whole = _Segment()
        self._segments: dict[str, _Segment] = {}

    def start(self, element: str, attributes: dict[str, str]) -> None:
        if element in _ASIDES or self._aside_depth:
            self._aside_depth += 1
        elif element in ("xliff", "file"):
            self._source_tag = attributes.get("source-language") or attributes.get("srcLang") or self._source_tag
            self._target_tag = attributes.get("target-language") or attributes.get("trgLang") or self._target_tag
        elif element in self.units:
            self._states = {"new"} if attributes.get("translate") == "no" else set()
            self._states |= {"final"} if attributes.get("approved") == "yes" else set()
        elif element == "segment":
            self._whole = self._segments[str(len(self._segments))] = _Segment()
        elif element in ("source", "seg-source", "target"):
            self._side = "target" if element == "target" else "source"
            self.open_text = None if element == "seg-source" else getattr(self._whole, self._side)
            if element == "target":
                self._unit_tag = attributes.get("xml:lang", "")
                self._states |= {attributes.get("state", ""), attributes.get("state-qualifier", "")}
        elif element == "mrk" and attributes.get("mtype") == "seg" and self._side:
            self.open_text = getattr(self._segments.setdefault(attributes.get("mid", ""), _Segment()), self._side)
        elif element == "x" and self.open_text is not None and attributes.get("ctype") in ("lb", "pb"):
            self.open_text.append(" ")

    def end(self, element: str) -> None:
        if self._aside_depth:
            self._aside_depth -= 1
        elif element in ("source", "seg-source", "target"):
            self.open_text, self._side = None, ""

    def end_unit(self, fault: str | None) -> None:
        is_cut = any(segment.target for segment in self._segments.values()) or not self._whole.target
        segments = list(self._segments.values()) if self._segments and is_cut else [self._whole]
        rows = [self._row(segment) for segment in segments if "".join(segment.source + segment.target).strip()]
        self.rows += [row | {FAULT: fault} for row in rows or [{}]] if fault else rows
        self._whole, self._segments, self._aside_depth, self._side, self._unit_tag = _Segment(), {}, 0, "", ""

    def _row(self, segment: _Segment) -> Row:
        row = {}
        source, target = map(self._languages.get, (self._source_tag, self._unit_tag or self._target_tag))
        if target and segment.target and not self._states & _UNTRANSLATED:
            row[target] = "".join(segment.target).strip()
            if self._states & _MACHINE:
                row[columns.origin(target)] = "post-edited" if self._states & _CHECKED else "machine"
        if source:
            row[source] = "".join(segment.source).strip()
        return row
