// Elements are built from nodes and strings, never from markup, so that users' text stays text.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value ?? "");
  for (const child of children.flat()) if (child != null) node.append(child);
  return node;
}

export const element = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const shape = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const linkTo = (view, fields) => `#${view}?${new URLSearchParams(fields)}`;

export const spaced = (lemma) => lemma.replaceAll("_", " ");

export function senseList(senses) {
  const item = (sense) => {
    const score = sense.confidence ?? sense.similarity;
    const label = "confidence" in sense ? "confidence" : "similarity";
    const lemmas = [sense.lemma, ...sense.synonyms].slice(0, 4).map(spaced).join(", ");
    return element("li", { class: sense.pos },
      element("div", { class: "heading" },
        element("a", { href: linkTo("neighbours", { key: sense.key }) }, lemmas),
        score === undefined ? null : [
          element("progress", { value: Math.max(score, 0), "aria-label": label }),
          element("span", {}, score.toFixed(2)),
        ]),
      element("p", {}, sense.definition),
      element("small", {}, `${sense.name} · ${sense.key}`));
  };
  return element("ol", { class: "senses" }, senses.map(item));
}

export const card = (title, ...children) =>
  element("div", { class: "card" }, element("h2", {}, title), ...children);

export const wordCard = (word, title = word.text) =>
  card(title, word.reason && element("p", {}, word.reason),
    senseList([word.sense, ...word.alternatives].filter(Boolean)));
