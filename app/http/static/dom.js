// Elements are built from nodes and strings, never from markup, so that users' text stays text.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value != null) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

/** A function among the attributes is a listener. Children that are not truthy are left out. */
export const element = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const shape = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const byId = (id) => document.getElementById(id);

export const card = (title, ...children) =>
  element("div", { class: "card" }, element("h2", {}, title), children);

/** For screen readers alone. */
export function announce(message) {
  byId("announcer").textContent = message;
}
