"""Drive the page in a browser, and measure what a reader would see."""

import csv
from itertools import combinations
from urllib.parse import urlencode

_IS_UNCOVERED = """element => {
    const box = element.getClientRects()[0];
    const top = document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2);
    return element.contains(top);
}"""
_LABELS = """labels => labels.map(label => ({
    ...label.getBoundingClientRect().toJSON(),
    size: parseFloat(getComputedStyle(label).fontSize),
    isCut: label.scrollWidth > label.clientWidth,
}))"""


def visit(page, view, **fields):
    page.goto(f"/#{view}?{urlencode(fields)}")


def word(within, text):
    return within.get_by_role("button", name=text, exact=True)


def is_uncovered(locator):
    """Whether it is on the screen, with nothing over it."""
    return locator.evaluate(_IS_UNCOVERED)


def fits_the_width(page):
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def assert_readable(labels, frame):
    boxes, edge = labels.evaluate_all(_LABELS), frame.bounding_box()
    for box in boxes:
        assert box["size"] >= 14
        assert not box["isCut"]
        assert edge["x"] - 1 <= box["left"] < box["right"] <= edge["x"] + edge["width"] + 1
    for one, other in combinations(boxes, 2):
        beside = one["right"] <= other["left"] or other["right"] <= one["left"]
        assert beside or one["bottom"] <= other["top"] or other["bottom"] <= one["top"]


def alter_answers(page, route, change):
    """The service answers for real, and `change` edits its answer in place."""

    def altered(call):
        answer = call.fetch().json()
        change(answer)
        call.fulfill(json=answer)

    page.route(f"**/{route}", altered)


def copied_by(button):
    button.click()
    button.and_(button.page.locator("[data-outcome=Copied]")).wait_for()
    return button.page.evaluate("navigator.clipboard.readText()")


def downloaded_rows(page, button="Download CSV"):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
