"""Find the lectures in a PDF, without its covers, title blocks and running heads."""

import re
from collections import Counter
from statistics import mode
from typing import NamedTuple

from schemas.languages import get_language
from transforms.read.pdf.pages import Page
from transforms.read.pdf.speech import spoken_lines
from transforms.read.prose import FULL_LINE_SHARE, lecture_heading, line_width
from transforms.text.sentences.boundaries import split_sentences
from transforms.text.sentences.marks import letters_of

# Running heads and page numbers lie within this many lines of a page's top or bottom.
EDGE_LINES = 2
TITLE_BLOCK_LINES = 12
# A page that says how to cite the lecture and little else is OCW's cover.
COVER_LINES = 16

_COVER = re.compile(r"about citing these materials|use the following citation format")
_GREETING = re.compile(r"(?:Hello|Hi|Welcome|Good|Namaste|So|Today|Let|We|I|In (?:this|the|our))\b")


class PrintedLecture(NamedTuple):
    """One lecture of a PDF. A book has many."""

    # The lines of its title block, the one that numbers the lecture first.
    title: list[str]
    # Its speech, with `HOLE` wherever something unreadable was.
    lines: list[str]
    # Whether any of its pages was read from a picture.
    recognised: bool


class _Patterns(NamedTuple):
    page_number: re.Pattern[str]
    numbered: re.Pattern[str]
    title_line: re.Pattern[str]


def printed_lectures(pages: list[Page], languages: tuple[str, ...]) -> list[PrintedLecture]:
    patterns = _patterns(languages)
    pages = [page for page in pages if len(page.lines) > COVER_LINES or not _COVER.search(" ".join(page.lines))]
    bodies = _without_running_heads([page.lines for page in pages], patterns)
    width = line_width([line for body in bodies for line in body])
    lectures: list[PrintedLecture] = []
    for body, page in zip(bodies, pages, strict=True):
        if not body:
            continue
        length = _title_length(body, width, languages[0], patterns.title_line, first=not lectures)
        if length or not lectures:
            title = sorted(body[:length], key=lambda line: not patterns.numbered.fullmatch(line))
            lectures.append(PrintedLecture(title, [], False))
        lectures[-1].lines.extend(body[length:])
        if page.recognised:
            lectures[-1] = lectures[-1]._replace(recognised=True)
    letters = "".join(letters_of(get_language(code).script) for code in languages)
    return [lecture._replace(lines=spoken_lines(lecture.lines, width, letters)) for lecture in lectures]


def _patterns(languages: tuple[str, ...]) -> _Patterns:
    headings = [get_language(code).headings for code in ("en", *languages)]
    page = "|".join(re.escape(word) for words in headings for word in words.page)
    institute = "|".join(re.escape(start) for words in headings for start in words.institute)
    numbered = lecture_heading(languages)
    number = r"[\s|(\[–-]*\d{1,4}(?: ?(?:of|/) ?\d{1,4})?[\s)\]–-]*(?:\| ?p ?a ?g ?e)?"
    return _Patterns(
        re.compile(f"(?:{page})?{number}", re.IGNORECASE),
        numbered,
        re.compile(rf"{numbered.pattern}|MITOCW\b.*|(?:{institute})[^.]{{0,50}}", re.IGNORECASE),
    )


def _without_running_heads(pages: list[list[str]], patterns: _Patterns) -> list[list[str]]:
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
    seen_titles: set[str] = set()
    for number, page in enumerate(pages):
        heads = {index for index in edges(page) if shape(page[index]) in running}
        # "Lecture 12" starts a lecture the first time, however many pages have the like.
        titles = {index for index in heads if index < EDGE_LINES and patterns.numbered.fullmatch(page[index])}
        heads -= {index for index in titles if page[index] not in seen_titles}
        seen_titles.update(page[index] for index in titles)
        heads |= {index for index in (0, len(page) - 1) if page and patterns.page_number.fullmatch(page[index])}
        lines = [line for index, line in enumerate(page) if index not in heads]
        if lines and not heads and offset is not None:
            # PDFium sometimes joins the page's number to its last line.
            lines[-1] = lines[-1].removesuffix(f" {number + offset}")
        kept.append(lines)
    return kept


def _title_length(page: list[str], width: int, language: str, title_line: re.Pattern[str], first: bool) -> int:
    """Count the lines of the title block. A book of lectures has one on later pages too."""
    head = page[:TITLE_BLOCK_LINES]
    length = 0
    for index, line in enumerate(head):
        if title_line.fullmatch(line) and not line[0].islower():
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
