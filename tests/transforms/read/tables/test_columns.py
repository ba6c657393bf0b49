import pytest

from schemas.errors import UnreadableError


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("en,hi,x", {}),
        ("english_sentence,hindi_sentence,x", {}),
        ("Source (English),Target text: हिन्दी,x", {}),
        ("en,hi,hindi translation", {}),
        ("SRC,tgt,idx", {"src": "en", "TGT": "hi"}),
        ("source,hi,en", {"Source": "en"}),
        ("en,hi,mr", {}),
    ],
)
def test_columns_are_found_by_name(read, header, columns):
    assert read("pairs.csv", f"{header}\na,क,b\n", columns=columns).to_dicts() == [
        {"en": "a", "hi": "क", "position": 1}
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("src;tgt\na;क\n", "no column for en, hi, bn among 'src', 'tgt'.*source.columns"),
        ("mr,ta\nक,க\n", "among 'mr', 'ta'"),
        ("Hello,नमस्ते\nHi,नमस्ते\nBye,विदा\n", "among 'Hello'"),
        ("en,English,hi\na,b,क\n", r"more than one column holds en \('en', 'English'\)"),
    ],
)
def test_unclear_columns_are_named(read, content, message):
    with pytest.raises(UnreadableError, match=message):
        read("pairs.csv", content)


def test_a_foreign_table_gives_only_unmistakable_provenance(read):
    content = "id,source,score,start,position,document,en,hi,Domain,url\nq1,A sentence.,high,May,left,d,a,क,physics,\n"
    assert read("pairs.csv", content).to_dicts() == [
        {"en": "a", "hi": "क", "url": None, "domain": "physics", "position": 1}
    ]


def test_only_known_origins_are_taken(read):
    assert read("pairs.csv", "hi,hi_origin\nक,Machine\nख,Wikipedia\n")["hi_origin"].to_list() == ["machine", None]


def test_an_earlier_build_survives_a_spreadsheet(read):
    rows = read("train.csv", "en;en_origin;id;document;position;start\n'- a;original;007;lec1;12.0;1,5\nb;;;;;\n")
    assert rows.rows() == [("- a", "original", "007", "lec1", 12, 1.5), ("b", None, None, None, 2, None)]
