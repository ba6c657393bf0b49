"""Tell the line breaks of untimed text that end something from those that only wrap it."""

import re

from transforms.text.sentences.boundaries import BREAK

# Stands where an equation or a glyph could not be read. The `glyphs` filter rejects the sentence around it.
HOLE = "\ufffd"
# A wrapped line falls short of the margin by one word at most.
FULL_LINE_SHARE = 0.7
# Text is not wrapped wider than this; longer lines are whole paragraphs.
WIDEST_WRAP = 160

_END = re.compile(r"[.?!।॥৷|…][\"'”’)\]]*\Z")
_STAMP = re.compile(r"\A(?:[\[(]\d{1,2}(?::\d\d){1,2}(?:\.\d+)?[\])] ?|\d{1,2}(?::\d\d){1,2}\Z)")


def ends_sentence(line: str) -> bool:
    return bool(_END.search(line[-8:]))


def line_width(lines: list[str]) -> int:
    """The length of a full line, which a few overlong ones do not change."""
    lengths = sorted(len(line) for line in lines if line)
    return lengths[len(lengths) * 9 // 10] if lengths else 0


def joined_prose(lines: list[str]) -> str:
    """Join normalised lines, with `BREAK` after each heading or paragraph that has no stop of its own."""
    lines = [_STAMP.sub("", line) for line in lines if not _STAMP.fullmatch(line)]
    filled = [line for line in lines if line]
    width = line_width(filled)
    full = FULL_LINE_SHARE * min(width, WIDEST_WRAP)
    double_spaced = len(lines) >= 2 * len(filled) - 1 > 3 and width <= WIDEST_WRAP
    unpunctuated = not any(map(ends_sentence, filled)) and not any(". " in line or "।" in line for line in filled)
    # Lines of uneven length with no stops are a sentence each.
    listed = unpunctuated and any(len(line) < full for line in filled[:-1])
    parts = []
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
        ended = listed or line.startswith("• ") or (apart and not runs_on)
        parts += [BREAK if ended else " ", line.removeprefix("• ")]
        previous, blank, fresh = line, False, ended or not previous or ends_sentence(previous)
    return "".join(parts)
