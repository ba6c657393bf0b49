import pytest

from transforms.pair.books import agreed_sections, find_sections, without_title_lines
from transforms.read.reader import Block

TEXT = Block("Heat flows from the pan. " * 20)


def book(*lines):
    return [Block(line) if isinstance(line, str) else line for line in lines]


def labels(sections):
    return [section.label for section in sections]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["Lecture - 01", TEXT, "Lecture No. 2: Work", TEXT], ["1", "2"]),
        (["व्याख्यान - ०१", TEXT, "व्याख्यान संख्या 2.1", TEXT], ["1", "2.1"]),
        (
            ["Lecture 1", "Lecture 2", "Lecture 3", TEXT, "Lecture 1", TEXT, "Lecture 2", TEXT, "Lecture 3", TEXT],
            ["1", "2", "3"],
        ),
        (["Module 1", "Lecture 4", TEXT, "Module 2, Lecture 5", TEXT], ["4", "5"]),
        (["Lecture 1", "व्याख्यान 1", TEXT, "Lecture 1", TEXT, "Lecture 2", TEXT, "Lecture 1", TEXT], ["1", "2", "1-2"]),
        (["Lecture 7", TEXT, "Lecture 6 showed this.", TEXT, "Figure 2", TEXT], []),
        (["Lecture 1", "Heat", "Lecture 2", "Work"], []),
        ([Block("Heat", "heading", 1), TEXT] * 3, []),
        ([Block("Heat", "heading", 1), *[TEXT] * 80] * 3, ["part-1", "part-2", "part-3"]),
    ],
)
def test_a_book_is_cut_at_its_lectures(lines, expected):
    assert labels(find_sections(book(*lines), ("en", "hi"))) == expected


def test_the_lines_above_a_heading_belong_to_no_lecture():
    blocks = book(*(line for n in (1, 2) for line in ("Physics", "Prof. Rao", f"Lecture {n}", TEXT, "Thank you.")))
    kept = [
        block.text for block in without_title_lines(blocks, find_sections(blocks, ("en",))) if block.kind != "title"
    ]
    assert kept == ["Lecture 1", TEXT.text, "Thank you.", "Lecture 2", TEXT.text, "Thank you."]


def test_translations_are_cut_alike():
    whole = find_sections(book(*(line for n in range(1, 6) for line in (f"Lecture {n}", TEXT))), ("en",))
    misread = find_sections(book("Lecture 1", TEXT, "Lecture 2", TEXT, "Lectme 3", TEXT, "Lecture 4", TEXT), ("en",))
    assert list(map(labels, agreed_sections([whole, misread]))) == [["1", "2", "4", "5"], ["1", "2", "4"]]
