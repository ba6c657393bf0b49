import io
import zipfile

import openpyxl
import pytest

from schemas.errors import UnreadableError
from tests.synthetic import parallel
from transforms.read.tables import read_table


def workbook(*sheets, stray_cell=None):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    if stray_cell:
        sheet[stray_cell] = "note"
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def test_every_sheet_with_a_header_is_read(read):
    content = workbook(
        [["Notes"], ["Checked twice"]],
        [["Chapter 1"], [], [None, "English", None, "Hindi"], [None, "NA", None, "null"], [], [None, 42, None, 1.5]],
        [["bn", "EN"], ["তাপ", "Two\nlines"]],
    )
    assert read("pairs.xlsx", content).rows() == [
        ("NA", "null", None, 1),
        ("42", "1.5", None, 2),
        ("Two\nlines", None, "তাপ", 3),
    ]


def test_a_sheet_that_goes_on_without_a_header_is_read_too(save):
    pairs = parallel(8).rows()
    notes = [["Checked by", "The second reader"], ["Last change", "In the spring"]]
    file = save("pairs.xlsx", workbook([["en", "hi"], *pairs[:2]], pairs[2:6], notes, [["en", "hi"], *pairs[6:]]))
    [rows] = read_table(file, ("en", "hi"), {}, guess_columns=True)
    assert rows.select("en", "hi").rows() == pairs


def bomb():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * (65 << 20))
    return content.getvalue()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: workbook([["src", "tgt"], ["a", "क"]]), "among 'src', 'tgt'"),
        (lambda: workbook([]), "has no rows"),
        (lambda: b"en,hi\n", "not an Excel workbook"),
        (lambda: workbook([["en"], ["a"]], stray_cell="XFD1048576"), "spans 1048576 rows and 16384 columns"),
        (bomb, "unpacks to more than the limit"),
    ],
)
def test_refusals(read, make, message):
    with pytest.raises(UnreadableError, match=message):
        read("pairs.xlsx", make())
