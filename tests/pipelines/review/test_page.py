from threading import Thread

import pytest
from playwright.sync_api import expect

from pipelines.review.service import ReviewService
from tests.reviewing import LAST, MARKUP, NUMBERS, PUSH, ROWS, VIDEO, cells_of, review
from transforms.edits.store import EditStore, read_edits

expect.set_options(timeout=30_000)


@pytest.fixture
def store(folder):
    return EditStore(str(folder / "out" / "edits.sqlite"), create=True)


@pytest.fixture
def serve(folder, store):
    servers = []

    def start():
        servers.append(ReviewService(cells_of(folder), store, "first").server())
        Thread(target=servers[-1].serve_forever, args=(0.01,), daemon=True).start()
        return servers[-1]

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def settle(page):
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")


def press(page, *keys):
    for key in keys:
        settle(page)
        page.keyboard.press(key)
    settle(page)


def test_a_row_is_edited_rated_and_rejected_from_the_keyboard(page, serve, store):
    page.goto(serve().url)
    expect(page.locator("#source")).to_have_text(PUSH)
    expect(page.locator("#previous")).to_contain_text(LAST)
    expect(page.locator("#link")).to_have_attribute("href", VIDEO)
    assert page.locator("textarea").evaluate_all("boxes => boxes.map(box => box.lang)") == ["hi", "bn"]
    press(page, "2", "3", "5", "4", "ArrowUp", "e", "End", "Backspace", "Enter", "Space", "a", "1", "Control+Enter")
    expect(page.locator("#status")).to_have_text("Last row: hi edited, bn accepted.")
    press(page, "r", "r")
    edits = read_edits(str(store.path))
    assert edits.select("decision", "adequacy", "fluency", "keystrokes", "word_edits").rows() == [
        ("edited", 2, 3, 6, 2),
        ("accepted", 5, 4, 0, 0),
        *[("rejected", None, None, 0, None)] * 2,
    ]
    assert edits["after"][0] == "अब हम धक्का देते हैं a1"
    assert edits["seconds"].null_count() == 0
    expect(page.locator("#summary tr").nth(2).locator("td").nth(5)).to_have_text("33.3")

    press(page, "b", "w")
    assert len(read_edits(str(store.path))) == 2
    page.fill("#find", edits["id"][0])
    press(page, "Enter")
    expect(page.locator("textarea").first).to_have_value("अब हम धक्का देते हैं a1")


def test_an_input_method_keeps_its_keys_and_an_indic_layout_has_the_shortcuts(page, serve, store):
    page.goto(serve().url)
    press(page, "e", "Control+a")
    device = page.context.new_cdp_session(page)
    for text in ("क", "क्", "क्\u200dष"):
        device.send("Input.imeSetComposition", {"text": text, "selectionStart": len(text), "selectionEnd": len(text)})
    for key, modifiers in (("Escape", 0), ("Enter", 2)):
        event = {"type": "rawKeyDown", "key": key, "modifiers": modifiers, "windowsVirtualKeyCode": 229}
        device.send("Input.dispatchKeyEvent", event)
    expect(page.locator("textarea").first).to_be_focused()
    device.send("Input.insertText", {"text": "क्\u200dषमा \u095bरा"})
    press(page, "Escape")
    assert store.history().is_empty()
    for key, code in (("४", "Digit4"), ("ो", "KeyA")):
        device.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "code": code})
    expect(page.locator("#status")).to_contain_text("hi edited")
    assert store.history().select("after", "adequacy").row(0) == ("क्\u200dषमा ज\u093cरा", 4)


def test_rating_a_sample_vouches_for_nothing_and_text_stays_text(page, serve, store):
    page.goto(serve().url)
    settle(page)
    page.select_option("#queue", "sample")
    shown = []
    for _ in ROWS:
        settle(page)
        shown.append(page.inner_text("#source"))
        assert page.locator("main img, main script").count() == 0
        press(page, "4", "a")
    expect(page.locator("#finished")).to_be_visible()
    assert MARKUP in shown
    assert store.history()["id"].to_list() == sorted(set(store.history()["id"]))
    assert read_edits(str(store.path)).is_empty()
    expect(page.locator("#summary")).to_contain_text("random sample")
    page.select_option("#queue", "rejected")
    expect(page.locator("#source")).to_have_text(NUMBERS)
    expect(page.locator(".cell .fault")).to_have_text("numbers: the cells have different numbers")


def test_two_people_get_different_rows_and_never_overwrite_each_other_unawares(page, serve, store, folder):
    page.goto(serve().url)
    expect(page.locator("#source")).to_have_text(PUSH)
    other = page.context.new_page()
    other.goto(serve().url)
    settle(other)
    assert other.inner_text("#source") not in ("", PUSH)

    review(folder, PUSH, "hi", "उनका सुधार", reviewer="second")
    page.locator("textarea").first.fill("मेरा सुधार")
    press(page, "Control+Enter")
    expect(page.locator("#status")).to_contain_text("Not saved: someone else")
    expect(page.locator(".before").first).to_have_text("उनका सुधार")
    press(page, "Control+Enter")
    assert store.history().filter(language="hi")["after"].to_list() == ["उनका सुधार", "मेरा सुधार"]


def test_a_failed_save_keeps_the_text_and_a_new_server_goes_on_from_there(page, serve, store):
    page.goto((server := serve()).url)
    press(page, "a")
    page.locator("textarea").first.fill(" ")
    press(page, "Control+Enter")
    expect(page.locator("#status")).to_contain_text("the translation is empty")
    page.locator("textarea").first.fill("अधूरा")
    server.shutdown()
    server.server_close()
    press(page, "Control+Enter")
    expect(page.locator("#status")).to_contain_text("does not answer")
    expect(page.locator("textarea").first).to_have_value("अधूरा")
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(serve().url)
    settle(page)
    assert page.inner_text("#source") not in ("", PUSH)


def test_another_site_cannot_post(page, serve, store):
    ours, theirs = serve(), serve()
    row = page.request.post(f"{ours.url}api/row", data={"tab": "t"}).json()["cells"][0]
    body = {"tab": "t", "id": row["id"], "reviewer": "", "seen": 0, "answers": {"hi": {"text": "बदला"}}}
    refused = page.request.post(f"{ours.url}api/save", data=body, headers={"Origin": theirs.url.rstrip("/")})
    assert refused.status == 403
    assert store.history().is_empty()
    assert page.request.post(f"{ours.url}api/save", data=body | {"id": "0" * 16}).status == 400
    assert page.request.post(f"{ours.url}api/save", data=body).json() == {"decisions": {"hi": "edited"}}
