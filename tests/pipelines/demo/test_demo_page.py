import threading
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import expect

from pipelines.web.server import LocalServer
from tests.pipelines.demo.demo_stand_ins import SRT, Scripted, service


@pytest.fixture
def show(page):
    with ExitStack() as stack:

        def open_page(translator):
            server = stack.enter_context(LocalServer(service(translator).app()))
            threading.Thread(target=server.serve_forever, args=(0.01,)).start()
            stack.callback(server.shutdown)
            page.goto(server.url)
            expect(page.locator("#translate")).to_be_enabled()

        yield open_page


def translate(page, text):
    page.locator("#source").fill(text)
    page.keyboard.press("Control+Enter")


def test_text_is_translated_and_survives_a_reload(page, show):
    show(Scripted(lambda text, source, target: f"<img src=x> {target}"))
    page.get_by_label("Swap the languages").click()
    translate(page, "एक\nPoison")
    expect(page.get_by_label("English", exact=True)).to_have_text("<img src=x> en Poison")
    expect(page.locator("#status")).to_have_text("Sentences left untranslated: 1.")
    expect(page.locator("#model")).to_have_text("<b>x</b>")
    page.reload()
    expect(page.get_by_label("Hindi", exact=True)).to_have_value("एक\nPoison")
    expect(page.get_by_label("To", exact=True)).to_have_value("en")


def test_each_message_is_in_view_on_a_phone(page, show):
    page.set_viewport_size({"width": 390, "height": 360})
    show(Scripted())
    for text, message in ((" ", "no text"), ("पानी ठंडा है।", "not in the script of English"), ("a" * 5001, "5,000")):
        page.locator("#source").fill(text)
        page.locator("#translate").click()
        page.mouse.wheel(0, 2000)
        expect(page.locator("#status")).to_contain_text(message)
        expect(page.locator("#status")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_server_that_hangs_is_reported_and_can_be_left(page, show):
    free = threading.Event()
    page.clock.install()
    show(Scripted(lambda text, *_: free.wait() and text))
    try:
        translate(page, "It is.")
        page.clock.fast_forward(9_000)
        expect(page.locator("#status")).to_contain_text("No answer yet")
        page.get_by_role("button", name="Stop waiting").click()
        expect(page.locator("#status")).to_contain_text("Type or paste")
        translate(page, "It is.")
        page.clock.fast_forward(181_000)
        expect(page.locator("#status")).to_contain_text("has not answered in 180 seconds")
        expect(page.locator("#source")).to_have_value("It is.")
    finally:
        free.set()


def test_a_subtitle_file_goes_in_and_comes_out(page, show, tmp_path):
    show(Scripted(lambda *_: "पानी ठंडा"))
    (file := tmp_path / "talk.en.srt").write_text(SRT, encoding="utf-16")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Subtitle file").click()
    chooser.value.set_files(file)
    with page.expect_download() as download:
        page.get_by_role("link", name="Save talk.hi.srt").click()
    assert Path(download.value.path()).read_text() == SRT.replace("The water", "पानी").replace("is cold.", "ठंडा")


def test_urdu_runs_from_the_right_and_its_formulas_from_the_left(page, show):
    show(Scripted(lambda *_: "یہاں 2 + x_1 = 3 ہے۔"))
    page.get_by_label("To", exact=True).select_option("Urdu")
    translate(page, "Here 2 + x_1 = 3 holds.")
    expect(page.locator("#translation")).to_have_text("یہاں 2 + x_1 = 3 ہے۔")
    left_of = """(letters) => letters.map((letter) => {
        const texts = document.createTreeWalker(document.getElementById("translation"), NodeFilter.SHOW_TEXT);
        while (!texts.nextNode().data.includes(letter));
        const range = new Range(), at = texts.currentNode.data.indexOf(letter);
        range.setStart(texts.currentNode, at);
        range.setEnd(texts.currentNode, at + 1);
        return range.getBoundingClientRect().left;
    })"""
    places = page.evaluate(left_of, ["ے", "2", "x", "3", "ی"])
    assert places == sorted(places)
    page.get_by_label("Swap the languages").click()
    expect(page.locator("#source")).to_have_attribute("dir", "rtl")
