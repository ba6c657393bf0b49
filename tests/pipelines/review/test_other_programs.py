"""The work as it comes through LibreOffice, Firefox and a bucket, and in a right-to-left script."""

import shutil
import subprocess

import openpyxl
import pytest
from lxml import etree
from playwright.sync_api import expect

from pipelines.commands.review import main
from tests.building import build, write_files
from tests.fakes.buckets import BUCKETS, upload
from tests.pipelines.review.batches import ADEQUACY, COMMENT, DECISION, GOOD, TRANSLATION, Batch, run
from tests.pipelines.review.browsing import go_to, press
from tests.pipelines.review.firefox import FIREFOX, firefox
from tests.reviewing import FORMULA, LAST, MARKUP, NUMBERS, PUSH, ROWS, build_rows, id_of, standing
from transforms import storage

URDU = "Python میں فہرست بدل سکتی ہے۔"


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice Calc")
def test_a_sheet_saved_by_libreoffice_comes_back(folder):
    batch = Batch(folder)
    batch.put(PUSH, TRANSLATION, f'"{GOOD}",\nक्\u200dष')
    batch.put(PUSH, ADEQUACY, 2)
    batch.put(PUSH, COMMENT, "a, b; c")
    batch.put(LAST, DECISION, "reject")
    batch.book.save(batch.returned)
    # 76 is UTF-8.
    for kind in ("xlsx", "ods", "csv:Text - txt - csv (StarCalc):44,34,76"):
        profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        convert = ["--headless", "--convert-to", kind, "--outdir", folder / "saved", batch.returned]
        subprocess.run(["soffice", profile, *convert], check=True, capture_output=True)
        saved = (folder / "saved" / batch.returned.name).with_suffix(f".{kind.partition(':')[0]}")
        run(folder, "--import", saved, "--accept-unchanged")
        found = standing(folder, "decision", "after", "adequacy", "comment")
        assert found[PUSH, "hi"] == ("edited", f'"{GOOD}", क्\u200dष', 2, "a, b; c")
        assert [found[source, "hi"][0] for source in (LAST, FORMULA, MARKUP)] == ["rejected", "accepted", "accepted"]
        run(folder, "--undo")


@pytest.mark.skipif(not FIREFOX, reason="needs Firefox")
def test_the_page_works_in_firefox_with_an_input_method(serve, folder, tmp_path):
    with firefox(tmp_path / "profile") as browser:
        browser.open(serve().url)
        assert browser.text("#source") == PUSH
        browser.press("2", "e", "Control+a")
        browser.compose("क", "क्", "क्षमा", keys_meanwhile=("Escape", "Enter"))
        browser.press("Control+Enter")
        assert browser.text("#status") == "Last row: hi edited, bn accepted."
        browser.press("r", "r")
        assert len(standing(folder)) == 4
        browser.press("b", "w")
    assert standing(folder, "after", "adequacy") == {(PUSH, "hi"): ("क्षमा", 2), (PUSH, "bn"): (ROWS[2][2], None)}


@pytest.mark.parametrize("protocol", BUCKETS)
def test_a_dataset_in_a_bucket_is_reviewed_and_built_again(page, serve, store, folder, protocol):
    shutil.rmtree(folder / "out" / ".work")
    with BUCKETS[protocol]() as bucket:
        dataset = upload(folder / "out", f"{bucket}/out")
        page.goto(serve(dataset=dataset).url)
        expect(page.locator("#previous")).to_contain_text(LAST)
        page.locator("textarea").first.fill(GOOD)
        press(page, "Control+Enter")
        go_to(page, id_of(folder, NUMBERS))
        expect(page.locator("#source")).to_have_text(NUMBERS)
        main([dataset, "--edits", str(store.path), "--export", str(folder / "batch.xlf")])
        assert len(etree.parse(folder / "batch.xlf").findall(".//{*}trans-unit")) == 8
        storage.write_bytes(f"{bucket}/edits.sqlite", store.path.read_bytes())
        assert GOOD in [row["hi"] for row in build_rows(folder, edits=f"{bucket}/edits.sqlite").kept("en-hi")]


def test_right_to_left_text_keeps_its_direction_though_it_starts_with_a_latin_word(page, serve, folder):
    files = {"lists.en": "A list can change in Python.\n", "lists.ur": f"{URDU}\n"}
    shutil.rmtree(folder / "out")
    build(write_files(folder / "urdu", files), folder / "out", "split.dev=0", "split.test=0", languages="en,ur")
    run(folder, "--export", folder / "batch.xlsx", "--languages", "Urdu")
    _, source, translation, *_ = openpyxl.load_workbook(folder / "batch.xlsx")["Urdu"][2]
    assert [(cell.alignment.readingOrder, cell.alignment.horizontal) for cell in (source, translation)] == [
        (0, None),
        (2, "right"),
    ]
    run(folder, "--export", folder / "batch.xlf", "--resend")
    tree = etree.parse(folder / "batch.xlf")
    assert tree.xpath("//@target-language | //@xml:lang") == ["ur", "en", "ur"]
    # Editors wrap such text in direction marks, which are no correction.
    tree.find(".//{*}target").text = f"\u202b{URDU}\u200f\u202c"
    tree.write(folder / "back.xlf")
    run(folder, "--import", folder / "back.xlf")
    assert standing(folder) == {}

    page.goto(serve().url)
    expect(page.locator("textarea")).to_have_value(URDU)
    expect(page.locator("textarea")).to_have_css("direction", "rtl")
    expect(page.locator("#source")).to_have_css("direction", "ltr")
