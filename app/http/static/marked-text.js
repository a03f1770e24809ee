// A text whose words can be chosen. It is one stop for Tab, and arrows move among its words.
import { element } from "./dom.js";

/** The service counts code points, and JavaScript's strings count UTF-16 units. */
export function slicer(text) {
  const characters = Array.from(text);
  return (start, end) => characters.slice(start, end).join("");
}

/** A split phrase reads "picked … up". */
export const wordText = (word, slice) =>
  word.spans.map(({ start, end }) => slice(start, end)).join(" … ");

/** The word on the next line, up (-1) or down (1), that lies nearest across. */
function onNextLine(marks, from, step) {
  const box = (index) => marks[index].getClientRects()[0];
  const middle = (rect) => rect.left + rect.width / 2;
  const sameLine = (one, other) => Math.abs(one.top - other.top) < one.height / 2;
  const origin = box(from);
  const distance = (index) => Math.abs(middle(box(index)) - middle(origin));
  let best = from + step;
  while (marks[best] && sameLine(origin, box(best))) best += step;
  if (!marks[best]) return from;
  for (let next = best + step; marks[next] && sameLine(box(best), box(next)); next += step) {
    if (distance(next) < distance(best)) best = next;
  }
  return best;
}

function destination(key, marks, from) {
  const forward = getComputedStyle(marks[from]).direction === "rtl" ? -1 : 1;
  switch (key) {
    case "ArrowRight": return from + forward;
    case "ArrowLeft": return from - forward;
    case "ArrowDown": return onNextLine(marks, from, 1);
    case "ArrowUp": return onNextLine(marks, from, -1);
    case "Home": return 0;
    case "End": return marks.length - 1;
    default: return null;
  }
}

/**
 * `onChoose(index)` hears taps, `onMove(index)` arrows, and `onEnter(index)` Enter and Space.
 * Words are spans, not buttons: a line may break between a button and its punctuation.
 */
export function markedText(text, words, { label, lang, onChoose, onMove, onEnter = onChoose }) {
  const slice = slicer(text);
  const node = element("div", { class: "prose", role: "group", "aria-label": label, dir: "auto", lang: lang || null });
  const parts = words.map(() => []);
  const owners = new Map();
  const spans = words.flatMap((word, index) => word.spans.map((span) => ({ ...span, index })));
  let done = 0;
  for (const { start, end, index } of spans.sort((one, other) => one.start - other.start)) {
    const { sense } = words[index];
    const from = Math.max(start, done);
    const part = element("span", { class: `word ${sense?.pos ?? "senseless"}`, title: sense?.definition }, slice(from, end));
    node.append(slice(done, from), part);
    parts[index].push(part);
    owners.set(part, index);
    done = Math.max(done, end);
  }
  node.append(slice(done));

  const marks = parts.map(([first]) => first);
  marks.forEach((mark, index) => {
    mark.setAttribute("role", "button");
    mark.tabIndex = index ? -1 : 0;
    if (parts[index].length > 1) mark.setAttribute("aria-label", wordText(words[index], slice));
  });
  let stop = 0;
  let chosen = null;

  function moveStop(index) {
    marks[stop].tabIndex = -1;
    marks[stop = index].tabIndex = 0;
  }

  function setChosen(index) {
    parts[chosen]?.forEach((part) => part.classList.remove("chosen"));
    marks[chosen]?.removeAttribute("aria-current");
    chosen = index;
    if (!marks[index]) return;
    parts[index].forEach((part) => part.classList.add("chosen"));
    marks[index].setAttribute("aria-current", "true");
    moveStop(index);
  }

  for (const type of ["pointerover", "pointerout"]) {
    node.addEventListener(type, ({ target }) => {
      parts[owners.get(target)]?.forEach((part) => part.classList.toggle("pointed", type === "pointerover"));
    });
  }
  node.addEventListener("click", ({ target }) => {
    if (!owners.has(target)) return;
    marks[owners.get(target)].focus({ preventScroll: true });
    onChoose(owners.get(target));
  });
  node.addEventListener("keydown", (event) => {
    const from = owners.get(event.target);
    if (from === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
    const to = destination(event.key, marks, from);
    if (event.key === "Enter" || event.key === " ") onEnter(from);
    else if (to === null) return;
    else if (marks[to]) {
      moveStop(to);
      marks[to].focus({ preventScroll: true });
      marks[to].scrollIntoView({ block: "nearest" });
      onMove?.(to);
    }
    event.preventDefault();
  });
  return { node, marks, setChosen };
}
