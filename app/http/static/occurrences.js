// Where a typed word stands in a sentence, in any of its forms.
import { Failure, optionsOf, post } from "./service.js";
import { PARTS_OF_SPEECH } from "./wording.js";

const MOST_SENSES = 50;
const folded = (text) => text.trim().toLowerCase().replace(/\s+/g, "_");
const overlap = (one, other) => one.start < other.end && other.start < one.end;

/** "banks" gives "bank" too. For a sentence in another language, these are its translations. */
async function lemmasOf(word, from, to, { ask }) {
  const translate = from === to ? "" : to || "en";
  // A lookup in /senses would stop at the surname Banks. A text of one word gives every reading.
  const targets = Object.keys(PARTS_OF_SPEECH).map((pos) => ({ start: 0, end: Array.from(word).length, pos }));
  const options = optionsOf({ lang: from, translate });
  const { words } = await ask(post("disambiguate", { text: word, targets, top_k: MOST_SENSES, ...options }));
  const senses = words.flatMap(({ sense, alternatives }) => [sense, ...alternatives]).filter(Boolean);
  // A sense's lemma is always the English one.
  const own = [word, ...(from ? words : senses).map(({ lemma }) => lemma)];
  const lemmas = translate ? senses.flatMap((sense) => sense.translations) : own;
  return [...new Set(lemmas.filter(Boolean).map(folded))];
}

function wordsOf({ words, error }) {
  // The service refuses a target that is not in the text.
  if (error && error.code !== "invalid_request") throw new Failure(error);
  return words ?? [];
}

/**
 * `uses` are all the sentence's words in order, and `matches` those that are forms of the typed one.
 * `likeliest` is the first match that is spelled as typed, or else the first.
 */
export async function occurrences(word, wordLang, text, lang, page) {
  const lemmas = await lemmasOf(word, wordLang, lang, page);
  const item = { text, top_k: 1, ...optionsOf({ lang }) };
  const searched = wordLang === lang ? lemmas : [];
  const items = [item, ...searched.map((lemma) => ({ ...item, targets: [{ word: lemma.replaceAll("_", " ") }] }))];
  const { results: [whole, ...searches] } = await page.ask(post("disambiguate/batch", { items }));
  const forms = searches.flatMap(wordsOf);
  if (whole.error && !forms.length) throw new Failure(whole.error);

  const read = whole.words ?? [];
  const isTyped = (use) => folded(use.text) === folded(word) && use.spans.length === 1;
  const typed = forms.filter(isTyped);
  // Beside the noun "bank", "banks" is a second use and "banking" is not.
  const isAlike = (use) => !typed.length || typed.some(({ pos }) => pos === use.pos);
  const inflected = read.filter((use) => lemmas.includes(folded(use.lemma ?? "")) && isAlike(use));
  const sure = [...typed, ...inflected];
  const found = (sure.length ? sure : forms)
    .filter((use, index, all) => all.findIndex((other) => overlap(use, other)) === index)
    .sort((one, other) => one.start - other.start);
  const others = read.filter((use) => !found.some((match) => overlap(use, match)));
  const uses = [...found, ...others].sort((one, other) => one.start - other.start);
  return { uses, matches: found, likeliest: found.find(isTyped) ?? found[0] };
}
