"""Walk the element tree of any written format, and gather its text into blocks."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Literal, NamedTuple

from transforms.read.reader import Block
from transforms.text.sentences.annotations import without_slide_times

# An lxml element.
Element = Any
Role = Literal[
    "inline",
    # A link, code or a formula: part of its sentence, but no text by itself.
    "aside",
    "superscript",
    "subscript",
    "line break",
    "paragraph",
    "heading",
    "row",
    "cell",
    "comment",
]

_LINE_BREAK = "\u2028"
_WORD = re.compile(r"[^\W\d_]")
# A sentence runs on over a line break after a comma or before a small letter.
_ENDING_BREAK = re.compile(rf"(?<![,;]){_LINE_BREAK}(?![a-z])")
# A list's own numbers are not in its text, and one that was typed would be cut off as a sentence.
_TYPED_NUMBER = re.compile(r"\A(?:\d{1,3}[.)]|[•▪●◦]) (?=\D)")
_SIGNS = "0123456789+-−"
_SHIFTED = {"superscript": str.maketrans(_SIGNS, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻"), "subscript": str.maketrans(_SIGNS, "₀₁₂₃₄₅₆₇₈₉₊₋₋")}


class Treatment(NamedTuple):
    """What a format makes of one element."""

    role: Role = "inline"
    # Stands in for all that the element holds.
    text: str | None = None
    level: int = 0


INLINE, PARAGRAPH, SKIPPED = Treatment(), Treatment("paragraph"), Treatment(text="")
# Displayed code and equations give no text, but no sentence runs through them.
SKIPPED_BLOCK = Treatment("paragraph", "")


def blocks_of(
    root: Element, treat: Callable[[Element], Treatment], read_comment: Callable[[str], Iterable[Block]] = lambda _: ()
) -> list[Block]:
    writer = _BlockWriter()
    # Documents nest deeper than Python recurses. An element is on the stack twice, to be opened and to be closed.
    stack: list[tuple[Element, Treatment | None]] = [(root, None)]
    while stack:
        element, opened = stack.pop()
        if opened is not None:
            writer.close(opened)
            writer.write(element.tail if element is not root else None)
            continue
        treatment = treat(element)
        stack.append((element, treatment))
        writer.open(treatment)
        if treatment.role == "comment":
            writer.add_comment(read_comment(treatment.text or ""))
        elif treatment.text is not None:
            writer.write(treatment.text)
        else:
            writer.write(element.text)
            stack += ((child, None) for child in reversed(element))
    writer.end_block()
    return writer.blocks


@dataclass
class _Row:
    number: int
    column: int = -1


@dataclass
class _BlockWriter:
    blocks: list[Block] = field(default_factory=list)
    _pieces: list[str] = field(default_factory=list)
    _has_words: bool = False
    _open_asides: int = 0
    _shifts: list[Role] = field(default_factory=list)
    _levels: list[int] = field(default_factory=list)
    _rows: list[_Row] = field(default_factory=list)
    _row_numbers: "count[int]" = field(default_factory=count)

    def open(self, treatment: Treatment) -> None:
        role = treatment.role
        if role in ("paragraph", "heading", "row", "cell"):
            self.end_block()
        if role == "aside":
            self._open_asides += 1
        elif role in _SHIFTED:
            self._shifts.append(role)
        elif role == "line break":
            self._pieces.append(_LINE_BREAK)
        elif role == "heading":
            self._levels.append(treatment.level)
        elif role == "row":
            self._rows.append(_Row(next(self._row_numbers)))
        elif role == "cell" and self._rows:
            self._rows[-1].column += 1

    def close(self, treatment: Treatment) -> None:
        role = treatment.role
        if role in ("paragraph", "heading", "row", "cell"):
            self.end_block()
        if role == "aside":
            self._open_asides -= 1
        elif role in _SHIFTED:
            self._shifts.pop()
        elif role == "heading":
            self._levels.pop()
        elif role == "row":
            self._rows.pop()

    def write(self, text: str | None) -> None:
        if not text:
            return
        # Set on the line, the 2 of a power would read as part of the number before it.
        if self._shifts and not text.strip(_SIGNS):
            text = text.translate(_SHIFTED[self._shifts[-1]])
        self._pieces.append(text)
        if not self._has_words and (self._levels or not self._open_asides):
            self._has_words = bool(_WORD.search(text))

    def add_comment(self, blocks: Iterable[Block]) -> None:
        self.blocks += (Block(block.text, "comment") for block in blocks)

    def end_block(self) -> None:
        pieces, has_words = self._pieces, self._has_words
        self._pieces, self._has_words = [], False
        if not has_words:
            return
        lines = (" ".join(line.split()) for line in without_slide_times("".join(pieces)).split(_LINE_BREAK))
        text = _LINE_BREAK.join(_TYPED_NUMBER.sub("", line) for line in lines if line)
        if not text:
            return
        if self._levels:
            self.blocks.append(Block(text.replace(_LINE_BREAK, " "), "heading", self._levels[-1]))
            return
        row = self._rows[-1] if self._rows else None
        like = Block("", "cell", row=row.number, column=max(row.column, 0)) if row else Block("")
        self.blocks += (like._replace(text=part.replace(_LINE_BREAK, " ")) for part in _ENDING_BREAK.split(text))


def local_name(element: Element) -> str:
    """Its tag without the namespace. Comments, entities and processing instructions have none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""
