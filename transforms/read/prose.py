"""Tell the line breaks of untimed text that end something from those that only wrap it."""

import re

import polars as pl

from transforms.read.plain_text import plain_text
from transforms.read.reader import Block, RawFile, Reader
from transforms.text.normalise import normalise

# Stands where an equation or a glyph could not be read. The `glyphs` filter rejects the sentence around it.
HOLE = "\ufffd"
# A wrapped line falls short of the margin by one word at most.
FULL_LINE_SHARE = 0.7
# Text is not wrapped wider than this; longer lines are whole paragraphs.
WIDEST_WRAP = 160

_END = re.compile(r"[.?!।॥৷|…][\"'”’)\]]*\Z")
# A stop after a short word may belong to an abbreviation.
_SURE_END = re.compile(r"(?:[^\W\d]{5}\.|[?!।॥৷])[\"'”’)\]]*\Z")
_STAMP = re.compile(r"\A(?:[\[(]\d{1,2}(?::\d\d){1,2}(?:\.\d+)?[\])] ?|\d{1,2}(?::\d\d){1,2}\Z)")


class TextReader(Reader):
    suffixes = ("txt",)
    speech = True

    def read(self, file: RawFile) -> list[Block]:
        return paragraphs(plain_text(file).splitlines())


def ends_sentence(line: str) -> bool:
    return bool(_END.search(line[-8:]))


def line_width(lines: list[str]) -> int:
    """The length of a full line, which a few overlong ones do not change."""
    lengths = sorted(len(line) for line in lines if line)
    return lengths[len(lengths) * 9 // 10] if lengths else 0


def paragraphs(lines: list[str]) -> list[Block]:
    """Normalise the lines, and join those of each heading and paragraph."""
    lines = normalise(pl.Series(lines, dtype=pl.String)).to_list()
    lines = [_STAMP.sub("", line) for line in lines if not _STAMP.fullmatch(line)]
    filled = [line for line in lines if line]
    width = line_width(filled)
    full = FULL_LINE_SHARE * min(width, WIDEST_WRAP)
    double_spaced = len(lines) >= 2 * len(filled) - 1 > 3 and width <= WIDEST_WRAP
    unpunctuated = not any(map(ends_sentence, filled)) and not any(". " in line or "।" in line for line in filled)
    # Lines of uneven length with no stops are a sentence each.
    listed = unpunctuated and any(len(line) < full for line in filled[:-1])
    blocks: list[list[str]] = []
    previous, blank, fresh = "", False, True
    for line in lines:
        if not line:
            blank = True
            continue
        heading = fresh and len(previous) < full / 2 + full / 4 * line[0].isupper()
        apart = heading or (blank and not double_spaced)
        runs_on = (
            line[0].islower()
            or line[0] == HOLE
            or previous.endswith((",", ";", "-"))
            or (ends_sentence(previous) and not blank)
        )
        unwrapped = width > WIDEST_WRAP or len(previous) < full
        closed = unwrapped and not line[0].islower() and bool(_SURE_END.search(previous[-12:]))
        ended = listed or closed or line.startswith("• ") or (apart and not runs_on)
        if ended or not blocks:
            blocks.append([])
        blocks[-1].append(line.removeprefix("• "))
        previous, blank, fresh = line, False, ended or not previous or ends_sentence(previous)
    return [Block(" ".join(block)) for block in blocks]
