// A sense among its neighbours. Each label has a cell of a grid, so none can cover another.
import { element, shape } from "./dom.js";
import { senseLink } from "./senses.js";
import { spaced } from "./wording.js";

// How far each ring's labels stand from the middle line, in percent of the width.
const INSETS = [11, 8, 3];
const CORNERS = [[-1, -1], [1, 1], [1, -1], [-1, 1]];
export const MAP_PLACES = INSETS.length * CORNERS.length;
// On a phone each label has a whole row, so that no word needs to be broken.
const narrow = matchMedia("(max-width: 30rem)");

/** Gives each sense a word that no nearer one has: a synonym, or else its own with a number. */
function distinctNames(senses) {
  const counts = new Map();
  return senses.map(({ lemma, synonyms }) => {
    const name = spaced([lemma, ...synonyms].find((word) => !counts.has(spaced(word))) ?? lemma);
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return counts.get(name) > 1 ? `${name} (${counts.get(name)})` : name;
  });
}

export function senseMap(centre, neighbours, fields) {
  const inARow = narrow.matches ? 1 : 2;
  const middleRow = Math.ceil(neighbours.length / (2 * inARow)) + 1;
  const rows = 2 * middleRow - 1;
  const lines = shape("svg", { "aria-hidden": "true" });
  const [centreName, ...names] = distinctNames([centre, ...neighbours]);
  const labels = neighbours.map((sense, rank) => {
    const ring = Math.floor(rank / CORNERS.length);
    const [across, down] = CORNERS[rank % CORNERS.length];
    const row = middleRow + down * (Math.floor(rank / (2 * inARow)) + 1);
    const reach = narrow.matches ? 35 : INSETS[ring];
    lines.append(shape("line", {
      x1: "50%", y1: "50%", x2: `${50 + across * reach}%`, y2: `${(100 * (row - 0.5)) / rows}%`,
      "stroke-width": INSETS.length - ring,
    }));
    const label = senseLink(sense, fields, names[rank], " ", element("small", {}, sense.similarity.toFixed(2)));
    label.classList.add(across < 0 ? "left" : "right");
    label.style.gridRow = row;
    // A margin's percentage is of its cell, which is half the map.
    label.style.setProperty("--inset", `${2 * INSETS[ring]}%`);
    return label;
  });
  const middle = element("strong", { class: centre.pos }, centreName);
  middle.style.gridRow = middleRow;
  const map = element("div", { class: narrow.matches ? "map narrow" : "map", role: "group", "aria-label": "Map" },
    lines, middle, labels);
  map.style.gridTemplateRows = `repeat(${rows}, 1fr)`;
  return map;
}
