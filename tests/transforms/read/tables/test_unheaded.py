import io

import polars as pl
import pytest

from schemas.errors import UnreadableError
from transforms.read.tables import read_table

PAIRS = [
    ("Hi", "नमस्ते"),
    ("Salt dissolves quickly when the water is hot.", "पानी गरम होने पर नमक जल्दी घुल जाता है।"),
    ("The roots of a plant absorb water from the soil.", "पौधे की जड़ें मिट्टी से पानी सोखती हैं।"),
    ("Light travels in a straight line.", "प्रकाश सीधी रेखा में चलता है।"),
    ("We will solve this in the next class.", "हम इसे अगली कक्षा में हल करेंगे।"),
]
MARATHI = "पाणी गरम आहे आणि मीठ लवकर विरघळत नाही म्हणून आपण थांबलो आहे {n}"


def lines(pattern):
    return "".join(pattern.format(en=en, hi=hi, n=n) + "\n" for n, (en, hi) in enumerate(PAIRS))


def rows(file, languages=("en", "hi"), columns=None):
    return pl.concat(read_table(file, languages, columns or {}, guess_columns=True)).select(languages).rows()


def workbook():
    pl.DataFrame(PAIRS, ["Source", "Target"], orient="row").write_excel(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", lines("{en}\t{hi}")),
        ("WikiMatrix.en-hi.tsv", lines("1.0{n}\t{hi}\t{en}")),
        ("hin.txt", lines("{en}\t{hi}\tCC-BY 2.0 (France) Attribution: example.org #{n}")),
        ("crawl.txt", lines("https://example.org/{n}\thttps://example.org/hi/{n}\t{en}\t{hi}")),
        ("tatoeba.txt", lines("eng\thin\t{en}\t{hi}")),
        ("ids.csv", lines('lesson{n};physics;"{en}";{hi}')),
        ("titled.tsv", "Physics\n\n# Exported today\n" + lines("{en}\t{hi}")),
        ("quoted.tsv", lines('"{en}"\t"{hi}"')),
        ("aligner.txt", lines("{en} ||| {hi}")),
        ("samanantar.csv", "idx,src,tgt\n" + lines("{n},{en},{hi}")),
        ("both.tsv", lines("{en}\t" + MARATHI + "\t{hi}")),
        ("a.xlsx", workbook()),
    ],
    ids=lambda value: value[:20] if "." in str(value)[:20] else "",
)
def test_the_text_shows_which_column_is_which(save, name, content):
    assert rows(save(name, content)) == PAIRS


def test_a_look_alike_is_not_taken_for_the_language(save):
    content = lines("{en}\t{en} " + MARATHI).replace("\tHi ", "\t")
    with pytest.raises(UnreadableError, match="no column for en, hi"):
        rows(save("a.tsv", content))
    assert len(rows(save("a.tsv", content), ("en", "mr"))) == 5


def test_two_columns_in_one_language_need_their_numbers(save):
    file = save("a.tsv", lines("{en}\t{hi}\t{hi} ठीक"))
    with pytest.raises(UnreadableError, match=r"more than one column holds hi \('2', '3'\)"):
        rows(file)
    assert rows(file, columns={"1": "en", "2": "hi"}) == PAIRS


def test_provenance_is_trimmed(read):
    assert read("a.csv", "en, domain\na, science\nb,science \nc, \n")["domain"].to_list() == [
        "science",
        "science",
        None,
    ]
