// Explore: a word's senses, or one sense with its relations and its neighbours.
import { senseColumns } from "./csv.js";
import { card, element } from "./dom.js";
import { MAP_PLACES, senseMap } from "./map.js";
import { exampleList, relationList, senseEntry, senseList } from "./senses.js";
import { Failure, get, getOfSense, nullOn, optionsOf } from "./service.js";

const UNKNOWN = ["unknown_sense", "not_found"];

const senseRow = (sense) => ({ lemma: sense.lemma, pos: sense.pos, ...senseColumns(sense) });

function facts({ supersense, frequency }) {
  const known = [
    supersense && `Class: ${supersense}`,
    frequency > 0 && `Uses counted by WordNet: ${frequency}`,
  ];
  return element("p", { class: "hint" }, known.filter(Boolean).join(" · "));
}

async function oneSense(key, page) {
  const { fields, ask } = page;
  const { translate } = optionsOf(fields);
  const nearRequest = getOfSense(key, "neighbours", { k: MAP_PLACES, exclude: "synset", one_per_synset: true, translate });
  const linkRequest = getOfSense(key, "related", { translate });
  // A sense may have no vector, and a service no WordNet to give relations.
  const [near, linked] = await Promise.all([
    ask(nearRequest).catch(nullOn(...UNKNOWN)),
    ask(linkRequest).catch(nullOn(...UNKNOWN, "not_installed")),
  ]);
  if (!near && !linked) {
    const advice = element("p", {}, `The dictionary has no word or sense “${key}”. Check its spelling.`);
    return { node: card("Nothing found", advice), summary: "Nothing found" };
  }
  const { sense } = near ?? linked;
  const neighbours = near?.neighbours ?? [];
  const node = element("div", {},
    element("div", { class: "columns" },
      card("This sense", senseEntry(sense, fields, exampleList(sense), relationList(linked?.related ?? [], fields), facts(sense))),
      card("Map", neighbours.length > 0 && senseMap(sense, neighbours, fields), element("p", { class: "hint" },
        neighbours.length ? "The nearer the middle, the closer in meaning." : "The service cannot place this sense among others."))),
    neighbours.length > 0 && element("div", { class: "wide" }, card("Nearest in meaning", senseList(neighbours, fields))));
  const rows = neighbours.map((other) => ({ ...senseRow(other), similarity: other.similarity }));
  return { node, request: near ? nearRequest : linkRequest, rows };
}

export async function exploreView(page) {
  const key = page.fields.key.trim();
  if (!key) throw new Failure({ code: "no_word" });
  const request = get("senses", { lemma: key, ...optionsOf(page.fields) });
  const { senses } = await page.ask(request);
  if (!senses.length || senses.some((sense) => sense.key === key)) return oneSense(key, page);
  const node = element("div", { class: "wide" }, card("Choose a sense", senseList(senses, page.fields)));
  return { node, request, rows: senses.map(senseRow) };
}
