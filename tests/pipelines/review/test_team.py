"""Several people on one edits file, each in a browser."""

import pytest
from playwright.sync_api import expect

from tests.pipelines.review.batches import Batch
from tests.pipelines.review.browsing import go_to, press, settle
from tests.reviewing import PUSH, ROWS, id_of, review, standing
from transforms.edits.history import in_force


@pytest.fixture
def open_as(page, serve):
    def open_page(name):
        tab = page.context.new_page()
        tab.goto(serve(name).url)
        settle(tab)
        return tab

    return open_page


@pytest.mark.parametrize("keys", ["as", "aa", "s", "43s"])
def test_a_correction_stands_whatever_a_colleague_does_with_the_old_text(open_as, folder, store, keys):
    first = open_as("first")
    press(first, "s")
    second = open_as("second")
    expect(second.locator("#source")).to_have_text(PUSH)
    press(first, "b")
    expect(first.locator("#hold")).to_have_text("On hold: second has this row open.")
    first.locator("textarea").first.fill("सुधार")
    press(first, "Control+Enter")
    assert store.history().is_empty()
    press(first, "Control+Enter")

    press(second, *keys[:-1])
    if keys[0] == "a":
        expect(second.locator("#status")).to_contain_text("Hindi was edited by first")
        expect(second.locator("textarea").first).to_have_value("सुधार")
    press(second, keys[-1])
    expect(second.locator("#source")).not_to_have_text(PUSH)
    assert standing(folder, "after", "reviewer") == {
        (PUSH, "hi"): ("सुधार", "first"),
        (PUSH, "bn"): (ROWS[2][2], "first"),
    }
    rated = store.history().filter(reviewer="second").select("decision", "after", "adequacy").rows()
    assert rated == ([("undecided", ROWS[2][1], 4)] if "4" in keys else [])


def test_overruling_takes_a_second_save_and_can_be_withdrawn(open_as, folder):
    page = open_as("first")
    review(folder, PUSH, "hi", "उनका सुधार", reviewer="second")
    page.locator("textarea").first.fill("मेरा सुधार")
    press(page, "Control+Enter")
    expect(page.locator("#status")).to_contain_text("Save again to overrule them")
    expect(page.locator(".before").first).to_have_text("second:उनका सुधार")
    press(page, "Control+Enter")
    assert standing(folder, "after")[PUSH, "hi"] == ("मेरा सुधार",)
    press(page, "b", "w")
    assert standing(folder, "after") == {(PUSH, "hi"): ("उनका सुधार",)}


def test_a_colleagues_cell_and_ratings_are_neither_saved_again_nor_withdrawn(open_as, folder, store):
    row_id = review(folder, PUSH, "bn", "সংশোধন", reviewer="second", fluency=2)
    review(folder, PUSH, "hi", verdict=None, reviewer="second", adequacy=1)
    theirs = store.history()
    page = open_as("first")
    go_to(page, row_id)
    page.locator("textarea").first.fill("सुधार")
    press(page, "Control+Enter")
    assert standing(folder, "reviewer") == {(PUSH, "hi"): ("first",), (PUSH, "bn"): ("second",)}
    press(page, "b", "w")
    assert in_force(store.history()).equals(theirs)

    # Playwright answers no.
    press(page, "ArrowDown", "w")
    assert in_force(store.history()).equals(theirs)
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "w")
    assert standing(folder) == {}


def test_a_row_on_a_screen_or_at_a_vendors_is_held(open_as, folder, store):
    first, second = open_as("first"), open_as("second")
    shown = {first.inner_text("#source"), second.inner_text("#source")}
    batch = Batch(folder)
    assert (len(shown), len(batch.rows), shown & batch.rows.keys()) == (2, 3, set())
    go_to(second, id_of(folder, PUSH))
    press(second, "a")
    expect(second.locator("#status")).to_contain_text("Not saved: first has this row open")
    go_to(second, id_of(folder, min(batch.rows)))
    expect(second.locator("#hold")).to_contain_text("sent to vendor")
    press(second, "a")
    assert set(store.history()["decision"]) == {"sent"}
