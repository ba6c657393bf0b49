import gzip
import io
import json
import pickle

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from schemas import limits
from schemas.errors import UnreadableError, UserError
from transforms.read import blocks
from transforms.read.lines import line_ranges, read_aligned
from transforms.read.ranges import WHOLE_FILE
from transforms.read.tables import read_table, table_ranges

LANGUAGES = ("en", "hi")
GOOD = "Heat flows.\tऊष्मा बहती है।"
few = settings(max_examples=25, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 128)
    monkeypatch.setattr(limits, "LINE_BYTES", 128)


def joined(batches):
    rows = pl.concat(list(batches), how="diagonal")
    return [{name: value for name, value in row.items() if value is not None} for row in rows.to_dicts()]


def table_both_ways(file, range_rows):
    def read(part):
        return read_table(file, LANGUAGES, {}, part, keep_faults=True, guess_columns=True)

    parts = pickle.loads(pickle.dumps(table_ranges(file, LANGUAGES, {}, range_rows)))
    assert len(parts) > 1
    return joined(read(WHOLE_FILE)), joined(batch for part in parts for batch in read(part))


@few
@given(
    st.lists(
        st.sampled_from([GOOD, "", " \t", "en\thi", "a\tb\tक", '"Two\nlines"\tक', '"Open\tक', "alone", "x" * 300]),
        max_size=25,
    ),
    st.sampled_from(["en\thi\n", "\ufeffTitle\n\nen\thi\r\n", '"en"\t"hi"\n']),
    st.sampled_from(["", "\n", "\n\n"]),
    st.integers(1, 6),
)
def test_a_tsv_gives_the_rows_of_one_pass(save, lines, header, ending, range_rows):
    file = save("pairs.tsv", header + "\n".join([*[GOOD] * 30, *lines, GOOD]) + ending)
    whole, ranged = table_both_ways(file, range_rows)
    assert whole == ranged
    assert [row["position"] for row in whole] == list(range(1, len(whole) + 1))


def test_a_table_with_no_header_is_cut_too(save):
    lines = (f"{word} flows here.\tऊष्मा यहाँ बहती है {n}।\n" for n, word in enumerate(["Heat", "Air", "Water"] * 9))
    whole, ranged = table_both_ways(save("pairs.txt", "".join(lines)), 4)
    assert whole == ranged
    assert len(whole) == 27


@few
@given(st.lists(st.sampled_from(['{"en": "a"}', '{"Hindi": "क"}', "", "{}", '{"en": "cut', "x" * 300]), max_size=25))
def test_json_lines_give_the_rows_of_one_pass(save, lines):
    first = json.dumps({"en": "Heat flows."})
    whole, ranged = table_both_ways(save("pairs.jsonl", "\n".join([*[first] * 30, *lines, '{"hi": "अंत"}'])), 5)
    assert whole == ranged
    assert whole[-1] == {"hi": "अंत", "position": len(whole)}


def test_parquet_is_cut_between_row_groups(save):
    english = [None if n % 7 == 0 else f"Row {n}" for n in range(50)]
    hindi = [None if n % 14 == 0 else f"पंक्ति {n}" for n in range(50)]
    pl.DataFrame({"en": english, "hi": hindi}).write_parquet(content := io.BytesIO(), row_group_size=5)
    whole, ranged = table_both_ways(save("pairs.parquet", content.getvalue()), 8)
    assert whole == ranged
    assert whole[-1] == {"hi": "पंक्ति 49", "position": 46}


@few
@given(
    st.lists(st.tuples(*[st.sampled_from(["", " ", "Heat flows.", "ऊष्मा बहती है।", "x" * 300])] * 2), max_size=30),
    st.sampled_from(["", "\n", "\n" * 9]),
    st.integers(1, 6),
)
def test_line_files_give_the_rows_of_one_pass(save, pairs, ending, range_rows):
    english, hindi = zip(*[("Heat flows.", "ऊष्मा बहती है।")] * 7, *pairs, strict=True)
    files = {
        "en": save("a.en", "\ufeff" + "\r\n".join(english) + "\n"),
        "hi": save("a.hi", "\n".join(hindi) + "\n" + ending),
    }
    parts = line_ranges(files, range_rows)
    assert len(parts) > 1
    ranged = joined(batch for part in parts for batch in read_aligned(files, part, keep_faults=True))
    assert ranged == joined(read_aligned(files, keep_faults=True))


@pytest.mark.parametrize("hindi", [8, 9, 11, 40])
def test_unequal_lengths_are_found_by_the_first_pass(save, hindi):
    with pytest.raises(UserError, match=f"a.en has 10 lines, a.hi has {hindi} lines"):
        line_ranges({"en": save("a.en", "a\n" * 10), "hi": save("a.hi", "क\n" * hindi)}, 2)


def test_a_file_that_is_wrong_throughout_is_refused_by_the_first_pass(save):
    with pytest.raises(UnreadableError, match="line 2 has 3 cells"):
        table_ranges(save("pairs.csv", "en,hi\n" + "Yes, it is,हाँ\n" * 60), LANGUAGES, {}, 5)


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.tsv.gz", gzip.compress(GOOD.encode())), ("a.tsv", GOOD.encode("utf-16")), ("a.tsv", "a\rb\r"), ("a.tmx", "")],
)
def test_what_can_only_be_read_from_its_start_stays_whole(save, name, content):
    assert table_ranges(save(name, content), LANGUAGES, {}, 1) == [WHOLE_FILE]
