import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.errors import UserError
from tests.building import build, write_files
from tests.synthetic import bitext_files, lecture_files, parallel
from transforms.select.ranking import LEVELS, find_cut, left_out


def other_subject(count, seed):
    return parallel(count, seed).with_columns(
        pl.col("en").str.replace_all(r"\b(\w{6})\b", "z$1"), pl.col("hi").str.replace_all(r"\b(\w{4,})", "ह$1")
    )


@pytest.fixture
def pool(tmp_path):
    rows = pl.concat([parallel(700), other_subject(300, 1)]).sample(fraction=1, shuffle=True, seed=0)
    return write_files(tmp_path / "in", bitext_files(rows))


def training(built):
    return [row for row in built.kept("en-hi") if row["split"] == "train"]


@pytest.mark.parametrize(
    "files",
    [
        {"notes.txt": "\n".join(other_subject(100, 2)["en"])},
        {"talk.srt": f"1\n00:00:01,000 --> 00:09:00,000\n{' '.join(other_subject(100, 2)['hi'])}\n", "a.png": b"\0"},
        bitext_files(other_subject(100, 2)),
        {"pairs.tsv": other_subject(100, 2).write_csv(separator="\t")},
    ],
)
def test_the_rows_most_like_the_text_are_kept_and_the_rest_accounted_for(tmp_path, pool, files):
    built = build(pool, tmp_path / "out", "select.rows=200", like=write_files(tmp_path / "like", files))
    assert len(training(built)) == 200
    assert all(" z" in row["en"] for row in training(built))
    corpus = built.manifest["corpora"]["en-hi"]
    assert corpus["read"] == 1000 and corpus["rejected"]["not-selected"] > 700 and corpus["splits"]["test"] > 10


def test_with_no_number_the_rows_that_are_more_like_it_than_the_corpus_stay(tmp_path, pool):
    like = write_files(tmp_path / "like", bitext_files(other_subject(300, 2)))
    assert 270 <= len(training(build(pool, tmp_path / "out", like=like))) <= 300


def test_without_a_text_the_best_stay_and_lectures_do_not_compete(tmp_path, pool):
    write_files(pool, lecture_files(parallel(40, 9), "talk"))
    built = build(pool, tmp_path / "out", "select.rows=100")
    chosen = [row["score"] for row in training(built) if row["document"] == "corpus"]
    others = [row for row in built.rejected("en-hi") if row["reason"] == "not-selected"]
    assert len(chosen) == 100 and min(chosen) >= max(row["score"] for row in others) - 1e-5
    assert {row["document"] for row in others} == {"corpus"}
    assert len(training(built)) > 130


def test_a_text_in_no_language_of_the_run_is_refused(tmp_path, pool):
    like = write_files(tmp_path / "like", {"notes.txt": "\n".join(parallel(20, languages=("bn",))["bn"])})
    with pytest.raises(UserError, match="--like has no text in en or hi"):
        build(pool, tmp_path / "out", like=like)


@given(st.lists(st.sampled_from([0, 1, 2, 7, LEVELS - 1]), max_size=30), st.integers(1, 35))
def test_exactly_the_highest_rows_are_kept(levels, wanted):
    levels = np.array(levels, np.uint16)
    out = left_out(levels, *find_cut([np.bincount(levels, minlength=LEVELS)], wanted))
    assert sorted(levels[~out & (levels > 0)], reverse=True) == sorted(levels[levels > 0], reverse=True)[:wanted]
