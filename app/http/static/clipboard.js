// Buttons that copy, and say whether they did.
import { announce, element } from "./dom.js";

const SHOWN_MS = 2000;

// A page served over plain HTTP from another machine has no `navigator.clipboard`.
function copyBySelecting(text, button) {
  const holder = element("textarea", { class: "unseen", readonly: "" }, text);
  button.after(holder);
  holder.select();
  const copied = document.execCommand("copy");
  holder.remove();
  button.focus();
  return copied;
}

export async function copy(text, button) {
  let copied = true;
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    copied = copyBySelecting(text, button);
  }
  button.dataset.outcome = copied ? "Copied" : "Could not copy";
  announce(button.dataset.outcome);
  setTimeout(() => delete button.dataset.outcome, SHOWN_MS);
}

export const copyButton = (text) => element("button", {
  class: "copy", "aria-label": `Copy ${text}`, click: (event) => copy(text, event.currentTarget),
}, "Copy");
