"""Take the print off a PDF transcript: covers, title blocks, running heads, equations and hyphenation."""

import re
import unicodedata
from collections import Counter
from itertools import groupby
from statistics import mode
from typing import NamedTuple

from transforms.read.prose import FULL_LINE_SHARE, HOLE, ends_sentence, line_width
from transforms.text.sentences.annotations import without_slide_times
from transforms.text.sentences.boundaries import script_letters, split_sentences
from transforms.text.sentences.word_lists import word_set

# Running heads and page numbers lie within this many lines of a page's top or bottom.
EDGE_LINES = 2
TITLE_BLOCK_LINES = 12
# A page that says how to cite the lecture and little else is OCW's cover.
COVER_LINES = 16

_COVER = re.compile(r"about citing these materials|use the following citation format")
_PAGE_NUMBER = re.compile(
    r"(?:page|पृष्ठ|পৃষ্ঠা)?[\s|(\[–-]*\d{1,4}(?: ?(?:of|/) ?\d{1,4})?[\s)\]–-]*(?:\| ?p ?a ?g ?e)?", re.I
)
_NUMBERED = re.compile(
    r"(?:transcript\W+)?(?:lecture|lec|week|module|व्याख्यान|लेक्चर|सप्ताह|বক্তৃতা|লেকচার)\W*(?:no\W*|number\W*)?\d+(?:\.\d+)?"
    r"(?: ?[-–—:(].*)?",
    re.IGNORECASE,
)
_TITLE_LINE = re.compile(
    rf"{_NUMBERED.pattern}|MITOCW\b.*|(?:indian institute of|department of|भारतीय प्रौद्योगिकी संस्थान)[^.]{{0,50}}",
    re.IGNORECASE,
)
_GREETING = re.compile(r"(?:Hello|Hi|Welcome|Good|Namaste|So|Today|Let|We|I|In (?:this|the|our))\b")
# A long name is set on two lines in the margin.
_SPLIT_LABEL = re.compile(r"^([A-Z][A-Z. ]{1,24})\n(?=[A-Z]{2,24}:)", re.MULTILINE)
# A formula whose symbols came out of order, as in "F x( )" or "0 x ≥ .".
_SCRAMBLED = re.compile(r"[(\[](?<![A-Za-z]{2}.)(?<![A-Za-z]{2} .) [)\]]|[=≤≥−∈×](?<= .) (?:[.,=≤≥]|[+−] [+−(])")
_BULLET = re.compile(r"\A[•◦▪●■➢\uf0a7\uf0b7\uf0d8\uf076\uf0fc] ?(?=\w\w)")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
# Formula fonts without a character map come out as private-use, control or Chinese characters.
_UNMAPPED = re.compile(
    r"[\x00-\x08\x0e-\x1b\u3400-\u4dbf\ue000-\uf8ff\ufffd\ud800-\udfff]|[ýþÿĀāɶ](?<![A-Za-z]{2}.)(?![a-z]{2})"
)
_SHORT_WORDS = word_set("is it of to in on we so be as at or if do no up us me my he go ok")
_FUNCTIONS = word_set("sin cos tan log exp min max lim det arg var cov sup inf")
_OPERATOR = re.compile(r"[=<>≤≥≈∈∝+−×∑∫∂∇]")
_CUT_WORD = re.compile(r"(?<![^\s-])([^\s-]+)([-\xad])\n(\w+)")
_PREFIXES = word_set("non multi self semi anti post pre co")


class PrintedLecture(NamedTuple):
    """One lecture of a PDF. A book has many."""

    # The lines of its title block, the one that numbers the lecture first.
    title: list[str]
    # Its speech, with `HOLE` wherever something unreadable was.
    lines: list[str]


def printed_lectures(pages: list[list[str]], languages: tuple[str, ...]) -> list[PrintedLecture]:
    pages = [page for page in pages if len(page) > COVER_LINES or not _COVER.search(" ".join(page))]
    pages = [page for page in _without_running_heads(pages) if page]
    width = line_width([line for page in pages for line in page])
    lectures: list[PrintedLecture] = []
    for page in pages:
        length = _title_length(page, width, languages[0], first=not lectures)
        if length or not lectures:
            lectures.append(PrintedLecture(sorted(page[:length], key=lambda line: not _NUMBERED.fullmatch(line)), []))
        lectures[-1].lines.extend(page[length:])
    letters = "".join(map(script_letters, languages))
    return [PrintedLecture(title, _speech(lines, width, letters)) for title, lines in lectures]


def _speech(lines: list[str], width: int, letters: str) -> list[str]:
    text = without_slide_times("\n".join(lines))
    text = _LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
    text = _SCRAMBLED.sub(HOLE, _SPLIT_LABEL.sub(lambda name: name[0] if name[1][-1] == "." else f"{name[1]} ", text))
    lines = [_UNMAPPED.sub(HOLE, _BULLET.sub("• ", line.strip())) for line in text.split("\n") if line.strip(" .")]
    return _dehyphenated(_without_equations(lines, width, letters))


def _without_running_heads(pages: list[list[str]]) -> list[list[str]]:
    def shape(line: str) -> str:
        return re.sub(r"\d+", "0", line)

    def edges(page: list[str]) -> set[int]:
        return {*range(len(page))[:EDGE_LINES], *range(len(page))[-EDGE_LINES:]}

    counts = Counter(form for page in pages for form in {shape(page[index]) for index in edges(page)})
    # Left and right pages may differ, so a third of the pages is enough.
    running = {form for form, count in counts.items() if count >= max(min(3, len(pages)), 2, len(pages) / 3)}
    offsets = [
        int(page[-1]) - number for number, page in enumerate(pages) if page and re.fullmatch(r"\d{1,4}", page[-1])
    ]
    offset = mode(offsets) if offsets else None
    kept = []
    for number, page in enumerate(pages):
        heads = {index for index in edges(page) if shape(page[index]) in running}
        heads |= {index for index in (0, len(page) - 1) if page and _PAGE_NUMBER.fullmatch(page[index])}
        lines = [line for index, line in enumerate(page) if index not in heads]
        if lines and not heads and offset is not None:
            # PDFium sometimes joins the page's number to its last line.
            lines[-1] = lines[-1].removesuffix(f" {number + offset}")
        kept.append(lines)
    return kept


def _title_length(page: list[str], width: int, language: str, first: bool) -> int:
    """Count the lines of the title block. A book of lectures has one on later pages too."""
    head = page[:TITLE_BLOCK_LINES]
    length = 0
    for index, line in enumerate(head):
        if _TITLE_LINE.fullmatch(line) and not line[0].islower():
            length = index + 1
        elif index and _is_speech(line, width, language) and len(line) > FULL_LINE_SHARE * width:
            break
    if length or first:
        return next((index for index in range(length, len(head)) if _is_speech(head[index], width, language)), length)
    return 0


def _is_speech(line: str, width: int, language: str) -> bool:
    if line.startswith(("(", "[")) or re.match(r"[A-Z ]{4,}: ", line):
        return True
    if len(split_sentences(re.sub(r"\(.{0,12}\)|\d\.", "", line) + " X", language)) > 1:
        return True
    words = [word for word in line.split() if len(word) > 3]
    like_title = ": " in line or 2 * sum(word[0].isupper() for word in words) >= len(words)
    return len(line) > FULL_LINE_SHARE * width and (not like_title or bool(_GREETING.match(line)))


def _without_equations(lines: list[str], width: int, letters: str) -> list[str]:
    word = re.compile(rf"(?<![^\s(\[\"“‘'/-])[A-Za-z{letters}\u200c\u200d]{{2,}}+(?![(\d_^])")

    def is_equation(line: str) -> bool:
        names = (name.lower() for name in word.findall(line))
        words = sum(
            name in _SHORT_WORDS or not name.isascii() or (len(name) > 2 and name not in _FUNCTIONS) for name in names
        )
        return not words or (len(_OPERATOR.findall(line)) >= words and 3 * words < line.count(" "))

    kept: list[str] = []
    for equation, group in groupby(lines, is_equation):
        run = list(group)
        wrapped = bool(kept) and len(kept[-1]) > FULL_LINE_SHARE * width and not kept[-1].endswith(":")
        if not equation or (len(run) == 1 and ends_sentence(run[0]) and (wrapped or not _OPERATOR.search(run[0]))):
            if kept[-1:] == [HOLE] and not run[0][0].islower():
                kept.append("")
            kept += run
        elif kept and kept[-1].endswith(":"):
            kept.append("")
        else:
            kept.append(HOLE)
    return kept


def _dehyphenated(lines: list[str]) -> list[str]:
    """Rejoin words cut at a line's end. The rest of the text shows whether the hyphen is the word's own."""
    text = "\n".join(lines).replace("\u2010\n", "-\n")
    known = set(re.findall(r"[\w-]+", text.lower()))
    whole = set(re.findall(r"(?<![\w-])(?<!-\n)\w++(?!-\n)", text.lower()))

    def joined(match: re.Match[str]) -> str:
        head, tail = match[1].lower(), match[3].lower()
        compound = f"{head}-{tail}" in known or head in _PREFIXES or len(head) == 1 or not match[3].islower()
        compound = compound or (min(len(head), len(tail)) > 2 and head in whole) or (len(tail) > 4 and tail in whole)
        own = match[2] == "-" and head + tail not in whole and compound
        return f"{match[1]}{'-' if own else ''}{match[3]}"

    return _CUT_WORD.sub(joined, text).split("\n")
