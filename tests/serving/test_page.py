"""The page and /docs, in a real browser."""

import json
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.processes import Server

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])


@pytest.fixture
def page(browser):
    """Fails the test on a script error, or on a request for another host."""
    faults = []
    with browser.new_context() as context:
        context.route(
            lambda url: not url.startswith("http://127.0.0.1:"),
            lambda route: faults.append(route.request.url) or route.abort(),
        )
        opened = context.new_page()
        opened.on("pageerror", faults.append)
        yield opened
    assert not faults


def test_words_line_up_after_an_emoji_and_markup_stays_text(page, server):
    text = "🎣🎣 <img src=x onerror=alert(1)> I'd caught a bass."
    page.goto(server.url)
    page.get_by_label("Text").fill(text)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="bass").press("Enter")
    assert page.locator(".tagged").text_content() == text
    assert page.locator("main img").count() == 0
    expect(page.locator("#detail h2")).to_have_text("bass")
    words = server.words(text, top_k=10)
    expect(page.locator("#detail li").first).to_contain_text(words[-1]["sense"]["definition"])
    curl = subprocess.run(
        page.locator("#curl").text_content(), shell=True, capture_output=True, check=True
    )
    assert json.loads(curl.stdout) == {"words": words}


def test_a_shared_link_compares_and_an_error_is_shown(page, server):
    page.goto(
        f"{server.url}/#compare?word=plant&sentence1=Water+the+plant.&sentence2=The+steel+plant+shut."
    )
    expect(page.get_by_role("heading", name="Different senses")).to_be_visible()
    assert page.locator("#link").evaluate("link => link.href") == page.url
    page.get_by_label("Word", exact=True).fill("fox")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("'fox' is not in the text")


def test_neighbours_lead_on_and_back_on_a_dark_phone(page, server):
    page.set_viewport_size({"width": 340, "height": 700})
    page.emulate_media(color_scheme="dark")
    page.goto(f"{server.url}/#neighbours?key=km/h")
    page.locator(".senses a").press("Enter")
    page.locator(".map a").first.press("Enter")
    nearest = server.http.get("/senses/km/h%251:28:00::/neighbours?exclude=synset").json()
    expect(page.get_by_label("Word, sense key")).to_have_value(nearest["neighbours"][0]["key"])
    page.go_back()
    expect(page.locator(".senses").first).to_contain_text("km/h%1:28:00::")
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_the_page_asks_for_the_key_and_never_shows_it(page):
    with Server(METASENSE_API_KEY="sesame") as guarded:
        page.goto(guarded.url)
        page.get_by_label("This service needs its key").fill("sesame")
        page.keyboard.press("Enter")
        expect(page.locator(".word").first).to_be_visible()
        assert "sesame" not in page.url + page.locator("#share").inner_html()


def test_the_api_docs_render_offline(page, server):
    page.goto(f"{server.url}/docs")
    expect(page.locator(".opblock-summary-path").first).to_contain_text("disambiguate")
