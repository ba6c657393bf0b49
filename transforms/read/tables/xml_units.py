"""Stream the units of a translation memory. Expat builds no tree and opens no other file."""

import html
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar
from xml.parsers import expat

from schemas import limits
from schemas.errors import UnreadableError
from transforms.read.blocks import TOO_LONG, too_long, utf8_chunks, whole_pieces
from transforms.read.files import InputFile

Row = dict[str, str]

# These hold the original document's formatting codes, not its text.
_CODES = frozenset({"bpt", "ept", "it", "ph", "ut"})
_BREAKING_CODE = re.compile(r"<(?:br|/?p|/?li)\b|\\(?:par|line|tab|n)\b|^\s+$", re.IGNORECASE)
# XML forbids control characters, but translation tools write them.
_CONTROLS = bytes.maketrans(bytes([*range(9), 11, 12, *range(14, 32)]), b" " * 29)
_CONTROL_REFERENCE = re.compile(rb"&#(?:x0*(?:[0-8bcef]|1[0-9a-f])|0*(?:[0-8]|1[124-9]|2[0-9]|3[01]));", re.IGNORECASE)
_SHORTENED = TOO_LONG.encode()


def xml_blocks(file: InputFile) -> Iterator[bytes]:
    """Yield UTF-8 that ends with a tag."""
    for index, (block, _) in enumerate(whole_pieces(utf8_chunks(file), b">")):
        block = _CONTROL_REFERENCE.sub(b" ", block.translate(_CONTROLS)).decode(errors="replace").encode()
        yield block if index else block.lstrip()


class _OverLimitError(Exception):
    pass


class UnitParser(ABC):
    """Turns a parser's events into rows. After a unit that is not well formed, it starts afresh at the next."""

    root: ClassVar[str]
    units: ClassVar[tuple[str, ...]]

    def __init__(self) -> None:
        self.rows: list[Row] = []
        # Where text goes, while an element is open whose text is wanted.
        self.open_text: list[str] | None = None
        self._next_unit = re.compile(rf"<(?:\w+:)?(?:{'|'.join(self.units)})[\s>]".encode())
        # The elements that are open, and those that were when the last unit began.
        self._path: list[str] = []
        self._outer: list[str] | None = None
        self._unit_start: int | None = None
        self._code_depth = self._fed = self._lines_skipped = 0
        self._parser: expat.XMLParserType | None = self._new_parser()

    @abstractmethod
    def start(self, element: str, attributes: dict[str, str]) -> None: ...

    @abstractmethod
    def end(self, element: str) -> None: ...

    @abstractmethod
    def end_unit(self, fault: str | None) -> None:
        """Add the open unit's rows, and forget it. With a fault, add one row even if it has no text."""

    def batches(self, file: InputFile) -> Iterator[list[Row]]:
        last = b""
        for block in xml_blocks(file):
            rest = block
            while rest:
                rest = self._feed(rest) if self._parser else self._resume(rest)
            yield self.rows
            self.rows = []
            if block.strip():
                last = block
        try:
            if self._parser:
                self._parser.Parse(b"", True)
            elif not re.search(rf"</(?:\w+:)?{self.root}\s*>".encode(), last):
                raise UnreadableError("not well-formed XML: the file is cut short")
        except expat.ExpatError as error:
            raise UnreadableError(f"not well-formed XML: {error}") from None

    def _new_parser(self) -> expat.XMLParserType:
        parser = expat.ParserCreate("utf-8")
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text
        parser.EntityDeclHandler = self._refuse_entity
        # An undeclared entity, such as `&nbsp;`, is then skipped rather than fatal.
        parser.UseForeignDTD()
        parser.SkippedEntityHandler = lambda name, _: self._text(html.unescape(f"&{name};"))
        return parser

    def _feed(self, block: bytes) -> bytes:
        """Return what follows a fault, which is nothing if there is none."""
        assert self._parser
        parser, fed = self._parser, self._fed
        self._fed += len(block)
        try:
            if block.startswith(_SHORTENED):
                raise _OverLimitError
            parser.Parse(block, False)
            self._check_length()
        except expat.ExpatError as error:
            line = self._lines_skipped + error.lineno
            fault, stop = f"not well-formed XML: {expat.ErrorString(error.code)} in line {line}", parser.ErrorByteIndex
        except _OverLimitError:
            line = self._lines_skipped + parser.CurrentLineNumber
            fault, stop = too_long(f"the unit at line {line}"), max(parser.CurrentByteIndex, fed)
        else:
            return b""
        if self._outer is None:
            raise UnreadableError(fault)
        self.end_unit(fault)
        self._parser, self._lines_skipped, self._unit_start, self.open_text = None, line - 1, None, None
        return block[max(stop - fed, 0) :]

    def _resume(self, block: bytes) -> bytes:
        """Skip to the next unit, and open the elements around it again."""
        found = self._next_unit.search(block)
        self._lines_skipped += block.count(b"\n", 0, found.start() if found else len(block))
        if not found:
            return b""
        opening = "".join(f"<{name}>" for name in self._outer or ()).encode()
        self._parser, self._path, self._code_depth, self._fed = self._new_parser(), [], 0, len(opening)
        self._parser.Parse(opening, False)
        # A unit whose own tag is broken must not be found again.
        rest = self._feed(block[found.start() :])
        return rest[1:] if len(rest) == len(block) - found.start() else rest

    def _refuse_entity(self, name: str, *_: object) -> None:
        raise UnreadableError(f"declares the XML entity {name!r}, and entities are not expanded: write its text out")

    def _check_length(self) -> None:
        assert self._parser
        if self._unit_start is not None and self._parser.CurrentByteIndex - self._unit_start > limits.LINE_BYTES:
            raise _OverLimitError

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        element = name.rpartition(":")[2]
        if element in self.units:
            assert self._parser
            if self._unit_start is None:
                self._outer = self._path.copy()
            else:
                # Its end tag is missing.
                self.end_unit(None)
            self._unit_start = self._parser.CurrentByteIndex
        self._path.append(name)
        if element in _CODES:
            self._code_depth += 1
        else:
            self.start(element, attributes)

    def _text(self, text: str) -> None:
        if self.open_text is None:
            return
        if not self._code_depth:
            self.open_text.append(text)
        elif _BREAKING_CODE.search(text):
            self.open_text.append(" ")

    def _end(self, name: str) -> None:
        self._path.pop()
        element = name.rpartition(":")[2]
        if element in _CODES:
            self._code_depth -= 1
        elif element in self.units:
            self._check_length()
            self._unit_start = None
            self.end_unit(None)
        else:
            self.end(element)
