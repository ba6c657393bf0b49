import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schemas.part import part_schema
from schemas.row import conform
from tests.building import build, write_files
from tests.synthetic import bitext_files, parallel
from transforms.filters.shift import mend_shifts


def slipped(rows, code, *, lost=None, extra=None):
    """One line is lost and another added, as happens when files are made equally long."""
    lines = rows[code].to_list()
    lines.pop(-1 if lost is None else lost)
    lines.insert(len(lines) if extra is None else extra, parallel(1, 99, (code,))[code][0])
    return rows.with_columns(pl.Series(code, lines))


def built_from(folder, rows, **options):
    return build(
        write_files(folder / "in", bitext_files(rows)), folder / "out", languages=",".join(rows.columns), **options
    )


def pairs(built, corpus="en-hi"):
    return {tuple(row[code] for code in corpus.split("-")) for row in built.kept(corpus)}


@pytest.mark.parametrize(
    ("slip", "stretch"),
    [({"lost": 0}, (2, 600, -1)), ({"extra": 200}, (201, 600, 1)), ({"lost": 300, "extra": 340}, (302, 341, -1))],
)
def test_a_shift_is_mended_and_located(tmp_path, slip, stretch):
    rows = parallel(600)
    built = built_from(tmp_path, slipped(rows, "hi", **slip))
    assert pairs(built) <= set(rows.rows())
    assert len(pairs(built)) >= 590
    [found] = built.manifest["shifts"]
    assert (found["document"], found["language"], found["offset"]) == ("corpus", "hi", stretch[2])
    assert np.allclose((found["first"], found["last"]), stretch[:2], atol=1)


def test_mended_rows_keep_their_ids_and_other_languages(tmp_path):
    rows = parallel(400, languages=("en", "hi", "bn"))
    sound, mended = built_from(tmp_path / "a", rows), built_from(tmp_path / "b", slipped(rows, "bn", lost=50))
    assert sound.manifest["shifts"] == []
    assert mended.kept("en-hi") == sound.kept("en-hi")
    ids = [{(row["id"], row["bn"]) for row in built.kept("hi-bn")} for built in (mended, sound)]
    assert ids[0] <= ids[1] and len(ids[0]) >= 390


def test_a_corpus_sorted_by_length_is_mended_by_its_words(tmp_path):
    rows = parallel(1500).sort(pl.col("en").str.len_chars())
    built = built_from(tmp_path, slipped(rows, "hi", lost=0))
    assert len(pairs(built) & set(rows.rows())) >= 1450


def mended(rows):
    part = conform(rows.with_row_index("position", 1).with_columns(document=pl.lit("a")), part_schema(("en", "hi")))
    changed, stretches = mend_shifts(part, [("en", "hi")])
    assert "en" not in changed.columns
    return part.with_columns(changed), stretches


@pytest.mark.parametrize(("count", "by_length", "at"), [(70, False, 0), (150, True, 50), (1000, True, 0)])
def test_thirty_lost_lines_are_found_where_lengths_say_little(count, by_length, at):
    rows = parallel(count).sort(pl.col("en").str.len_chars()) if by_length else parallel(count)
    hindi = pl.concat([rows["hi"][:at], rows["hi"][at + 30 :], parallel(30, 99)["hi"]])
    found, stretches = mended(rows.with_columns(hindi))
    assert (stretches[-1].offset, stretches[-1].last) == (-30, count)
    assert (found["hi"] == rows["hi"]).sum() >= count - 33


@pytest.mark.parametrize("count", [60, 300, 1500])
def test_unrelated_lines_are_not_moved_to_where_they_happen_to_fit(count):
    rows = parallel(count).with_columns(parallel(count, 7)["hi"])
    assert (mended(rows)[0]["hi"] != rows["hi"]).mean() < 0.01


def test_left_unmended_the_shifted_rows_are_rejected(tmp_path):
    rows = parallel(1200)
    built = built_from(tmp_path, slipped(rows, "hi", lost=600), skip="shifted")
    assert len(pairs(built) - set(rows.rows())) <= 12


@settings(max_examples=15, deadline=None)
@given(st.integers(16, 80), st.lists(st.tuples(st.integers(0, 15), st.integers(0, 80)), max_size=3), st.integers(0, 9))
def test_no_cell_is_lost_or_doubled(count, slips, blanks):
    rows = parallel(count)
    for lost, extra in slips:
        rows = slipped(rows, "hi", lost=lost, extra=extra)
    rows = rows.with_columns(hi=pl.when(pl.int_range(count) < blanks).then(pl.lit("")).otherwise("hi"))
    assert sorted(mended(rows)[0]["hi"]) == sorted(rows["hi"])
