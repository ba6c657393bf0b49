from playwright.sync_api import expect

from tests.pipelines.review.browsing import go_to, press, settle
from tests.reviewing import LAST, MARKUP, NUMBERS, PUSH, ROWS, VIDEO, build_rows, id_of, review, standing, write_rows
from transforms.edits.store import read_edits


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
    go_to(page, edits["id"][0])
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


def test_rating_a_sample_accepts_nothing_and_text_stays_text(page, serve, store):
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
    assert store.history()["id"].is_sorted()
    assert read_edits(str(store.path)).is_empty()
    expect(page.locator("#summary")).to_contain_text("random sample")
    expect(page.locator("#summary tr").nth(2).locator("td").nth(5)).to_have_text("0.0")
    page.select_option("#queue", "rejected")
    expect(page.locator("#source")).to_have_text(NUMBERS)
    expect(page.locator(".cell .fault")).to_have_text("numbers: the cells have different numbers")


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
    body = {"tab": "t", "id": row["id"], "actions": {"hi": {"text": "बदला", "version": row["version"]}}}
    refused = page.request.post(f"{ours.url}api/save", data=body, headers={"Origin": theirs.url.rstrip("/")})
    assert refused.status == 403
    assert store.history().is_empty()
    assert page.request.post(f"{ours.url}api/save", data=body | {"id": "0" * 16}).status == 400
    assert page.request.post(f"{ours.url}api/save", data=body).json() == {"decisions": {"hi": "edited"}}


def test_a_double_tap_decides_one_row(page, serve, store):
    page.clock.install(time=0)
    page.goto(serve().url)
    settle(page)
    page.clock.pause_at(3600)
    page.keyboard.press("a")
    expect(page.locator("#source")).not_to_have_text(PUSH)
    page.clock.run_for(200)
    for key in "asrr":
        page.keyboard.press(key)
    page.click("#accept")
    page.clock.resume()
    settle(page)
    assert store.history()["source"].to_list() == [PUSH, PUSH]
    expect(page.locator("#status")).to_have_text("Last row: hi accepted, bn accepted.")


def test_a_summary_that_comes_late_does_not_replace_a_newer_one(page, serve):
    waiting = []
    page.route("**/api/summary", lambda route: waiting.append(route), times=1)
    with page.expect_request("**/api/summary"):
        page.goto(serve().url)
    press(page, "a")
    expect(page.locator("#summary table")).to_have_count(1)
    with page.expect_request_finished(lambda request: request == waiting[0].request):
        waiting[0].fulfill(json=[])
    press(page, "ArrowDown")
    assert page.locator("#summary table").count() == 1


def test_a_slow_request_about_the_last_row_leaves_the_hold_on_the_next(page, serve, store):
    page.goto(serve().url)
    settle(page)
    waiting = []
    page.route("**/api/row", lambda route: waiting.append(route), times=1)
    page.fill("#reviewer", "second")
    press(page, "Enter")
    page.keyboard.press("s")
    # Time enough for the next row to come, if the page did not wait.
    page.wait_for_timeout(500)
    while not waiting:
        page.wait_for_timeout(100)
    with page.expect_request_finished(lambda request: request == waiting[0].request):
        waiting[0].continue_()
    expect(page.locator("#source")).not_to_have_text(PUSH)
    assert {row_id for row_id, _ in store.claims()} == {page.inner_text("#id")}


def test_keys_go_where_the_person_is_looking(page, serve, store):
    page.goto(serve().url)
    settle(page)
    page.locator("#reviewer").fill("")
    press(page, "s", "a", "r", "a", "Enter")
    assert store.history().is_empty()
    press(page, "a")
    assert set(store.history()["reviewer"]) == {"sara"}

    page.focus("#queue")
    press(page, "ArrowDown", "ArrowDown")
    expect(page.locator("#source")).to_have_text(NUMBERS)
    press(page, "m", "a")
    expect(page.locator("#queue")).to_have_value("rejected")
    assert store.history()["source"][-1] == NUMBERS

    page.select_option("#queue", "need")
    press(page, "e", "x")
    page.select_option("#queue", "sample")
    expect(page.locator("#queue")).to_have_value("need")


def test_lifting_a_rejection_in_the_sample_accepts_the_cell(page, serve, folder):
    row_id = review(folder, PUSH, "hi", verdict="reject")
    page.goto(serve(queue="sample").url)
    go_to(page, f"hi-{row_id}")
    press(page, "r", "a")
    assert standing(folder, "decision") == {(PUSH, "hi"): ("accepted",)}


def test_a_withdrawn_correction_is_gone_though_a_build_applied_it(page, serve, folder):
    row_id = review(folder, PUSH, "hi", "अब हम ऊपर एक नई चीज़ रखते हैं।")
    page.goto(serve().url)
    settle(page)
    write_rows(folder / "in", [(f"This is sentence {word}.", "यह वाक्य है।", "এটি বাক্য।") for word in "AB"], "added")
    build_rows(folder, edits=folder / "out" / "edits.sqlite")
    go_to(page, row_id)
    expect(page.locator(".making").first).to_contain_text("edited by first")
    press(page, "w")
    expect(page.locator("textarea").first).to_have_value(ROWS[2][1])
    press(page, "a")
    assert standing(folder, "decision", "after", "origin")[PUSH, "hi"] == ("accepted", ROWS[2][1], "machine")
    go_to(page, id_of(folder, "This is sentence A."))
    expect(page.locator("#source")).to_have_text("This is sentence A.")


def test_past_decisions_and_comments_are_listed_searched_and_opened(page, serve, folder):
    review(folder, PUSH, "hi", "सुधरा वाक्य", reviewer="vendor", comment="<b>push</b> is a term")
    review(folder, LAST, "bn", verdict="reject")
    page.goto(serve().url)
    settle(page)
    page.click("summary")
    expect(page.locator("#decisions li")).to_have_count(2)
    page.fill("#search", "Vendor सुधरा")
    expect(page.locator("#decisions li")).to_have_count(1)
    expect(page.locator("#decisions .comment")).to_contain_text("<b>push</b> is a term")
    page.get_by_role("button", name="Open").click()
    expect(page.locator(".cell .comment")).to_have_text("vendor:<b>push</b> is a term")
    page.fill("#search", "rejected")
    expect(page.locator("#decisions")).to_contain_text(LAST)
    page.locator("#decisions").get_by_role("button", name="Withdraw").click()
    expect(page.locator("#decisions")).to_contain_text("rejected, then withdrawn")
    assert list(standing(folder)) == [(PUSH, "hi")]


def test_on_a_phone_nothing_is_wider_than_the_screen_and_messages_are_in_sight(page, serve, folder):
    review(folder, LAST, "hi", "सुधरा वाक्य", adequacy=2)
    page.set_viewport_size({"width": 390, "height": 600})
    page.goto(serve().url)
    press(page, "a")
    expect(page.locator("#summary table")).to_have_count(2)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    expect(page.locator("#status")).to_be_in_viewport()
