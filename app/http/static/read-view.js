// Read: a text with its words marked, and a panel for the chosen one.
import { vocabulary, wordColumns } from "./csv.js";
import { announce, element } from "./dom.js";
import { markedText, slicer, wordText } from "./marked-text.js";
import { exampleList, relationList, warningList, wordSenses } from "./senses.js";
import { getOfSense, optionsOf, post } from "./service.js";
import { PARTS_OF_SPEECH, reasonText, spaced } from "./wording.js";

const TOP_K = 8;
// A held arrow key should not ask about every word that it passes.
const SETTLE_MS = 120;
// As in results.css.
const sideBySide = matchMedia("(min-width: 48rem)");

/** Fills itself once the service answers. */
function examplesAndRelations({ key }, { ask, fields }) {
  const node = element("div");
  setTimeout(async () => {
    if (!node.isConnected) return;
    try {
      const { sense, related } = await ask(getOfSense(key, "related"));
      node.append(element("div", {}, exampleList(sense), relationList(related, fields)));
    } catch {
      node.append(element("small", {}, "Its examples and related senses could not be loaded."));
    }
  }, SETTLE_MS);
  return node;
}

const legend = () => element("div", { class: "legend" },
  element("p", {},
    Object.entries(PARTS_OF_SPEECH).map(([pos, name]) => element("span", { class: pos }, name)),
    element("span", { class: "senseless" }, "no sense")),
  element("p", { id: "key-help" }, "Arrows move among words. Enter goes to the senses, and Escape comes back."));

const baseForm = ({ text, lemma }) => lemma && spaced(lemma).toLowerCase() !== text.toLowerCase()
  && element("p", { class: "base" }, "Base form: ", element("bdi", {}, spaced(lemma)));

export async function readView(page) {
  const { text, at, lang } = page.fields;
  const request = post("disambiguate", { text, top_k: TOP_K, ...optionsOf(page.fields) });
  const { words, warnings } = await page.ask(request);
  const slice = slicer(text);
  const rows = words.map((word) => wordColumns(word, wordText(word, slice)));
  if (!words.length) {
    const nothing = element("p", { class: "card" }, "This text has no words to look up.");
    return { node: element("div", {}, warningList(warnings), nothing), request, rows };
  }

  const panel = element("aside", { id: "detail", class: "card", tabindex: 0, "aria-label": "Senses of the chosen word" });
  const { node: prose, marks, setChosen } = markedText(text, words, {
    label: "Words", lang, onChoose: choose, onMove: choose, onEnter: enterPanel,
  });
  prose.setAttribute("aria-describedby", "key-help");
  let current = words.findIndex((word) => String(word.start) === at);

  function display(index) {
    const word = words[index];
    setChosen(index);
    panel.replaceChildren(!word ? element("small", {}, "Tap an underlined word to see what it means.") : element("div", {},
      element("div", { class: "title" },
        element("div", { lang: lang || null }, element("h2", {}, wordText(word, slice)), baseForm(word)),
        element("button", { class: "close", click: close }, "Close")),
      wordSenses(word, page, word.sense && examplesAndRelations(word.sense, page))));
    panel.scrollTop = 0;
  }

  function choose(index) {
    const word = words[current = index];
    display(index);
    page.remember({ at: word.start });
    marks[index].scrollIntoView({ block: "nearest" });
    announce(word.sense ? word.sense.definition ?? word.sense.key : reasonText(word.reason_code));
  }

  function enterPanel(index) {
    choose(index);
    panel.focus({ preventScroll: true });
  }

  const leavePanel = () => marks[Math.max(current, 0)].focus();

  function close() {
    display(null);
    page.remember({ at: null });
    leavePanel();
  }

  panel.addEventListener("keydown", ({ key }) => key === "Escape" && leavePanel());
  // On a phone the panel lies over the text, so it waits for a tap.
  display(current < 0 && sideBySide.matches ? 0 : current);
  const node = element("div", {}, warningList(warnings, lang),
    element("div", { class: "reader" }, element("div", { class: "card" }, prose, legend()), panel));
  return { node, request, rows, vocabulary: vocabulary(words, slice), focus: marks[Math.max(current, 0)], restored: current >= 0 };
}
