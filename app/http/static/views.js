// Each view turns its form's fields into an element. `ask(path, body?)` calls the service.
import { card, element, linkTo, senseList, shape, spaced, wordCard } from "./dom.js";

async function senses({ text }, ask) {
  const { words } = await ask("disambiguate", { text, top_k: 10 });
  // The service counts code points, and JavaScript's strings count UTF-16 units.
  const characters = Array.from(text);
  const tagged = element("div", { class: "card tagged" });
  const detail = element("div", { id: "detail", "aria-live": "polite" });
  let done = 0;
  const buttons = words.map((word) => {
    const name = word.sense?.name ?? "no sense";
    const button = element("button", { class: `word ${word.sense?.pos ?? ""}`, "data-name": name }, word.text);
    button.addEventListener("click", () => {
      tagged.querySelector("[aria-pressed]")?.removeAttribute("aria-pressed");
      button.setAttribute("aria-pressed", "true");
      detail.replaceChildren(wordCard(word));
    });
    tagged.append(characters.slice(done, word.start).join(""), button);
    done = word.end;
    return button;
  });
  tagged.append(characters.slice(done).join(""));
  buttons[0]?.click();
  if (!words.length) detail.append(card("No content words were found."));
  return element("div", { class: "columns" }, tagged, detail);
}

async function compare(fields, ask) {
  const answer = await ask("wic", fields);
  const verdict = answer.same_sense ? "The same sense" : "Different senses";
  return element("div", {},
    card(verdict, `The probability that the sense is the same is ${answer.probability.toFixed(2)}.`),
    element("div", { class: "columns" },
      wordCard(answer.first, fields.sentence1), wordCard(answer.second, fields.sentence2)));
}

function neighbourMap(centre, others) {
  const similarities = others.map((sense) => sense.similarity);
  const nearest = Math.max(...similarities);
  const range = nearest - Math.min(...similarities) || 1;
  const dot = (sense, x, y, r) =>
    shape("a", { href: linkTo("neighbours", { key: sense.key }), class: sense.pos },
      shape("title", {}, sense.definition ?? sense.key),
      shape("circle", { cx: x, cy: y, r }),
      shape("text", { x, y: y - r - 4 }, spaced(sense.lemma).slice(0, 20)));
  const places = others.map((sense, rank) => {
    // The golden angle keeps senses of like rank far apart.
    const angle = rank * 2.39996;
    const distance = 85 + (105 * (nearest - sense.similarity)) / range;
    return [0.85 * distance * Math.cos(angle), distance * Math.sin(angle)];
  });
  return shape("svg", { class: "map", viewBox: "-225 -220 450 430", role: "group", "aria-label": "Map" },
    places.map(([x2, y2]) => shape("line", { x2, y2 })),
    others.map((sense, rank) => dot(sense, ...places[rank], 5)),
    dot(centre, 0, 0, 9));
}

async function neighbours({ key }, ask) {
  const listed = await ask(`senses?${new URLSearchParams({ lemma: key })}`);
  if (listed.senses.length && !listed.senses.some((sense) => sense.key === key)) {
    return card("Choose a sense", senseList(listed.senses));
  }
  const answer = await ask(`senses/${encodeURIComponent(key.trim())}/neighbours?k=30&exclude=synset`);
  const bySynset = new Map();
  for (const sense of answer.neighbours) if (!bySynset.has(sense.synset)) bySynset.set(sense.synset, sense);
  const others = [...bySynset.values()].slice(0, 14);
  return element("div", { class: "columns" },
    card("This sense", senseList([answer.sense]), neighbourMap(answer.sense, others),
      element("small", {}, "Nearer the centre is more similar. Directions mean nothing.")),
    card("Nearest in meaning", senseList(others)));
}

export const views = new Map(Object.entries({ senses, compare, neighbours }));
