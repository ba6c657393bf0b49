"""Tell the line breaks of untimed text that end something from those that only wrap it."""

import re

import polars as pl

from schemas.languages import ALL_SENTENCE_MARKS, get_language
from transforms.read.credits import without_credit_lines
from transforms.read.plain_text import plain_text
from transforms.read.reader import Block, RawFile, Reader
from transforms.read.stamps import without_stamps
from transforms.text.normalise import normalise
from transforms.text.segment import join_text
from transforms.text.sentences.marks import BARS, CLOSING, FULL_STOPS

# Stands where an equation or a glyph could not be read. The `glyphs` filter rejects the sentence around it.
HOLE = "\ufffd"
# A wrapped line falls short of the margin by one word at most.
FULL_LINE_SHARE = 0.7
# Text is not wrapped wider than this; longer lines are whole paragraphs.
WIDEST_WRAP = 160
LONGEST_HEADING = 70
# Of a line in another script, with fewer words than this, one cannot tell that it is no term or formula.
FEWEST_OWN_WORDS = 3

_CLOSING = rf"[{re.escape(CLOSING)}]*\Z"
_END = re.compile(rf"[{re.escape(ALL_SENTENCE_MARKS)}…]{_CLOSING}")
_SURE_MARKS = re.escape("".join(mark for mark in ALL_SENTENCE_MARKS if mark not in FULL_STOPS + BARS))
# A stop after a short word may belong to an abbreviation.
_SURE_END = re.compile(rf"(?:[^\W\d]{{5}}[{FULL_STOPS}]|[{_SURE_MARKS}]){_CLOSING}")
_SMALL_WORD = re.compile(r" (?:the|a|an|is|are|to|we|this|that) ")
_LATIN_WORD = re.compile(r"[A-Za-z]{2,}")
# Greek is left out, because formulas use it.
_OTHER_SCRIPT = re.compile("[\u0400-\u1cff\u3040-\ud7af]{2}")


class TextReader(Reader):
    suffixes = ("txt",)
    speech = True

    def read(self, file: RawFile) -> list[Block]:
        return paragraphs(plain_text(file).splitlines(), file.languages)


def ends_sentence(line: str) -> bool:
    return bool(_END.search(line[-8:]))


def line_width(lines: list[str]) -> int:
    """The length of a full line, which a few overlong ones do not change."""
    lengths = sorted(len(line) for line in lines if line)
    return lengths[len(lengths) * 9 // 10] if lengths else 0


def paragraphs(lines: list[str], languages: tuple[str, ...]) -> list[Block]:
    """Normalise the lines, and join those of each heading and paragraph."""
    lines = without_credit_lines(without_stamps(normalise(pl.Series(lines, dtype=pl.String)).to_list()))
    filled = [line for line in lines if line]
    width = line_width(filled)
    full = FULL_LINE_SHARE * min(width, WIDEST_WRAP)
    double_spaced = len(lines) >= 2 * len(filled) - 1 > 3 and width <= WIDEST_WRAP
    unpunctuated = not any(map(ends_sentence, filled)) and not any(". " in line or "।" in line for line in filled)
    # Lines of uneven length with no stops are a sentence each.
    listed = unpunctuated and any(len(line) < full for line in filled[:-1])
    heading_pattern, bilingual = lecture_heading(languages), _is_bilingual(filled)

    def is_heading(line: str) -> bool:
        return len(line) < LONGEST_HEADING and not line[:1].islower() and bool(heading_pattern.fullmatch(line))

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
        turned = bool(previous) and _changes_script(previous, line, unwrapped or blank, bilingual)
        numbered = (fresh and is_heading(previous)) or (is_heading(line) and (blank or ends_sentence(previous)))
        ended = listed or closed or turned or numbered or line.startswith("• ") or (apart and not runs_on)
        if ended or not blocks:
            blocks.append([])
        blocks[-1].append(line.removeprefix("• "))
        previous, blank, fresh = line, False, ended or not previous or ends_sentence(previous)
    return [Block(join_text(block, languages[0])) for block in blocks]


def lecture_heading(languages: tuple[str, ...]) -> re.Pattern[str]:
    """A line such as "Lecture - 12" or "Week 2: Rivers", in English or one of these languages."""
    words = "|".join(re.escape(word) for code in ("en", *languages) for word in get_language(code).headings.lecture)
    return re.compile(
        rf"(?:transcript\W+)?(?:{words})\W*(?:no\W*|number\W*)?\d+(?:\.\d+)?(?: ?[-–—:(].*)?", re.IGNORECASE
    )


def _is_bilingual(lines: list[str]) -> bool:
    """Then any change of script starts a block, even where a page's end cuts a table's row in mid-sentence."""
    other = sum(not line.isascii() and _script_kind(line) == "other" for line in lines)
    english = other and sum(_script_kind(line) == "Latin" and bool(_SMALL_WORD.search(line)) for line in lines)
    return 4 * min(other, english) > len(lines)


def _changes_script(previous: str, line: str, may_end: bool, bilingual: bool) -> bool:
    """In a bilingual file a translation follows its English. In wrapped Hindi, a line may be all English terms."""
    if previous.isascii() and line.isascii():
        return False
    kinds = [_script_kind(text) for text in (previous, line)]
    if None in kinds or kinds[0] == kinds[1]:
        return False
    # A line that starts a sentence and has the small words of English is no run of terms.
    english = previous if kinds[0] == "Latin" else line
    is_clause = english[0].isupper() and bool(_SMALL_WORD.search(english))
    return bilingual or ends_sentence(previous) or is_clause or (may_end and not line[0].islower())


def _script_kind(line: str) -> str | None:
    if _OTHER_SCRIPT.search(line):
        return "other"
    return "Latin" if len(_LATIN_WORD.findall(line)) >= FEWEST_OWN_WORDS else None
