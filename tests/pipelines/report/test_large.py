"""The report stays small and searchable however many lectures there are."""

import polars as pl

from pipelines.report import breakdown
from pipelines.report.page import render_report
from pipelines.report.totals import Totals
from tests.pipelines.report.pages import lines, made_up, visit


def test_any_of_twenty_thousand_lectures_is_found(tmp_path, page):
    manifest, shards = made_up(lectures=20_000, corpora=3, rows_each=8, shard_lectures=5000)
    (file := tmp_path / "report.html").write_text(render_report(manifest, shards), "utf-8")
    assert file.stat().st_size < 6_000_000
    visit(page, file, "#en-bn")
    within = "#en-bn-by-document"
    assert page.inner_text(f"{within} output") == "15 of 20,000"
    assert {line[1:3] for line in lines(page, within)} == {("8", "0")}
    page.click(f"{within} button")
    assert len(lines(page, within)) == 30

    page.fill(f"{within} input", "lecture-12345")
    rows = shards[2].rows.filter(document="course-308/lecture-12345")
    losses = rows.group_by(reason="en-bn.reason").len().drop_nulls().sort(-pl.col("len").cast(int), "reason").head(3)
    main = ", ".join(f"{reason} {count}" for reason, count in losses.rows())
    assert lines(page, within) == [("course-308/lecture-12345", "8", str(rows["en-bn.kept"].sum()), main)]
    page.click(f"{within} summary")
    assert "--side-by-side" in page.inner_text(f"{within} .line")

    page.fill(f"{within} input", "")
    page.select_option(f"{within} select", "name")
    assert lines(page, within)[0][0] == "course-0/lecture-0"
    page.fill(f"{within} input", "no such lecture")
    assert page.inner_text(f"{within} output") == "None matches"


def test_past_its_limit_the_page_keeps_the_worst_and_says_so(tmp_path, page, monkeypatch):
    monkeypatch.setattr(breakdown, "MOST_LINES", 20)
    (file := tmp_path / "report.html").write_text(render_report(*made_up(60, 2, 30)), "utf-8")
    visit(page, file)
    assert lines(page, "#en-hi-by-document")[0][:3] == ("course-1/lecture-59", "30", "0")
    assert "The page holds the worst 10 of 60." in page.inner_text("#en-hi-by-document")


def test_what_is_held_does_not_grow_with_the_shards():
    manifest, shards = made_up(10, 1, 30)
    few, many = (Totals(manifest.corpora, shards * copies).corpora["en-hi"].counts() for copies in (1, 50))
    assert len(many) == len(few)
    assert many["rows"].sum() == 50 * 300


def test_sources_that_alternate_row_by_row_make_a_short_summary():
    manifest, (shard,) = made_up(2, 1, 5000)
    source = pl.format("site-{}", pl.col("position") % 2)
    shard.rows = shard.rows.with_columns(document=pl.lit("web"), source=source, lecture=False)
    assert len(shard.summary()) < 5000
    totals = Totals(manifest.corpora, [shard])
    kept = totals.corpora["en-hi"].counts().filter(fate="kept").join(totals.provenances, on="provenance")
    assert sorted(kept["source", "rows"].rows()) == sorted(
        shard.rows.filter("en-hi.kept")["source"].value_counts().rows()
    )
