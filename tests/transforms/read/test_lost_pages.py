import io

import numpy as np
import pypdfium2
import pytest
from PIL import Image, ImageDraw, ImageFont

from schemas.reading import Reading
from tests.building import build, write_files
from transforms.read.pdf import tesseract, text_layer
from transforms.read.track import read_contents

LINE = "The river carries sand and stones down to the sea, and it leaves them on the shore."
SIZE = (850, 1100)


def typed(number):
    """A page with a text layer. Its lines differ from other pages', or they would be running heads."""
    lines = "".join(f"(In week {'abcdefghijklmnop'[number]} {LINE.lower()}) ' " for _ in range(6))
    return (
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj 2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        "3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R"
        "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n"
        f"4 0 obj<<>>stream\nBT/F 11 Tf 14 TL 60 720 Td {lines}ET\nendstream endobj trailer<</Root 1 0 R>>"
    ).encode()


def scan(lines=20, angle=0):
    picture = Image.new("L", SIZE, 235)
    ImageDraw.Draw(picture).text((80, 90), "\n".join([LINE] * lines), 30, ImageFont.load_default(17), spacing=12)
    return picture.rotate(angle, Image.Resampling.BICUBIC, fillcolor=235)


def chart():
    picture = Image.new("L", SIZE, 255)
    pen = ImageDraw.Draw(picture)
    pen.rectangle((90, 90, 760, 900), outline=0, width=3)
    pen.ellipse((200, 200, 600, 600), outline=0, width=3)
    pen.line((90, 900, 400, 500, 760, 700), fill=0, width=3)
    return picture


def photograph():
    return Image.fromarray(np.random.default_rng(0).integers(256, size=(14, 11), dtype=np.uint8)).resize(SIZE)


def pdf(pictures, pages=9, margin=0):
    """`pictures` take the place of the typed pages with these numbers, from 1."""
    document = pypdfium2.PdfDocument.new()
    for number in range(1, pages + 1):
        if number not in pictures:
            document.import_pages(pypdfium2.PdfDocument(typed(number)))
            continue
        page, image = document.new_page(612, 792), pypdfium2.PdfImage.new(document)
        image.set_bitmap(pypdfium2.PdfBitmap.from_pil(pictures[number]))
        image.set_matrix(pypdfium2.PdfMatrix().scale(612 - 2 * margin, 792 - 2 * margin).translate(margin, margin))
        page.insert_obj(image)
        page.gen_content()
    document.save(written := io.BytesIO())
    return written.getvalue()


@pytest.fixture
def without_tesseract(monkeypatch):
    monkeypatch.setenv("PATH", "")
    tesseract.installed_models.cache_clear()
    yield
    tesseract.installed_models.cache_clear()


def reasons(file, **reading):
    contents = read_contents(file, ("en",), Reading(**reading))
    assert contents.blocks
    return [omission.reason for omission in contents.omissions]


def test_scanned_pages_are_named_with_the_remedy(save, without_tesseract):
    (reason,) = reasons(save("talk.pdf", pdf({2: scan(), 5: scan(lines=1), 6: scan(angle=2), 8: scan(angle=90)})))
    assert reason.startswith("pages 2, 5-6, 8: no text layer: ")
    assert "apt install tesseract-ocr" in reason


def test_a_scan_within_the_margins_is_named(save):
    file = save("talk.pdf", pdf({3: scan()}, margin=72))
    assert reasons(file, ocr=False) == ["page 3: no text layer, and the setting reading.ocr is off"]


@pytest.mark.parametrize("margin", [0, 72])
def test_figures_and_empty_pages_are_not_named(save, without_tesseract, margin):
    assert reasons(save("talk.pdf", pdf({2: chart(), 4: photograph(), 6: scan(lines=0)}, margin=margin))) == []


def test_a_damaged_page_is_named(save, without_tesseract, monkeypatch):
    monkeypatch.setattr(text_layer, "is_unmapped", lambda text: "week e" in text)
    (reason,) = reasons(save("talk.pdf", pdf({}, pages=10)))
    assert reason.startswith("page 4: damaged text layer: ")


def test_figures_do_not_hide_a_scan_from_tesseract(save):
    if "eng" not in tesseract.installed_models():
        pytest.skip("needs Tesseract")
    pictures = {number: chart() for number in range(2, 8)} | {6: scan(lines=6)}
    contents = read_contents(save("talk.pdf", pdf(pictures, pages=14)), ("en",))
    assert any(block.recognised for block in contents.blocks)
    assert not contents.omissions


def test_the_manifest_names_lost_pages_and_they_stop_no_rebuild(tmp_path, without_tesseract):
    source = write_files(tmp_path / "in", {"talk.en.pdf": pdf({}, pages=5), "talk.hi.txt": "नदी रेत लाती है।"})
    assert not build(source, tmp_path / "out").manifest["documents"]["partly_read"]
    write_files(source, {"talk.en.pdf": pdf({2: chart(), 4: scan()}, pages=7)})
    documents = build(source, tmp_path / "out").manifest["documents"]
    (problem,) = documents["partly_read"]
    assert (problem["path"], problem["reason"][:21]) == ("talk.en.pdf", "page 4: no text layer")
    assert not documents["failed"]
