import io

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from schemas import limits
from schemas.errors import UnreadableError
from tests.building import build, write_files
from transforms.read.tables import read_table

LONG = "x " * limits.LINE_BYTES


def unit(english, hindi="क"):
    return f'<tu><tuv xml:lang="en"><seg>{english}</seg></tuv>\n<tuv xml:lang="hi"><seg>{hindi}</seg></tuv></tu>\n'


LAYOUTS = {
    "tsv": ("en\thi\n", "{}\tक\n".format, ""),
    "jsonl": ("", '{{"en": "{}", "hi": "क"}}\n'.format, ""),
    "tmx": ("<tmx><body>\n", unit, "</body></tmx>\n"),
    "xlf": (
        '<xliff><file source-language="en" target-language="hi"><body>\n',
        "<group><trans-unit><source>{}</source><target>क</target></trans-unit></group>\n".format,
        "</body></file></xliff>",
    ),
    "po": ('msgid ""\nmsgstr "Language: hi\\n"\n\n', 'msgid "{}"\nmsgstr "क"\n\n'.format, ""),
}
BROKEN = [
    ("tsv", "a\tstray\tक\n", "has 3 cells, but the header has 2"),
    ("tsv", "\t\tक\n", "has 3 cells"),
    ("tsv", f"{LONG}\tक\n", "longer than the limit"),
    ("jsonl", '{"en": "cut\n', "is not a JSON object"),
    ("jsonl", "null\n", "is not a JSON object"),
    ("jsonl", '{"en": "a"}{"en": "b"}\n', "is not a JSON object"),
    ("jsonl", '{"en": ["a"]}\n', "holds a list"),
    ("jsonl", '{"en": "a", "English": "b"}\n', "more than one column"),
    ("jsonl", f'{{"en": "{LONG}"}}\n', "longer than the limit"),
    ("tmx", unit("R & D"), "not well-formed XML"),
    ("tmx", unit("a <b>c"), "mismatched tag"),
    ("tmx", unit("a").replace("<tu>", "<tu id=1>"), "not well-formed XML"),
    ("tmx", unit(LONG), "longer than the limit"),
    ("tmx", unit("a").replace('"hi"', '"en-GB"'), "more than one column"),
    ("xlf", LAYOUTS["xlf"][1]("a < b"), "not well-formed XML"),
    ("po", 'msgid "a"\nmsgstr\n\n', "is not valid PO"),
]


@pytest.mark.parametrize("before", [1, 3])
@pytest.mark.parametrize(("suffix", "record", "fault"), BROKEN, ids=range(len(BROKEN)))
def test_a_broken_record_costs_only_itself(save, suffix, record, fault, before):
    opening, good, closing = LAYOUTS[suffix]
    records = [good(word) for word in ("one", "two", "three")]
    records.insert(before, record)
    file = save(f"pairs.{suffix}", opening + "".join(records) + closing)
    rows = pl.concat(read_table(file, ("en", "hi"), {}, keep_faults=True))
    assert rows.filter(pl.col("fault").is_null())["en"].to_list() == ["one", "two", "three"]
    assert rows["position"].to_list() == [1, 2, 3, 4]
    assert fault in rows["fault"][before]
    with pytest.raises(UnreadableError, match=fault):
        list(read_table(file, ("en", "hi"), {}))


def test_the_line_of_a_later_fault_is_still_right(save):
    units = [unit("a"), unit("R & D"), unit("b"), unit("c"), unit("Q & A")]
    file = save("a.tmx", f"<tmx><body>\n{''.join(units)}</body></tmx>")
    faults = pl.concat(read_table(file, ("en", "hi"), {}, keep_faults=True))["fault"].drop_nulls()
    assert [fault.rpartition(" ")[2] for fault in faults] == ["4", "10"]


def test_a_memory_that_ends_after_a_fault_is_cut_short(save):
    with pytest.raises(UnreadableError, match="cut short"):
        list(read_table(save("a.tmx", "<tmx><body>" + unit("a") * 2 + unit("R & D")), ("en",), {}, keep_faults=True))


def test_a_stray_byte_in_parquet_costs_only_its_row(read):
    binary = pa.array([b"a\xff", b"b", None])
    pq.write_table(pa.table({"en": binary.view(pa.string()), "hi": binary}), content := io.BytesIO())
    assert read("pairs.parquet", content.getvalue()).rows() == [("a\ufffd", "a\ufffd", 1), ("b", "b", 2)]


def test_a_build_rejects_the_record_and_keeps_the_rest(tmp_path):
    pairs = [
        "Salt dissolves quickly in hot water.\tगरम पानी में नमक जल्दी घुलता है।",
        "The roots absorb\twater.\tजड़ें पानी सोखती हैं।",
        "Light travels in a straight line.\tप्रकाश सीधी रेखा में चलता है।",
    ]
    files = {
        "pairs.tsv": "\n".join(["en\thi", *pairs]),
        "a.en": f"The moon is far away.\n{LONG}\n",
        "a.hi": "चाँद बहुत दूर है।\nक\n",
    }
    built = build(write_files(tmp_path / "in", files), tmp_path / "out")
    assert [(row["document"], row["position"]) for row in built.kept("en-hi")] == [("a", 1), ("pairs", 1), ("pairs", 3)]
    long, stray = sorted(built.rejected("en-hi"), key=lambda row: row["document"])
    assert (long["reason"], stray["reason"], stray["position"]) == ("malformed", "malformed", 2)
    assert "line 3 has 3 cells" in stray["detail"]
    assert "जड़ें पानी सोखती हैं।" in stray["detail"]
