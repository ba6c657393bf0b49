import polars as pl
import pytest

from tests.building import build, write_files
from tests.reviewing import review
from tests.synthetic import bitext_files, parallel

SPOILT = range(10, 1000, 25)


def with_pieces(rows, code):
    """In turn a sentence after, a sentence before, and a note."""
    texts, pieces = rows[code].to_list(), parallel(len(SPOILT), 7, (code,))[code]
    for number, (row, piece) in enumerate(zip(SPOILT, pieces, strict=True)):
        text = texts[row]
        texts[row] = (f"{text} {piece}", f"{piece} {text}", f"{text[:-1]} ({piece[:-1]}){text[-1]}")[number % 3]
    return rows.with_columns(pl.Series(code, texts))


def built_from(folder, rows, *assignments, **options):
    source = write_files(folder / "in", bitext_files(rows))
    return build(
        source, folder / "out", "split.dev=0", "split.test=0", *assignments, languages=",".join(rows.columns), **options
    )


@pytest.mark.parametrize("code", ["en", "hi"])
def test_a_piece_too_many_is_trimmed_off(tmp_path, code):
    rows = parallel(1000)
    spoilt = with_pieces(rows, code)
    built = built_from(tmp_path, spoilt)
    trimmed = [row for row in built.kept("en-hi") if row[f"{code}_before_edit"]]
    assert len(trimmed) >= 0.6 * len(SPOILT)
    assert built.manifest["adequacy"]["en-hi"]["trimmed"] == len(trimmed)
    for row in trimmed:
        assert (row["en"], row["hi"]) == rows.row(row["position"] - 1)
        assert row[f"{code}_before_edit"] == spoilt[code][row["position"] - 1]


@pytest.mark.parametrize("code", ["en", "hi"])
def test_a_trimmed_row_that_a_reviewer_accepts_stays_as_they_saw_it(tmp_path, code):
    rows = with_pieces(parallel(1000), code)
    seen = next(row for row in built_from(tmp_path, rows).kept("en-hi") if row[f"{code}_before_edit"])
    review(tmp_path, seen["en"], "hi")
    again = built_from(tmp_path, rows, edits=tmp_path / "out" / "edits.sqlite")
    [row] = [row for row in again.kept("en-hi") if row["id"] == seen["id"]]
    assert (row["en"], row["hi"], row["hi_origin"]) == (seen["en"], seen["hi"], "post-edited")


def test_a_translation_that_breaks_off_is_not_rescued_by_a_trim(tmp_path):
    rows = parallel(1000)
    cut = pl.when(pl.int_range(1000).is_in(list(SPOILT))).then(pl.col("hi").str.strip_chars_end("।")).otherwise("hi")
    built = built_from(tmp_path, with_pieces(rows, "en").with_columns(cut))
    assert not any(row["en_before_edit"] for row in built.kept("en-hi"))
    assert len({row["position"] - 1 for row in built.rejected("en-hi")} & set(SPOILT)) >= 0.6 * len(SPOILT)


def test_trimming_can_be_turned_off(tmp_path):
    built = built_from(tmp_path, with_pieces(parallel(1000), "hi"), "adequacy.trim=false")
    assert not any(row["hi_before_edit"] for row in built.kept("en-hi"))
    assert len({row["position"] - 1 for row in built.rejected("en-hi")} & set(SPOILT)) >= 0.6 * len(SPOILT)


def test_a_cell_stays_whole_for_a_language_that_has_the_piece(tmp_path):
    rows = parallel(1000, languages=("en", "hi", "bn"))
    more = parallel(1000, 7, ("en", "hi", "bn"))
    longer = pl.int_range(1000).is_in(list(SPOILT))
    rows = rows.with_columns(
        pl.when(longer).then(pl.col(code) + " " + more[code]).otherwise(code) for code in ("en", "bn")
    )
    three, two = built_from(tmp_path / "three", rows), built_from(tmp_path / "two", rows.drop("bn"))
    assert three.kept("en-hi") == two.kept("en-hi")
    assert sum(bool(row["en_before_edit"]) for row in two.kept("en-hi")) >= 0.6 * len(SPOILT)
    assert {(row["en"], row["bn"]) for row in three.kept("en-bn")} <= set(rows.select("en", "bn").rows())
    assert {corpus["read"] for corpus in three.manifest["corpora"].values()} == {1000}
