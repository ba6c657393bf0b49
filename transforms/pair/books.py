"""Find where the lectures of a whole course's book begin."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from schemas.languages import Language, get_language
from transforms.read.prose import ends_sentence
from transforms.read.reader import Block

# A heading with less text than this after it is in a table of contents, or above another heading.
SHORTEST_LECTURE = 300
LONGEST_HEADING = 150
# A book whose headings name no lectures is cut at its chapters, if it is longer than any one lecture.
SHORTEST_BOOK, FEWEST_CHAPTERS = 100_000, 3
# The course, the lecturer and the institute stand in this many lines above a lecture's number.
TITLE_LINES = 6
# A lecture this many times as long as its translation holds the next one too.
RUN_ON = 1.45


class BookSection(NamedTuple):
    # The lecture's number, as in `12` or `3.1`.
    label: str
    # The place of its first block, and its length in characters.
    start: int
    size: int


def find_sections(blocks: list[Block], languages: Sequence[str]) -> list[BookSection]:
    """The lectures of a book, and nothing for any other document."""
    ends = [0, *accumulate(0 if block.kind == "comment" else len(block.text) for block in blocks)]
    numbered = _with_text(_lecture_headings(blocks, languages), ends)
    if len(numbered) >= 2:
        return numbered
    levels = Counter(block.level for block in blocks if block.kind == "heading")
    level = min((level for level, count in levels.items() if count >= FEWEST_CHAPTERS), default=None)
    if level is None or ends[-1] < SHORTEST_BOOK:
        return []
    starts = [at for at, block in enumerate(blocks) if block.kind == "heading" and block.level <= level]
    return _with_text([(f"part-{number}", start) for number, start in enumerate(starts, 1)], ends)


def _lecture_headings(blocks: list[Block], languages: Sequence[str]) -> list[tuple[str, int]]:
    pattern = _heading_pattern(tuple(map(get_language, ("en", *languages))))
    headings = []
    for at, block in enumerate(blocks):
        plain = block.kind == "paragraph" and len(block.text) <= LONGEST_HEADING and not ends_sentence(block.text)
        if (plain or block.kind in ("heading", "title")) and (found := pattern.match(block.text)):
            headings.append((".".join(str(int(number)) for number in found[1].split(".")), at))
    return headings


@cache
def _heading_pattern(languages: tuple[Language, ...]) -> re.Pattern[str]:
    words = {"lesson", *(word for language in languages for word in language.headings.lecture)}
    word = "|".join(map(re.escape, sorted(words)))
    # A short word such as "No." may stand before the number. The last number counts in "Module 2, Lecture 7".
    named = rf"(?:{word})[\s.:#–—-]*(?:(?<=\s)[^\s\d.:–—-]{{1,6}}[\s.:–—-]+)?"
    return re.compile(rf"(?:transcript\W+)?(?:{named}\d+\W*)?{named}(\d{{1,4}}(?:\.\d{{1,3}})?)(?!\d)", re.IGNORECASE)


def _with_text(headings: list[tuple[str, int]], ends: list[int]) -> list[BookSection]:
    """The sections of the headings that have text of their own. A number that comes again is told apart."""
    # A running head, or the heading of a bilingual book, says the same number again.
    headings = [heading for at, heading in enumerate(headings) if not at or heading[0] != headings[at - 1][0]]
    stops = [*(start for _, start in headings[1:]), len(ends) - 1]
    has_text = [
        ends[stop] - ends[start + 1] >= SHORTEST_LECTURE for (_, start), stop in zip(headings, stops, strict=False)
    ]
    last_place = {label: at for at, (label, _) in enumerate(headings)}
    sections: list[BookSection] = []
    seen: Counter[str] = Counter()
    for at, (label, start) in enumerate(headings):
        # The preface follows the last line of the contents.
        ends_contents = at > 0 and not has_text[at - 1] and last_place[label] > at and not sections and label != "1"
        if has_text[at] and not ends_contents:
            seen[label] += 1
            name = label if seen[label] == 1 else f"{label}-{seen[label]}"
            sections.append(BookSection(name, start, ends[stops[at]] - ends[start]))
    return sections


def without_title_lines(blocks: list[Block], sections: list[BookSection]) -> list[Block]:
    """What is repeated above the lectures' numbers belongs to no lecture's text."""
    above = [at for section in sections for at in range(max(section.start - TITLE_LINES, 0), section.start)]
    counts = Counter(blocks[at].text for at in above)
    titles = {
        at for at in above if counts[blocks[at].text] > max(len(sections) / 2, 1) and not ends_sentence(blocks[at].text)
    }
    return [block._replace(kind="title") if at in titles else block for at, block in enumerate(blocks)]


def agreed_sections(books: list[list[BookSection]]) -> list[list[BookSection]]:
    """Cut the translations of one book alike: not at a heading that one of them ran over."""
    sizes = [{section.label: section.size for section in book} for book in books]
    missed = set()
    for book, ours in zip(books, sizes, strict=True):
        for theirs in sizes:
            stretches = sorted(theirs[label] / ours[label] for label in ours.keys() & theirs.keys())
            usual = stretches[(len(stretches) - 1) // 2] if len(stretches) > 1 else 1
            ran_on = False
            for section in book:
                if section.label in theirs:
                    ran_on = theirs[section.label] > RUN_ON * usual * section.size
                elif ran_on:
                    missed.add(section.label)
    return [[section for section in book if section.label not in missed] for book in books]
