"""The report of real builds, read in a browser."""

from collections import Counter

import pytest
from playwright.sync_api import expect

from pipelines.commands import explain
from pipelines.report.masking import MASK, mask, shorten
from pipelines.report.page import render_report
from pipelines.steps import export
from pipelines.web.places import link
from schemas.cleaning import ShiftedStretch, SourceFit
from schemas.documents import Pairing, Problem
from schemas.errors import UserError
from tests.building import EXAMPLES, build, write_files
from tests.pipelines.report.pages import CUT_FIGURES, ShardInMemory, lines, table, unfold, visit
from tests.reviewing import MARKUP, ROWS, build_rows, write_rows
from transforms.storage.dataset import Dataset


@pytest.fixture(scope="module")
def lectures(tmp_path_factory):
    """With `shard`, which holds what was summarised."""
    settings, calls, real = ("source.licence=CC BY 4.0", "adequacy.threshold=0.3"), [], export.summarise
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(export, "summarise", lambda *given: calls.append(given) or real(*given))
        built = build(EXAMPLES, tmp_path_factory.mktemp("report"), *settings, languages="en,hi,bn")
    built.shard, built.report = ShardInMemory(*calls[0]), built.folder / "report.html"
    return built


def test_the_page_agrees_with_the_rows_and_needs_no_script_or_network(lectures, browser):
    with browser.new_context(java_script_enabled=False, offline=True) as context:
        page, requests = context.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(lectures.report.as_uri())
        assert len(requests) == 1
        assert page.is_hidden("#en-bn")
        page.click(".tabs > a[href='#en-bn']")
        assert page.is_visible("#en-bn-by-document .line")
        counts, kept = lectures.manifest["corpora"]["en-bn"], lectures.kept("en-bn")
        read, *stages, last = table(page, "#en-bn .funnel")
        assert (read[-1], last[-1]) == (str(counts["read"]), str(len(kept)))
        assert {stage[0]: int(stage[-2][1:]) for stage in stages} == counts["rejected"]
        for reason in counts["rejected"]:
            ids = sorted(row["id"] for row in lectures.rejected("en-bn") if row["reason"] == reason)
            assert page.locator(f"#en-bn-{reason} code").all_text_contents() == ids[:5]
        total = table(page, "#en-bn .tally")[-1]
        assert total[2:4] == [str(len({row["document"] for row in kept})), str(len(kept))]
        words = sum(len(row["en"].split()) for row in kept) / len(kept)
        assert float(total[4].split()[1]) == pytest.approx(words, abs=0.5)
        assert page.locator("#en-bn svg").count() == 2
        assert table(page, "#licences")[1][0] == "CC BY 4.0"


def test_every_lecture_has_its_counts_and_examples_the_worst_first(lectures, page):
    visit(page, lectures.report, "#en-bn")
    kept = Counter(row["document"] for row in lectures.kept("en-bn"))
    lost = Counter(row["document"] for row in lectures.rejected("en-bn"))
    shown = lines(page, "#en-bn-by-document")
    assert {line[:3] for line in shown} == {(name, str(rows), str(kept[name])) for name, rows in (kept + lost).items()}
    worst = shown[0][0]
    assert lost[worst] == max(lost.values())
    page.fill("#en-bn-by-document input", worst.upper())
    page.click("#en-bn-by-document summary")
    ids = {row["id"] for row in lectures.rejected("en-bn") if row["document"] == worst}
    examples = page.locator("#en-bn-by-document .example code:visible").all_text_contents()
    assert examples
    assert set(examples) <= ids


def test_a_source_that_lost_every_row_comes_first(tmp_path, page):
    write_rows(tmp_path / "good", ROWS[:2], "stacks")
    write_rows(tmp_path / "copied", [(row[0],) * 3 for row in ROWS[2:]], "queues")
    build([tmp_path / "good", tmp_path / "copied"], tmp_path / "out")
    visit(page, tmp_path / "out" / "report.html")
    (worst, *rest), (_, *best) = lines(page, "#en-hi-by-source")
    assert ("copied" in worst, rest, best) == (True, ["4", "0", "untranslated 4"], ["2", "2", ""])


@pytest.mark.parametrize("corpus", ["en-hi", "hi-bn", "en-hi-bn"])
def test_a_lecture_is_shown_side_by_side_with_the_rows_of_its_corpus(lectures, page, tmp_path, corpus):
    visit(page, lectures.report, f"#{corpus}")
    name = lines(page, f"#{corpus}-by-document")[0][0]
    page.click(f"#{corpus}-by-document summary")
    page.click(f"#{corpus}-by-document a:text('side by side')")
    page.wait_for_selector(f"#{corpus}-alignment-1")
    kept, lost = (
        [row for row in rows(corpus) if row["document"] == name] for rows in (lectures.kept, lectures.rejected)
    )

    def check(within):
        texts = page.locator(f"{within} .aligned:not(.dropped) [lang=hi]").all_inner_texts()
        assert texts == [row["hi"] for row in kept]
        assert sorted(page.locator(f"{within} .dropped code").all_text_contents()) == sorted(row["id"] for row in lost)

    check(f"#{corpus}-alignment-1")
    explain.main([str(lectures.folder), name, "--side-by-side", str(tmp_path / "page.html")])
    page.goto((tmp_path / "page.html").as_uri())
    unfold(page)
    check(f"#{corpus}")


@pytest.mark.parametrize(
    ("name", "file", "message"),
    [("01-motion", "a.html", "did you mean .*physics/01-motion"), ("x", "manifest.json", "ends in .html")],
)
def test_a_wrong_name_for_an_alignment_is_refused(lectures, name, file, message):
    with pytest.raises(UserError, match=message):
        explain.main([str(lectures.folder), name, "--side-by-side", str(lectures.folder / file)])


def test_a_link_to_a_section_opens_its_tab_and_its_fold(lectures, page):
    visit(page, lectures.report, "#hi-bn-script.min_share")
    assert page.is_hidden("#en-hi")
    assert 0 <= page.locator("[id='hi-bn-script.min_share']").bounding_box()["y"] < page.viewport_size["height"]
    assert page.is_visible("[id='hi-bn-script.min_share'] table")
    page.click("#overview a[href='#en-bn']")
    expect(page.locator("#en-bn")).to_be_visible()
    assert page.is_hidden("#hi-bn")
    page.go_back()
    expect(page.locator("#hi-bn")).to_be_visible()
    targets = page.locator("a[href^='#']").evaluate_all("(links) => links.map((link) => link.hash.slice(1))")
    assert set(targets) <= set(page.locator("[id]").evaluate_all("(all) => all.map((one) => one.id)"))


def test_no_figure_is_cut_on_a_phone(lectures, page, tmp_path):
    manifest = Dataset(str(lectures.folder)).manifest
    counts = manifest.corpora["en-hi"]
    counts.read, counts.kept, counts.rejected = 98_765_432, 31_083_000, {"translation-failed": 67_682_432}
    counts.splits = {"train": 29_000_000, "dev": 1_041_500, "test": 1_041_500}
    manifest.adequacy["en-hi"].sources = [SourceFit(source="x" * 90, rows=98_765_432, estimated_noise=1, threshold=1)]
    (tmp_path / "report.html").write_text(render_report(manifest, [lectures.shard]), "utf-8")
    page.set_viewport_size({"width": 390, "height": 700})
    visit(page, tmp_path / "report.html")
    unfold(page)
    assert page.evaluate(CUT_FIGURES) == []
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_users_text_stays_text(tmp_path, page):
    odd = "<img src=x onerror=alert()>{{ 7 * 7 }}"
    write_rows(tmp_path / "in" / "<" / "script><!--", [ROWS[5], ROWS[5]], odd)
    write_files(tmp_path / "in", {f"week 1/{odd}.pdf": "not a PDF", "week 2/slides.xcf": "a picture"})
    build_rows(tmp_path, "source.url=javascript:alert()", *(f"source.{key}={odd}" for key in ("domain", "licence")))
    visit(page, tmp_path / "out" / "report.html")
    assert page.locator("img, a:not([href^='#'])").count() == 0
    assert MARKUP in page.inner_text("#en-hi-duplicate")
    assert table(page, "#licences")[1][0] == table(page, "#en-hi .tally")[1][0] == odd
    assert lines(page, "#en-hi-by-document")[0][0].endswith(f"</script><!--/{odd}")
    assert f"week 1/{odd}.pdf" in page.inner_text("#documents")
    assert "week 2/slides.xcf" in page.inner_text("#documents")


def test_no_address_is_in_the_page(tmp_path, page):
    address = "asha.rao@example.org"
    write_rows(tmp_path / "in", [ROWS[0], (f"Write to {address} today.",) * 3], address)
    write_files(tmp_path / "in", {f"{address} notes.pdf": "not a PDF"})
    build_rows(tmp_path, f"source.url=https://example.com/?to={address}", f"source.licence=ask {address}")
    visit(page, tmp_path / "out" / "report.html")
    assert f"Write to {MASK} today." in page.inner_text("#en-hi-untranslated")
    assert "asha.rao" not in (tmp_path / "out" / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    "address",
    [
        "a.b+c@mail.example.ac.in",
        "A@EXAMPLE.ORG",
        "आशा@उदाहरण.भारत",
        "asha [at] example [dot] org",
        "a . b @ example . com",
    ],
)
def test_addresses_are_masked_even_where_a_text_is_cut(address):
    assert mask(f"See ({address}).") == f"See ({MASK})."
    assert mask(shorten(f"{'- ' * 198}{address} and more")).endswith(f"- {MASK}…")


@pytest.mark.parametrize("text", ["y = W @ x. Then add b.", "A@B.T", "Follow @asha.rao", "recall@10.5"])
def test_other_uses_of_the_sign_stay(text):
    assert mask(text) == text


def test_a_users_filter_chosen_pairs_and_right_to_left_text(tmp_path, page):
    own = """import edu_corpus
class Queries(edu_corpus.Filter):
    "It asks something."
    reason = "question"
    def rejects(self, cells):
        return cells["en"].str.ends_with("?")
"""
    urdu = "پانی سو درجے پر ابلتا ہے۔\nکیا پانی گرم ہے؟\n"
    write_files(tmp_path, {"own.py": own, "in/a.en": "Water boils when hot.\nIs the water hot?\n", "in/a.ur": urdu})
    options = {"languages": "en,ur,hi", "pairs": "en-*", "filter": [f"{tmp_path}/own.py:Queries"]}
    build(tmp_path / "in", tmp_path / "out", **options)
    visit(page, tmp_path / "out" / "report.html")
    assert table(page, "#en-ur .funnel")[1][:2] == ["question", "it asks something"]
    assert "--pairs en-*" in page.inner_text("#overview")
    assert "No document has English and Hindi." in page.inner_text("#overview")
    assert page.locator("#en-ur-question [lang=ur]").evaluate("(cell) => getComputedStyle(cell).direction") == "rtl"


def test_what_the_build_did_to_the_input_is_told(lectures, page, tmp_path):
    manifest, shard = Dataset(str(lectures.folder)).manifest, lectures.shard
    manifest.applied_edits = 1234
    manifest.shifts = [ShiftedStretch(document="news", language="hi", first=7, last=90, offset=1)]
    manifest.documents.relabelled = [Problem(path="a/talk.bn.srt", reason="its text is in English")]
    manifest.documents.partly_read = [Problem(path="a/notes.pdf", reason="page 2: no text layer")]
    manifest.documents.paired_by_content = [
        Pairing(path="b/7.srt", language="hi", document="heat", partner="b/heat.srt", strength=3.21)
    ]
    scanned = ShardInMemory(shard.rows.with_columns(hi_recognised=True), shard.corpora, shard.filters)
    (tmp_path / "report.html").write_text(render_report(manifest, [scanned]), "utf-8")
    visit(page, tmp_path / "report.html")
    assert "Edits applied: 1,234." in page.inner_text("header")
    listed = table(page, "#documents")
    assert ["a/talk.bn.srt", "its text is in English"] in listed
    assert ["a/notes.pdf", "page 2: no text layer"] in listed
    assert ["b/7.srt (Hindi)", "b/heat.srt", "3.2"] in listed
    assert ["news", "from line 7 to 90, hi came 1 line too late"] in listed
    assert f"read from a picture: {manifest.corpora['en-hi'].kept}." in page.inner_text("#en-hi")
    assert "Hindi read from a picture" in page.inner_text("#en-hi-what .example")
    assert "read from a picture" not in page.text_content("#en-bn")


@pytest.mark.parametrize(
    ("text", "shown"),
    [("One whole sentence is here.", "One whole sentence is here."), ("a" * 99, "length.max_letters (now 50)")],
)
def test_monolingual_and_empty_corpora(tmp_path, text, shown):
    build(write_files(tmp_path / "in", {"talk.en.txt": text}), tmp_path / "out", languages="en")
    assert shown in (tmp_path / "out" / "report.html").read_text()


def test_thousands_of_failures_make_a_short_page(lectures):
    manifest = Dataset(str(lectures.folder)).manifest
    manifest.documents.failed = [Problem(path=f"{number}.pdf", reason="no text layer") for number in range(5000)]
    html = render_report(manifest, [lectures.shard])
    assert 'no text layer<td class="n">5,000' in html
    assert "And 4,900 more" in html
    assert len(html.encode()) < lectures.report.stat().st_size + 20_000


@pytest.mark.parametrize("size", [11, 50])
def test_the_page_does_not_depend_on_how_rows_fall_into_shards(lectures, monkeypatch, size):
    manifest, whole = Dataset(str(lectures.folder)).manifest, lectures.shard
    expected = render_report(manifest, [whole])
    monkeypatch.setattr("pipelines.report.totals.FEWEST_WAITING", 0)
    pieces = [ShardInMemory(rows, whole.corpora, whole.filters) for rows in whole.rows.iter_slices(size)]
    assert render_report(manifest, pieces) == expected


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
