// Results as a file that spreadsheets open.
import { element } from "./dom.js";

const FORMULA = /^\s*[=+\-@＝＋－＠]|^[\t\r]/;
// Without it, Excel does not read the file as UTF-8.
const BYTE_ORDER_MARK = "\ufeff";

function cell(value) {
  if (typeof value === "number") return String(value);
  const text = String(value ?? "");
  // The apostrophe keeps a spreadsheet from running the cell.
  return `"${FORMULA.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

/** Every row has the first one's fields. */
export function downloadCsv(name, rows) {
  const lines = [Object.keys(rows[0]), ...rows.map(Object.values)];
  const text = lines.map((line) => `${line.map(cell).join(",")}\r\n`).join("");
  const href = URL.createObjectURL(new Blob([BYTE_ORDER_MARK, text], { type: "text/csv" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const senseColumns = (sense) => ({
  key: sense?.key, name: sense?.name, synset: sense?.synset, definition: sense?.definition,
  inventory: sense?.inventory, translations: sense?.translations?.join("; "),
});

export const wordColumns = (word, text) => ({
  word: text, start: word.start, end: word.end,
  spans: word.spans.map(({ start, end }) => `${start}..${end}`).join(" "),
  lemma: word.lemma, pos: word.pos, ...senseColumns(word.sense),
  confidence: word.sense?.confidence, reason: word.reason_code,
  meaning: word.sense?.meaning, meaning_confidence: word.sense?.meaning_confidence,
});

/** One row for each meaning of each lemma, the commonest first, with its surest sentence. */
export function vocabulary(words, slice) {
  const groups = new Map();
  for (const word of words.filter(({ sense }) => sense)) {
    const name = `${word.sense.meaning} ${word.lemma}`;
    const { count = 0, surest = word } = groups.get(name) ?? {};
    const isSurer = word.sense.meaning_confidence > surest.sense.meaning_confidence;
    groups.set(name, { count: count + 1, surest: isSurer ? word : surest });
  }
  return [...groups.values()].sort((one, other) => other.count - one.count)
    .map(({ count, surest: { lemma, pos, sense, sentence } }) => ({
      lemma: lemma.replaceAll("_", " "), pos, definition: sense.definition,
      translations: sense.translations?.join("; "), usage: sense.usage.join("; "),
      sentence: slice(sentence.start, sentence.end), count, meaning: sense.meaning,
    }));
}
