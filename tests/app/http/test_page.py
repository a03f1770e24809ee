"""The page and /docs, in a real browser. The phone goes through nginx, where that is installed."""

import json
import re
import shutil
import subprocess
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import drills
from tests.support.pages import (
    alter_answers,
    assert_readable,
    copied_by,
    downloaded_rows,
    fits_the_width,
    is_uncovered,
    visit,
    word,
)
from tests.support.processes import Server

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
expect.set_options(timeout=60_000)

SCREENS = {
    "desktop": {"viewport": {"width": 1200, "height": 800}},
    "short": {"viewport": {"width": 1366, "height": 650}},
    "sideways": {"viewport": {"width": 844, "height": 390}, "is_mobile": True, "has_touch": True},
    "phone": {
        "viewport": {"width": 340, "height": 700},
        "is_mobile": True,
        "has_touch": True,
        "color_scheme": "dark",
    },
}
KEY = "clé-鍵"
RIVER = "The crew rowed to the bank, where a heron stood in the reeds."
both_screens = pytest.mark.parametrize("screen", ["desktop", "phone"])
every_screen = pytest.mark.parametrize("screen", SCREENS)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """A service with a key, and with a Spanish wordnet of one word."""
    folder = tmp_path_factory.mktemp("languages")
    lines = "# Tiny\tspa\turl\tCC0\n09213565-n\tspa:lemma\torilla\n"
    (folder / "wn-data-spa.tab").write_text(lines)
    with Server("--languages", folder, METASENSE_API_KEY=KEY) as running:
        yield running


@pytest.fixture
def screen():
    return "desktop"


@contextmanager
def opened(browser, screen, service):
    """Fails the test on a script error, or on a request for another host."""
    faults, url = [], service.url
    with ExitStack() as stack:
        if screen == "phone" and shutil.which("nginx"):
            url = stack.enter_context(drills.gateway(service, service))
        permissions = ["clipboard-read", "clipboard-write"]
        context = browser.new_context(base_url=url, permissions=permissions, **SCREENS[screen])
        stack.enter_context(context).route(
            re.compile(r"^(?!http://127\.0\.0\.1:)"),
            lambda route: faults.append(route.request.url) or route.abort(),
        )
        context.on("weberror", lambda fault: faults.append(fault.error))
        yield context.new_page()
    assert not faults


@pytest.fixture
def page(browser, screen, server):
    with opened(browser, screen, server) as page:
        yield page


@pytest.fixture
def guarded_page(browser, screen, guarded):
    with opened(browser, screen, guarded) as page:
        yield page


def give_key(page, key):
    page.get_by_label("Key", exact=True).fill(key)
    page.keyboard.press("Enter")


def compare(page, typed, first, second):
    for label, text in (("Word", typed), ("First sentence", first), ("Second sentence", second)):
        page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")
    expect(page.locator(".side .prose")).to_have_text([first, second])


@both_screens
def test_compare_lets_an_occurrence_be_tapped(page):
    twice = "🎣 The bank approved my loan. Reeds grow by the river, all along its muddy bank."
    visit(page, "compare", word="bank", sentence1=twice, sentence2="The bank raised its fees.")
    expect(page.locator(".verdict h2")).to_have_text("The same meaning")
    word(page.locator(".side").first, "bank").last.click()
    expect(page.locator(".verdict h2")).to_have_text("Different meanings")
    expect(word(page.locator(".side").first, "bank").last).to_be_focused()
    page.reload()
    expect(page.locator(".verdict h2")).to_have_text("Different meanings")
    assert [row["start"] for row in downloaded_rows(page)] == [str(twice.rindex("bank")), "4"]
    assert fits_the_width(page)


@both_screens
def test_compare_matches_forms_as_a_reader_would(page):
    visit(page, "compare")
    marked = page.locator(".side .match")
    compare(page, "banks", "Both banks were muddy.", "My bank raised its fees.")
    expect(marked).to_have_text(["banks", "bank"])
    compare(page, "bank", "Banking is a dull career, said the man at the bank.", "Banks lend.")
    expect(marked).to_have_text(["bank", "Banks"])
    compare(page, "fox", "The fox ran.", "A vixen slept.")
    expect(page.locator(".side").last).to_contain_text("“fox” is not in this sentence")
    word(page, "vixen").click()
    expect(page.locator(".verdict")).to_be_visible()


@both_screens
def test_compare_lets_any_word_be_tapped_and_keeps_the_other_choice(page):
    watch = "He watched the game and checked his watch."
    visit(page, "compare", word="watch", sentence1=watch, sentence2="We watch films.")
    word(page, "watched").click()
    expect(page.locator(".verdict h2")).to_have_text("The same meaning")
    word(page, "films").click()
    expect(page.locator(".verdict h2")).to_have_text("Different meanings")
    assert is_uncovered(page.locator(".verdict h2"))
    page.get_by_label("Second sentence", exact=True).fill("They watch birds.")
    page.keyboard.press("Enter")
    expect(page.locator(".side .chosen")).to_have_text(["watched", "watch"])


def test_a_word_with_no_sense_is_not_said_to_differ_in_meaning(page):
    visit(page, "compare", word="zorble", sentence1="A zorble ran.", sentence2="We zorble it.")
    expect(page.locator(".verdict h2")).to_contain_text("sed alike")
    expect(page.get_by_role("note")).to_contain_text("not on the dictionary's senses")


@both_screens
def test_nothing_that_is_typed_is_lost(page):
    visit(page, "senses", text=RIVER, at=RIVER.index("heron"))
    (text := page.get_by_label("Text", exact=True)).fill("Not yet sent.")
    page.locator("#detail a").first.click()
    expect(page.locator(".map")).to_be_visible()
    page.go_back()
    expect(page.locator(".prose")).to_have_text(RIVER)
    expect(text).to_have_value("Not yet sent.")
    page.get_by_role("link", name="Compare").click()
    (first := page.get_by_label("First sentence")).fill("Nor this.")
    word(page, "fees").click()
    expect(page.locator(".side .chosen").last).to_have_text("fees")
    expect(first).to_have_value("Nor this.")
    page.get_by_role("link", name="Read", exact=True).click()
    expect(text).to_have_value("Not yet sent.")


@every_screen
def test_the_definition_is_in_view_at_the_end_of_a_text(page):
    visit(page, "senses", text="\n\n".join([*[RIVER] * 12, "They made a run, and cut the line."]))
    for written in ("made", "run", "cut", "line"):
        word(page, written).evaluate("word => { scrollTo(0, 1e6); word.click(); }")
        expect(page.locator("#detail .relations")).to_be_attached()
        assert is_uncovered(page.locator("#detail .definition").first)


@both_screens
def test_back_returns_to_the_place_in_a_list(page):
    visit(page, "neighbours", key="run")
    (link := page.locator(".senses a").nth(40)).click()
    expect(page.locator(".map")).to_be_visible()
    page.go_back()
    expect(link).to_be_in_viewport()


def test_explore_keeps_its_language(page):
    visit(page, "neighbours", key="gato", lang="es")
    page.locator(".senses a").first.click()
    expect(page.locator(".map")).to_be_visible()
    expect(page.locator("[name=lang]")).to_have_value("es")


@both_screens
def test_the_menus_come_once_a_hung_service_answers(page):
    held = []
    page.route(re.compile("/(info|disambiguate)$"), lambda call: held.append(call))
    visit(page, "senses", text=RIVER)
    expect(page.get_by_role("status")).to_be_in_viewport()
    page.route(re.compile("/(info|disambiguate)$"), lambda call: call.continue_())
    page.get_by_role("button", name="Find senses").click()
    expect(page.get_by_label("Translate into")).to_be_visible(timeout=30_000)


@pytest.mark.parametrize("screen", ["phone"])
@pytest.mark.parametrize("key", ["internationalization.n.01", "run.v.01"])
def test_a_map_breaks_no_word_and_repeats_no_label(page, key):
    visit(page, "neighbours", key=key)
    expect(labels := page.locator(".map a")).to_have_count(12)
    assert_readable(labels, page.locator(".map"))
    assert labels.first.evaluate("label => getComputedStyle(label).overflowWrap") == "normal"
    assert len({text.rpartition(" ")[0] for text in labels.all_inner_texts()}) == 12


def test_a_word_shows_its_base_form_and_a_text_gives_its_vocabulary(page):
    visit(page, "senses", text="Herons flew. A heron landed.", at=7)
    expect(page.locator("#detail .base")).to_have_text("Base form: fly")
    rows = downloaded_rows(page, "Download vocabulary")
    assert [(row["lemma"], row["count"]) for row in rows] == [
        ("heron", "2"),
        ("fly", "1"),
        ("land", "1"),
    ]
    assert rows[1]["sentence"] == "Herons flew."


def test_another_language_is_said_to_be_less_accurate(page, server):
    answer = {"words": server.words("Herons fly."), "warnings": []}
    page.route("**/disambiguate", lambda call: call.fulfill(json=answer))
    visit(page, "senses", text="Herons fly.", lang="es")
    expect(page.get_by_role("note")).to_contain_text("less accurately")


@both_screens
def test_the_definition_stays_in_view_in_a_long_text(page):
    visit(page, "senses", text="\n\n\n".join([RIVER] * 16))
    heron, definition = word(page, "heron").nth(8), page.locator("#detail .definition").first
    heron.evaluate("word => word.scrollIntoView({block: 'center'})")
    heron.click()
    expect(page.locator("#detail .relations")).to_contain_text("wading bird")
    assert is_uncovered(heron)
    assert is_uncovered(definition)
    page.evaluate("scrollBy(0, 300)")
    assert is_uncovered(definition)
    assert fits_the_width(page)
    page.reload()
    expect(heron).to_have_attribute("aria-current", "true")
    assert is_uncovered(heron)


@both_screens
def test_a_map_can_be_read_and_followed(page):
    visit(page, "neighbours", key="km/h")
    page.locator(".senses a").click()
    expect(page.get_by_label("Word, sense key")).to_have_value("km/h%1:28:00::")
    visit(page, "neighbours", key="depository_financial_institution.n.01")
    expect(page.locator(".map strong")).to_have_text("depository financial institution")
    expect(page.locator(".map a")).to_have_count(12)
    assert_readable(page.locator(".map a, .map strong"), page.locator(".map"))
    assert fits_the_width(page)
    last = downloaded_rows(page)[-1]
    page.locator(".map a").last.click()
    expect(page.locator(".definition").first).to_have_text(last["definition"])
    assert is_uncovered(page.locator(".definition").first)


@both_screens
def test_an_address_restores_the_text_and_the_word(page):
    text, urls = "A heron & 100% of #reeds + more?\nIt flew.", []
    page.context.on("request", lambda request: urls.append(request.url.partition("#")[0]))

    def assert_restored(page):
        expect(page.locator("#detail h2")).to_have_text("flew")
        expect(page.get_by_label("Text", exact=True)).to_have_value(text)

    page.goto("/")
    page.get_by_label("Text", exact=True).fill(text)
    page.get_by_role("button", name="Find senses").click()
    word(page, "flew").click()
    link = copied_by(page.get_by_role("button", name="Copy link"))
    page.locator("#detail a").first.click()
    expect(page.locator(".map")).to_be_visible()
    page.go_back()
    assert_restored(page)
    page.get_by_role("link", name="Compare").click()
    page.get_by_role("link", name="Read", exact=True).click()
    assert_restored(page)
    other = page.context.new_page()
    other.goto(link)
    assert_restored(other)
    assert not [url for url in urls if "reeds" in url]


@both_screens
def test_a_wrong_key_gets_another_try_and_the_right_one_is_never_shown(guarded_page):
    page = guarded_page
    visit(page, "senses", text=RIVER)
    expect(page.get_by_role("alert")).to_contain_text("needs a key")
    for wrong in ("sesame", "sésame-ő"):
        give_key(page, wrong)
        expect(page.get_by_role("alert")).to_contain_text("That key was not accepted")
    give_key(page, KEY)
    expect(word(page, "heron")).to_be_visible()
    curl = copied_by(page.get_by_role("button", name="Copy curl"))
    assert "$METASENSE_API_KEY" in curl
    assert KEY not in curl + page.content() + page.evaluate("decodeURIComponent(location.href)")


@both_screens
def test_failures_are_told_plainly_and_the_text_is_kept(page):
    failures = {
        "not available just now": lambda call: call.fulfill(status=502, body="<h1>Bad Gateway"),
        "did not give a proper answer": lambda call: call.fulfill(body="<h1>Sign in"),
        "cannot be reached": lambda call: call.abort(),
    }
    held = []
    page.clock.install()
    page.route("**/disambiguate", lambda call: held.append(call))
    with page.expect_request("**/disambiguate"):
        visit(page, "senses", text=RIVER)
    page.clock.fast_forward("02:00")
    expect(page.get_by_role("alert")).to_contain_text("took too long")
    for message, fail in failures.items():
        page.route("**/disambiguate", fail)
        page.get_by_role("button", name="Try again").click()
        expect(page.get_by_role("alert")).to_contain_text(message)
    page.unroute("**/disambiguate")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".prose")).to_have_text(RIVER)
    expect(page.get_by_role("alert")).to_be_hidden()


@both_screens
def test_the_keyboard_moves_among_words_and_reaches_the_panel(page):
    visit(page, "senses", text="A cat.")
    page.get_by_label("Text", exact=True).fill("Herons eat fish.\nOtters eat crabs.")
    page.keyboard.press("Control+Enter")
    expect(word(page, "Herons")).to_be_focused()
    moves = {"ArrowDown": "Otters", "ArrowLeft": "fish", "End": "crabs", "Home": "Herons"}
    for key, reached in (moves | {"ArrowRight": "eat"}).items():
        page.keyboard.press(key)
        expect(page.locator("#detail h2")).to_have_text(reached)
    for key in ("Enter", "Tab"):
        page.keyboard.press(key)
        expect(page.locator("#detail")).to_be_focused()
        page.keyboard.press("Escape")
        expect(word(page, "eat").first).to_be_focused()


def test_markup_stays_text_and_results_can_be_taken_away(page, server):
    text = "🎣🎣 <img src=x onerror=alert(1)> I'd caught a bass."
    visit(page, "senses", text=text)
    word(page, "bass").click()
    assert page.locator(".prose").text_content() == text
    assert page.locator("main img").count() == 0
    words = server.words(text, top_k=8)
    key = words[-1]["sense"]["key"]
    page.locator("#detail summary", has_text="Keys").first.click()
    assert copied_by(page.get_by_role("button", name=f"Copy {key}")) == key
    command = copied_by(page.get_by_role("button", name="Copy curl"))
    curl = subprocess.run(command, shell=True, capture_output=True, check=True)
    assert json.loads(curl.stdout)["words"] == words
    assert downloaded_rows(page)[-1]["key"] == key

    visit(page, "compare", word="bank", sentence1='=1+1, "bank"', sentence2="@me é bank")
    expect(page.locator(".verdict")).to_be_visible()
    sentences = [row["sentence"] for row in downloaded_rows(page)]
    assert sentences == ['\'=1+1, "bank"', "'@me é bank"]


def test_punctuation_stays_beside_its_word(page):
    visit(page, "senses", text="(herons), " * 12)
    expect(page.locator(".word")).to_have_count(12)
    strays = page.locator(".prose").evaluate("""prose => {
        const top = (node, at) => {
            const range = new Range();
            range.setStart(node, at);
            range.setEnd(node, at + 1);
            return range.getBoundingClientRect().top;
        };
        const strays = [];
        for (let width = 120; width < 300; width += 3) {
            prose.style.width = `${width}px`;
            for (const word of prose.children) {
                const before = word.previousSibling;
                const tops = [top(before, before.length - 1), top(word.nextSibling, 1)];
                if (tops.some(other => other !== top(word.firstChild, 0))) strays.push(width);
            }
        }
        return strays;
    }""")
    assert strays == []


def test_a_split_phrase_is_one_word(page):
    sentence = "I will pick you up at noon."
    visit(page, "senses", text=sentence)
    page.locator(".word", has_text="up").click()
    expect(page.locator(".chosen")).to_have_text(["pick", "up"])
    expect(page.locator("#detail h2")).to_have_text("pick … up")
    visit(page, "compare", word="pick up", sentence1=sentence, sentence2="She picked up the pen.")
    expect(page.locator(".side .chosen")).to_have_text(["pick", "up", "picked up"])
    assert [row["lemma"] for row in downloaded_rows(page)] == ["pick_up", "pick_up"]


def test_a_meaning_leads_and_unlikely_ones_are_left_out(page, server):
    visit(page, "senses", text=RIVER, at=RIVER.index("bank"))
    (bank,) = server.words(RIVER, [{"word": "bank"}], top_k=8)
    sure = bank["sense"]["meaning_confidence"]
    assert any(other["meaning_confidence"] < 0.005 for other in bank["alternatives"])
    figures = page.locator("#detail .figure")
    expect(figures.first).to_have_text(">99%" if sure > 0.99 else f"{sure:.0%}")
    assert figures.count() < 8


def test_modern_senses_are_given_and_marked(page):
    visit(page, "senses", text="She posted a selfie.", at=13)
    expect(page.locator("#detail .sense").first).to_contain_text("modern, model-written")
    page.locator("#detail a").first.click()
    expect(page.locator(".map strong")).to_have_text("selfie")


def test_warnings_and_no_sense_fits_are_worded_for_a_reader(page):
    def doubt(answer):
        first = answer["words"][0]
        first.update(sense=None, alternatives=[first["sense"]], reason_code="no_sense_fits")
        answer["warnings"] = [{"code": "not_english", "message": "Name it with `lang`."}]

    alter_answers(page, "disambiguate", doubt)
    visit(page, "senses", text="A heron flew.")
    expect(page.get_by_role("note")).to_contain_text("does not look like English")
    expect(page.locator("#detail .reason")).to_contain_text("No sense fits")
    expect(page.locator("#detail li")).to_contain_text("heron")


def test_senses_are_translated_and_another_language_is_read(guarded_page):
    page = guarded_page
    visit(page, "neighbours", key="bank.n.01")
    give_key(page, KEY)
    page.get_by_label("Translate into").select_option(label="Spanish")
    expect(page.locator(".translations").first).to_contain_text("Spanish: orilla")

    page.get_by_role("link", name="Read", exact=True).click()
    expect(page.locator(".word").first).to_be_visible()
    # The multilingual encoder is a download.
    page.route("**/disambiguate", lambda call: call.fulfill(json={"words": [], "warnings": []}))
    with page.expect_request("**/disambiguate") as asked:
        page.locator("[name=lang]").select_option(label="Spanish")
    assert asked.value.post_data_json.items() >= {"lang": "es", "translate": "es"}.items()
    expect(page.locator("#result")).to_contain_text("no words to look up")


def test_compare_finds_the_translation_in_a_second_language(guarded_page):
    def read_as_english(call):
        """The multilingual encoder is a download."""
        bodies.append(call.request.post_data)
        call.continue_(post_data=re.sub(r',"lang2?":"es"', "", call.request.post_data))

    page, bodies = guarded_page, []
    page.route(re.compile("/(wic|batch)$"), read_as_english)
    visit(page, "compare", word="bank", sentence1=RIVER, sentence2="A muddy orilla.", lang2="es")
    give_key(page, KEY)
    expect(page.locator(".side .chosen")).to_have_text(["bank", "orilla"])
    assert json.loads(bodies[-1]).items() >= {"word2": "orilla", "lang2": "es"}.items()


def test_the_api_docs_render_offline(page):
    page.goto("/docs")
    expect(page.locator(".opblock-summary-path").first).to_contain_text("disambiguate")
    expect(page.get_by_role("link", name="Back to the page")).to_be_visible()
