import io
import random
import zipfile

import docx
import odfdo
import pytest

from schemas import limits
from schemas.errors import UnreadableError
from transforms.read.reader import Block, RawFile
from transforms.read.written import EpubReader, OpenDocumentReader, WordReader

READERS = {"docx": WordReader(), "odt": OpenDocumentReader(), "epub": EpubReader()}
EXPECTED = [
    Block("Heat", "heading", 2),
    Block("Um, the the pan is hot."),
    Block("A pan", "cell", row=0, column=0),
    Block("एक तवा", "cell", row=0, column=1),
]


def read(data, suffix):
    return READERS[suffix].read(RawFile(data, suffix))


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def saved(document):
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def word_file():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "A running head"
    document.add_heading("Heat", 2)
    paragraph = document.add_paragraph("Um, the the p")
    paragraph.add_run("hidden").font.hidden = True
    paragraph.add_run("an is hot.").bold = True
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ["A pan", "एक तवा"], strict=True):
        cell.text = text
    return saved(document)


def open_document_file():
    document = odfdo.Document("text")
    document.body.clear()
    paragraph = odfdo.Paragraph("Um, the  the pan is hot.")
    paragraph.insert_note(after="pan", note_id="1", citation="1", body="A footnote.")
    table = odfdo.Table("pans")
    table.set_row_values(0, ["A pan", "एक तवा"])
    document.body.extend([odfdo.Header(2, "Heat"), paragraph, table])
    return saved(document)


def epub_file(second="b%20c.xhtml", **more):
    items = f'<item id="b" href="{second}" media-type="application/xhtml+xml"/>' + "".join(
        f'<item id="{name}" href="{name}.xhtml" media-type="application/xhtml+xml" properties="{name}"/>'
        for name in ("z", "nav")
    )
    spine = "".join(f'<itemref idref="{name}"/>' for name in ("nav", "z", "b"))
    files = {
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="o/p.opf"/></rootfiles></container>',
        "o/p.opf": f"<package><manifest>{items}</manifest><spine>{spine}</spine></package>",
        "o/b c.xhtml": "<table><tr><td>A pan</td><td>एक तवा</td></tr></table>",
        "o/z.xhtml": "<html><head><title/></head><body><h2>Heat</h2><p>Um, the the pan is hot.</p></body></html>",
        "o/nav.xhtml": "<p>Contents</p>",
    }
    return zipped(files | more)


FILES = {"docx": word_file, "odt": open_document_file, "epub": epub_file}


def word_body(body, doctype=""):
    relations = '<Relationships><Relationship Type="x/officeDocument" Target="/word/d.xml"/></Relationships>'
    document = f'{doctype}<w:document xmlns:w="w" xmlns:m="m"><w:body>{body}</w:body></w:document>'
    return zipped({"_rels/.rels": relations, "word/d.xml": document})


@pytest.mark.parametrize("suffix", FILES)
def test_every_format_gives_the_same_blocks(suffix):
    assert read(FILES[suffix](), suffix) == EXPECTED


def test_words_changes_are_accepted_and_its_fields_and_formulas_leave_no_debris():
    body = """<w:p>
      <w:r><w:t>It is </w:t></w:r><w:del><w:r><w:delText>cold</w:delText></w:r></w:del>
      <w:ins><w:r><w:t>hot at 10</w:t></w:r></w:ins><w:r><w:instrText>PAGEREF x</w:instrText></w:r>
      <w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>3</w:t></w:r><w:r><w:tab/><w:t>if </w:t></w:r>
      <m:oMath><m:f><m:r><m:t>1</m:t></m:r><m:r><m:t>2</m:t></m:r></m:f></m:oMath></w:p>"""
    assert read(word_body(body), "docx") == [Block("It is hot at 10³ if \ufffd")]


def test_nothing_that_a_file_refers_to_is_opened(tmp_path):
    (outside := tmp_path / "outside.xhtml").write_text("Outside text")
    doctype = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{outside.as_uri()}">]>'
    assert read(word_body("<w:p><w:r><w:t>Heat&e;.</w:t></w:r></w:p>", doctype), "docx") == [Block("Heat.")]
    with pytest.raises(UnreadableError, match="lacks its page"):
        read(epub_file(second=outside), "epub")


@pytest.mark.parametrize("suffix", FILES)
@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"<!doctype html>", "a web page"),
        (b"\xd0\xcf\x11\xe0", "password"),
        (b"PK\x03\x04cut", "damaged"),
        (zipped({"a.txt": "x"}), "not in [A-Z]+ format"),
    ],
    ids=["empty", "page", "locked", "cut", "other"],
)
def test_a_bad_file_is_refused(suffix, data, cause):
    with pytest.raises(UnreadableError, match=cause):
        read(data, suffix)


def test_a_book_with_drm_is_refused():
    with pytest.raises(UnreadableError, match="DRM"):
        read(epub_file(**{"META-INF/encryption.xml": '<e><CipherReference URI="o/z.xhtml"/></e>'}), "epub")


def test_a_file_that_unpacks_beyond_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_FREE_BYTES", 1000)
    with pytest.raises(UnreadableError, match="over 200 times"):
        read(word_body(" " * limits.MEGABYTE), "docx")


@pytest.mark.parametrize("suffix", FILES)
def test_a_damaged_byte_gives_the_text_or_a_refusal(suffix):
    data, rng = FILES[suffix](), random.Random(1)
    for _ in range(40):
        damaged = bytearray(data)
        damaged[rng.randrange(len(data))] ^= 0xFF
        try:
            blocks = read(bytes(damaged), suffix)
        except UnreadableError:
            continue
        assert [block.text for block in blocks] == [block.text for block in EXPECTED]
