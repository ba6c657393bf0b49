import polars as pl
import pytest

from pipelines.report import render_report, summarise
from pipelines.web.places import link
from schemas.documents import Problem
from tests.building import EXAMPLES, build, write_files
from tests.reviewing import MARKUP, ROWS, build_rows, write_rows
from transforms.storage.dataset import Dataset


@pytest.fixture(scope="module")
def lectures(tmp_path_factory):
    settings = "source.licence=CC BY 4.0", "adequacy.threshold=0.3"
    return build(EXAMPLES, tmp_path_factory.mktemp("report"), *settings, languages="en,hi,bn")


def table(page, selector):
    return [line.split("\t") for line in page.locator(f"{selector} tr").all_inner_texts()]


def test_the_page_agrees_with_the_rows_and_needs_no_script_or_network(lectures, browser):
    with browser.new_context(java_script_enabled=False, offline=True) as context:
        page, requests = context.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((lectures.folder / "report.html").as_uri())
        assert len(requests) == 1
        assert page.is_hidden("#en-bn")
        page.click("label[for=tab-en-bn]")
        counts, kept = lectures.manifest["corpora"]["en-bn"], lectures.kept("en-bn")
        read, *stages, last = (line.split() for line in page.locator("#en-bn .funnel tr").all_inner_texts())
        assert (read, last) == (["read", str(counts["read"])], ["kept", str(len(kept))])
        assert {stage[0]: int(stage[-2][1:]) for stage in stages} == counts["rejected"]
        for row in lectures.rejected("en-bn"):
            assert row["id"] in page.text_content(f"#en-bn-{row['reason']}")
        total = table(page, "#en-bn .tally")[-1]
        assert total[2:4] == [str(len({row["document"] for row in kept})), str(len(kept))]
        assert float(total[4]) == pytest.approx(sum(len(row["en"].split()) for row in kept) / len(kept), abs=0.5)
        assert page.locator("#en-bn svg").count() == 2
        assert "threshold 0.30" in page.text_content("#en-bn svg")
        assert table(page, "#licences")[1][0] == "CC BY 4.0"
        assert page.locator("#en-bn p[lang=bn]").first.text_content() in {
            row["bn"] for row in [*kept, *lectures.rejected("en-bn")]
        }


def test_a_phone_needs_no_sideways_scrolling(lectures, page):
    page.set_viewport_size({"width": 380, "height": 700})
    page.goto((lectures.folder / "report.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == 380


def test_users_text_stays_text(tmp_path, page):
    odd = "<img src=x onerror=alert()>{{ 7 * 7 }}"
    write_rows(tmp_path / "in", [ROWS[5], ROWS[5]], odd)
    write_files(tmp_path / "in", {f"{odd}.pdf": "not a PDF"})
    build_rows(tmp_path, "source.url=javascript:alert()", *(f"source.{key}={odd}" for key in ("domain", "licence")))
    page.goto((tmp_path / "out" / "report.html").as_uri())
    assert page.locator("img, script, a:not([href^='#'])").count() == 0
    assert MARKUP in page.inner_text("#en-hi-duplicate")
    assert table(page, "#licences")[1][0] == table(page, "#en-hi .tally")[1][0] == odd
    assert f"{odd}.pdf" in page.inner_text("#documents")


@pytest.mark.parametrize(
    ("languages", "text", "shown"),
    [
        ("en", "One whole sentence is here.", "One whole sentence is here."),
        ("en,hi", "One whole sentence is here.", "No document has English and Hindi."),
        ("en", "a" * 99, "length.max_letters (now 50)"),
    ],
)
def test_monolingual_and_empty_corpora(tmp_path, languages, text, shown):
    build(write_files(tmp_path / "in", {"talk.en.txt": text}), tmp_path / "out", languages=languages)
    assert shown in (tmp_path / "out" / "report.html").read_text()


def test_thousands_of_failures_make_a_short_page(lectures):
    manifest = Dataset(str(lectures.folder)).manifest
    manifest.documents.failed = [Problem(path=f"{number}.pdf", reason="no text layer") for number in range(5000)]
    html = render_report(manifest, [])
    assert 'no text layer<td class="n">5,000' in html
    assert "And 4,900 more" in html
    assert len(html) < 60_000


def test_the_page_does_not_depend_on_how_rows_fall_into_shards(lectures):
    dataset = Dataset(str(lectures.folder))
    words = {f"{code}.words": pl.col(code).str.count_matches(r"\S+").cast(pl.Int32) for code in dataset.languages}
    kept = [dataset.rows(name).with_columns(corpus=pl.lit(name)) for name in dataset.corpora]
    lines = pl.concat([*kept, dataset.rejected()], how="diagonal").with_columns(lecture=True, **words).collect()

    def summary(lines):
        kept = {name: lines.filter(pl.col("reason").is_null(), corpus=name) for name in dataset.manifest.corpora}
        return summarise(kept, lines.drop_nulls("reason"), dataset.languages, dataset.corpora)

    pieces = [summary(lines.gather_every(3, offset)) for offset in range(3)]
    assert render_report(dataset.manifest, pieces) == render_report(dataset.manifest, [summary(lines)])


@pytest.mark.parametrize(
    ("url", "start", "expected"),
    [
        ("https://www.youtube.com/watch?v=a&t=1s", 75.2, "https://www.youtube.com/watch?v=a&t=75s"),
        ("https://example.org/talk.mp4", 75.2, "https://example.org/talk.mp4#t=75"),
        ("https://example.org/talk", 75.2, "https://example.org/talk"),
        (" JavaScript:alert()", None, None),
        ("http://[", None, None),
        (None, 3.0, None),
    ],
)
def test_links(url, start, expected):
    assert link({"url": url, "start": start}) == expected
