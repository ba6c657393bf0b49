import sys
import textwrap

import pytest

from schemas.errors import UnreadableError
from tests.building import build
from tests.transforms.read.tracks import read_track
from transforms.read.files import InputFile
from transforms.read.pdf.layout import printed_lectures
from transforms.read.pdf.pages import Page
from transforms.read.pdf.tools import pdf_reader
from transforms.read.track import read_contents

SPEECH = [
    "Welcome to this lecture on rivers and on the shapes that they give to the land around them.",
    "A fast river carries sand and even stones, and it drops them again wherever it slows down.",
    "Over thousands of years these deposits build a wide and fertile plain beside the sea.",
    "We will measure the flow at three places and compare the results with a simple model.",
]


def wrapped(*sentences):
    return textwrap.wrap(" ".join(sentences), 76)


def write_pdf(pages, size="595 842"):
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] /MediaBox [0 0 {size}] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for lines in pages:
        stream = "BT /F 11 Tf 18 TL 50 500 Td " + "".join(f"({line}) ' " for line in lines) + "ET"
        objects += [
            f"<< /Type /Page /Parent 2 0 R /Resources << /Font << /F 3 0 R >> >> /Contents {len(objects) + 2} 0 R >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R >>\n%%EOF\n".encode()


@pytest.fixture(params=["pdftotext", "pypdfium2"])
def read(request, tmp_path, monkeypatch):
    if request.param == "pdftotext":
        pytest.importorskip("pdftotext")
    else:
        monkeypatch.setitem(sys.modules, "pdftotext", None)
    pdf_reader.cache_clear()
    assert pdf_reader() == request.param

    def read(data, language="en"):
        path = tmp_path / "talk.pdf"
        path.write_bytes(data)
        return read_track(InputFile(str(path), path.name, len(data)), language)["text"].to_list()

    yield read
    pdf_reader.cache_clear()


def test_title_block_heads_and_page_numbers_go(read):
    title = ["Landforms", "Prof. B. Sen", "Indian Institute of Technology, Delhi", "Lecture - 07", "Rivers (Contd.)"]
    lines = wrapped(*SPEECH)
    pages = [
        [*title, *lines[:2], "Earth science notes", "1"],
        ["(Refer Slide Time: 02:10)", *lines[2:4], "Earth science notes", "2"],
        [*lines[4:], "Earth science notes", "Page 3 of 3"],
    ]
    assert read(write_pdf(pages)) == SPEECH


def test_a_book_has_a_title_block_for_each_lecture(read):
    cover = ["MIT OpenCourseWare", "For information about citing these materials or our Terms of Use, visit:"]
    pages = [cover, ["Lecture 1", "Rivers", *wrapped(*SPEECH[:2])], ["Week 2", "Plains", *wrapped(*SPEECH[2:])]]
    assert read(write_pdf(pages)) == SPEECH


def test_a_sentence_that_runs_through_an_equation_is_rejected(read, tmp_path):
    lines = [*wrapped(SPEECH[0]), "Q = A v", "2", *wrapped(SPEECH[1]), "The depth is given by", "d = Q / w"]
    lines += ["where w is the width.", *wrapped(*SPEECH[2:])]
    broken = "The depth is given by \ufffd where w is the width."
    assert read(write_pdf([lines])) == [*SPEECH[:2], broken, *SPEECH[2:]]
    built = build(tmp_path / "talk.pdf", tmp_path / "out", languages="en")
    assert [row["en"] for row in built.kept("en")] == SPEECH
    assert [(row["en"], row["position"], row["reason"]) for row in built.rejected("en")] == [(broken, 3, "glyphs")]


def test_hyphens_and_labels_at_the_end_of_a_line(read):
    lines = [
        "The water that runs off the hills in the rainy season carries a lot of sedi-",
        "ment, and the amount that it carries depends on the speed in a strongly non-",
        "linear way, which we can see in the figures from the station at the bridge",
        "in 1998.",
        "MEERA",
        "DAS: Thank you for this answer, which was clear to all of us in the room.",
    ]
    first, second = read(write_pdf([lines]))
    assert "of sediment, and" in first
    assert "strongly non-linear way" in first
    assert first.endswith("bridge in 1998.")
    assert second.startswith("Thank you")


@pytest.mark.parametrize("hyphen", "-\xad\u2010")
def test_a_word_is_rejoined_at_any_kind_of_hyphen(hyphen):
    lines = [
        SPEECH[0],
        f"The water that runs off the hills in the rainy season carries sedi{hyphen}",
        "ment to the sea.",
    ]
    assert printed_lectures([Page(lines)], ("en",))[0].lines[1].endswith("carries sediment to the sea.")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (write_pdf([[], ["2"]]), "no text layer"),
        (write_pdf([["Rivers", "They carry sand.", "They build plains."]] * 2, "842 595"), "slides"),
        (write_pdf([["Rivers and plains", "Erosion by water", "Deposits of sand"]]), "slides"),
        (write_pdf([SPEECH])[:60], "damaged PDF"),
    ],
)
def test_refusals(read, data, cause):
    with pytest.raises(UnreadableError, match=cause):
        read(data)


def test_a_title_block_names_its_lecture(save):
    pages = [["Landforms", "Lecture 1", *wrapped(*SPEECH[:2])], ["Lecture 2", *wrapped(*SPEECH[2:])]]
    blocks = read_contents(save("book.pdf", write_pdf(pages)), ("en", "hi")).blocks
    assert [block.text for block in blocks if block.kind == "title"] == ["Lecture 1 Landforms", "Lecture 2"]
    assert not any(block.recognised for block in blocks)
