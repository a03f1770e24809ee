// A sense among its neighbours. Each label has a cell of a grid, so none can cover another.
import { element, shape } from "./dom.js";
import { senseLink } from "./senses.js";
import { spaced } from "./wording.js";

// How far each ring's labels stand from the middle line, in percent of the width.
const INSETS = [11, 8, 3];
const CORNERS = [[-1, -1], [1, -1], [-1, 1], [1, 1]];
export const MAP_PLACES = INSETS.length * CORNERS.length;

export function senseMap(centre, neighbours, fields) {
  const middleRow = Math.ceil(neighbours.length / CORNERS.length) + 1;
  const rows = 2 * middleRow - 1;
  const lines = shape("svg", { "aria-hidden": "true" });
  const labels = neighbours.map((sense, rank) => {
    const ring = Math.floor(rank / CORNERS.length);
    const [across, down] = CORNERS[rank % CORNERS.length];
    const row = middleRow + down * (ring + 1);
    lines.append(shape("line", {
      x1: "50%", y1: "50%", x2: `${50 + across * INSETS[ring]}%`, y2: `${(100 * (row - 0.5)) / rows}%`,
      "stroke-width": INSETS.length - ring,
    }));
    const label = senseLink(sense, fields, spaced(sense.lemma), " ", element("small", {}, sense.similarity.toFixed(2)));
    label.classList.add(across < 0 ? "left" : "right");
    label.style.gridRow = row;
    // A margin's percentage is of its cell, which is half the map.
    label.style.setProperty("--inset", `${2 * INSETS[ring]}%`);
    return label;
  });
  const middle = element("strong", { class: centre.pos }, spaced(centre.lemma));
  middle.style.gridRow = middleRow;
  const map = element("div", { class: "map", role: "group", "aria-label": "Map" }, lines, middle, labels);
  map.style.gridTemplateRows = `repeat(${rows}, 1fr)`;
  return map;
}
