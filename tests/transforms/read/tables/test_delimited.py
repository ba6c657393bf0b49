import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.errors import UnreadableError
from transforms.read import blocks

CLEAN = [("Heat flows, slowly.", "ऊष्मा बहती है।", 1), ("NA", "null", 2), ("007", "1.50", 3)]
BODY = '"Heat flows, slowly.",ऊष्मा बहती है।\nNA,null\n007,1.50\n'


def separated(separator):
    return "".join(f"{en}{separator}{hi}\n" for en, hi, _ in [("en", "hi", 0), *CLEAN])


@pytest.mark.parametrize(
    "content",
    [
        "en,hi\n" + BODY,
        "English , HINDI\n" + BODY.rstrip(),
        "\ufeff" + ('"en-US","hin_Deva"\n' + BODY).replace("\n", "\r\n"),
        ("en,hi\n" + BODY).replace("\n", "\r"),
        separated(";"),
        separated("|"),
        separated("\t").encode("utf-16"),
        "sep=;\n" + separated(";"),
        "sep=~\n" + separated("~"),
        "Hindi\nExported,today\n\nen,hi\n" + BODY,
        "Physics; chapter 1,\n,\nen,hi\n,\n" + BODY.replace("\n", "\n\n , \n"),
        ",en,hi,\n" + "".join(f",{line},\n" for line in BODY.splitlines()),
        "en,hi\n" + BODY.replace("\n", ",\n"),
        "en,hi\n" + BODY.replace("NA,", "en,hi\nNA,"),
    ],
)
def test_a_messy_file_gives_the_clean_rows(read, content):
    assert read("pairs.csv", content).rows() == CLEAN


def test_windows_1252(read):
    text = "The café’s “special” costs £5 – a naïve price."
    assert read("pairs.csv", f"id;en\n1;{text}\n".encode("cp1252")).rows() == [(text, 1)]


@pytest.mark.parametrize(
    "rows",
    [
        [('"Work" is exact.', '"कार्य" सटीक है।'), ('"Never closed.', "कभी नहीं"), ('The "end"', "अंत")],
        [('"A whole quotation."', '"पूरा उद्धरण।"'), ("Plain", "सादा")],
        [('"Opened here', "खुला"), ("Between", "बीच"), ('closed here"', "बंद")],
        [('"Opened on one side', 'दूसरी ओर बंद"')],
        [('"Yes, quoted"', "हाँ"), ("No, not", "नहीं")],
        [("A stray \r return", "एक")],
    ],
)
def test_quotes_in_a_plain_tsv_are_text(read, rows):
    assert read("pairs.tsv", "en\thi\n" + "".join(f"{en}\t{hi}\n" for en, hi in rows)).drop("position").rows() == rows


@pytest.mark.parametrize(
    ("name", "content", "english"),
    [
        ("a.tsv", 'en\thi\n"The ""end"""\tक\n', 'The "end"'),
        ("a.tsv", 'en\thi\n"Two\nlines"\tक\n', "Two\nlines"),
        ("a.tsv", 'en\thi\n"Yes, Excel"\tक\n', "Yes, Excel"),
        ("a.tsv", '"en"\t"hi"\n"All"\t"क"\n', "All"),
        ("a.csv", 'en,hi\r"Two\nlines",क\r', "Two\nlines"),
        ("a.csv", 'hi, en\nक, "Typed, spaced" \n', "Typed, spaced"),
        ("a.csv", 'en,hi\n"Spark\'s \\"way\\" is, well, \\"odd\\"",क\n', 'Spark\'s "way" is, well, "odd"'),
        ("a.csv", 'en,hi\n"Work" is exact,क\n', '"Work" is exact'),
        ("a.csv", 'en,hi\n"Never closed,क\n', '"Never closed'),
        ("a.csv", 'en,hi\nA 5" disk,क\n', 'A 5" disk'),
    ],
)
def test_quoted_cells(read, name, content, english):
    assert read(name, content).select("en", "hi").rows() == [(english, "क")]


@given(
    st.lists(st.tuples(*[st.text('aक ,;\t"\n\\', max_size=8)] * 2).filter(lambda row: "".join(row).strip())),
    st.sampled_from(",;\t"),
    st.integers(16, 60),
)
def test_whatever_a_csv_writer_writes_reads_back(read, rows, separator, block_bytes):
    rows = [('"ऊष्मा बहती है"', "क"), *rows]
    content = io.StringIO()
    csv.writer(content, delimiter=separator).writerows([("en", "hi"), *rows])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_BYTES", block_bytes)
        assert read("pairs.csv", content.getvalue()).drop("position").rows() == rows


def test_an_open_quote_in_a_large_file_swallows_nothing(read):
    rows = read("pairs.csv", 'en,hi\n"Open,खुला\n' + "The heat flows.,ऊष्मा बहती है।\n" * 70_000)
    assert rows.row(0) == ('"Open', "खुला", 1)
    assert rows["position"].to_list() == list(range(1, 70_002))


def test_missing_last_cells_are_null(read):
    rows = read("pairs.tsv", "en\thi\tbn\na\tक\nb\tख\tখ\nc\n")
    assert rows.rows() == [("a", "क", None, 1), ("b", "ख", "খ", 2), ("c", None, None, 3)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('Title\nen,hi\n"Two\nlines",क\n\nYes, it is,हाँ\n', "line 6 has 3 cells, but the header has 2"),
        ("en,hi,note\na,क,\nYes, it is,हाँ,\n", "line 3 has 4 cells"),
        ("en,hi,bn\na,क,ক\nb,टूटी\nपंक्ति,খ\n", "line 3 has 2 cells"),
        ("en,hi\n" + "a,क\n" * 300_000 + "b,c,ख\n", "line 300002 has 3 cells"),
        ("\n\n", "has no rows"),
        ("", "has no rows"),
    ],
    ids=["surplus", "shifted", "broken", "late", "blank", "empty"],
)
def test_an_ambiguous_record_is_named(read, content, message):
    with pytest.raises(UnreadableError, match=message):
        read("pairs.csv", content)
