"""Use the review page as a person would: one key at a time, once the row can be read."""


def settle(page):
    page.wait_for_selector("body[aria-busy=false]", state="attached")


def press(page, *keys):
    for key in keys:
        settle(page)
        page.keyboard.press(key)
    settle(page)


def go_to(page, row_id):
    settle(page)
    page.fill("#find", row_id)
    press(page, "Enter")
