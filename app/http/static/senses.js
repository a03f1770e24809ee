// How senses look, in every view. `fields` are the address's, whose options links carry on.
import { senseAddress } from "./address.js";
import { copyButton } from "./clipboard.js";
import { element } from "./dom.js";
import {
  PARTS_OF_SPEECH, RELATIONS, languageName, percent, reasonText, spaced, warningText,
} from "./wording.js";

const MODERN_INVENTORY = "MetaSense modern senses";
// Anything less would be shown as 0%.
const LEAST_SHOWN = 0.005;
const MOST_LEMMAS = 4;
const MOST_EXAMPLES = 3;
const MOST_LINKS = 6;
const MOST_TRANSLATIONS = 5;

export const senseLink = (sense, fields, ...content) =>
  element("a", { href: senseAddress(sense.key, fields), class: sense.pos, title: sense.definition }, content);

function score({ confidence, similarity }) {
  if (confidence === undefined && similarity === undefined) return null;
  const [label, figure] = confidence === undefined
    ? ["Similarity", similarity.toFixed(2)] : ["Confidence", percent(confidence)];
  return element("span", { class: "score", title: label },
    element("progress", { value: Math.max(confidence ?? similarity, 0), "aria-hidden": "true" }),
    element("span", { class: "unseen" }, `${label} `), element("span", { class: "figure" }, figure));
}

function translations(sense, { translate }) {
  if (!sense.translations) return null;
  const words = sense.translations.slice(0, MOST_TRANSLATIONS).map(spaced).join(", ");
  return element("p", { class: "translations" },
    element("small", {}, `${languageName(translate)}: `),
    words ? element("bdi", { lang: translate }, words) : element("small", {}, "no word is listed"));
}

export function senseEntry(sense, fields, ...details) {
  const lemmas = [sense.lemma, ...sense.synonyms].slice(0, MOST_LEMMAS).map(spaced).join(", ");
  return element("div", { class: `sense ${sense.pos ?? ""}` },
    element("div", { class: "heading" },
      element("span", {},
        senseLink(sense, fields, lemmas), " ", element("small", {}, PARTS_OF_SPEECH[sense.pos]), " ",
        sense.usage.map((label) => [element("small", { class: "badge" }, label), " "]),
        sense.inventory === MODERN_INVENTORY && element("small", { class: "badge" }, "modern, model-written")),
      score(sense)),
    element("p", { class: "definition" }, sense.definition),
    translations(sense, fields),
    details,
    element("details", {}, element("summary", {}, "Keys"), element("p", { class: "keys" },
      sense.name !== sense.key && element("code", {}, sense.name),
      sense.ili && element("code", {}, sense.ili),
      element("span", {}, element("code", {}, sense.key), copyButton(sense.key)))));
}

export const senseList = (senses, fields) =>
  element("ol", { class: "senses" }, senses.map((sense) => element("li", {}, senseEntry(sense, fields))));

export const exampleList = ({ examples }) => examples.length > 0 && element("ul", { class: "examples", "aria-label": "Examples" },
  examples.slice(0, MOST_EXAMPLES).map((example) => element("li", {}, element("q", {}, example))));

function relationLinks(senses, fields) {
  const links = senses.map((sense) => senseLink(sense, fields, spaced(sense.lemma)));
  const listed = (some) => some.flatMap((link, index) => [index > 0 && ", ", link]);
  if (links.length <= MOST_LINKS + 1) return listed(links);
  function showAll({ target }) {
    target.parentElement.replaceChildren(element("span", {}, listed(links)));
    links[MOST_LINKS].focus();
  }
  return [
    listed(links.slice(0, MOST_LINKS)), " ",
    element("button", { class: "copy", click: showAll }, `${links.length - MOST_LINKS} more`),
  ];
}

export function relationList(related, fields) {
  const kinds = [...new Set(related.map(({ kind }) => kind))];
  return kinds.length > 0 && element("dl", { class: "relations" }, kinds.map((kind) => [
    element("dt", {}, RELATIONS[kind] ?? kind),
    element("dd", {}, relationLinks(related.filter((sense) => sense.kind === kind), fields)),
  ]));
}

const asMeaning = (sense) => ({ ...sense, confidence: sense.meaning_confidence });

/** A word's meaning or the reason for having none, its finer senses, and then its other meanings. */
export function wordSenses({ sense, alternatives, reason_code: reason }, { fields }, ...details) {
  const finer = alternatives.filter((other) => other.meaning === sense?.meaning && other.confidence >= LEAST_SHOWN);
  const isFirstOfItsMeaning = (other) => alternatives.find(({ meaning }) => meaning === other.meaning) === other;
  const others = alternatives.filter((other) => other.meaning !== sense?.meaning && isFirstOfItsMeaning(other))
    .map(asMeaning).filter(({ confidence }) => confidence >= LEAST_SHOWN);
  return [
    sense ? senseEntry(asMeaning(sense), fields, details) : element("div", { class: "reason" }, element("p", {}, reasonText(reason))),
    finer.length > 0 && element("details", { class: "finer" },
      element("summary", {}, "Its finer senses"), senseList([sense, ...finer], fields)),
    others.length > 0 && [
      element("h3", {}, sense ? "Other meanings" : "The nearest meanings"),
      senseList(others, fields),
    ],
  ];
}

const LESS_ACCURATE = { code: "other_language" };

/** With a `lang`, a note says that it is read less well than English. */
export const warningList = (warnings, lang) => [...warnings, ...(lang && lang !== "en" ? [LESS_ACCURATE] : [])]
  .map((warning) => element("p", { class: "notice", role: "note" }, warningText(warning)));
