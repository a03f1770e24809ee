// Shows the view that the address names, and turns the form into addresses.
import { addressOf, pushAddress, readAddress, rememberScroll, replaceAddress } from "./address.js";
import { compareView } from "./compare-view.js";
import { announce, byId } from "./dom.js";
import { exploreView } from "./explore-view.js";
import { fillForm, forgetDrafts, form, formFields, learnOptions } from "./form.js";
import { readView } from "./read-view.js";
import { ask, forgetAnswers } from "./service.js";
import { offerToShare } from "./share.js";
import { hideTrouble, onRetry, showTrouble } from "./trouble.js";

// A view takes a page (see `pageFor`) and gives its `node`. It may add the `request`, `rows` and
// `vocabulary` to share, a `summary` to announce, and an element to `focus`, which the address may
// have `restored`.
const VIEWS = new Map([["senses", readView], ["compare", compareView], ["neighbours", exploreView]]);
const OPTIONS = ["lang", "lang2", "translate"];
// The fields that hold a chosen word's place, each with the texts that it depends on.
const CHOICES = { at: ["text"], at1: ["word", "sentence1"], at2: ["word", "sentence2"] };
const tabs = [...document.querySelectorAll("[data-tab]")];
const result = byId("result");
// Each view's latest fields, for its tab to return to.
const latest = new Map();
let view;
let running = new AbortController();

function keep(fields) {
  latest.set(view, fields);
  const { translate } = fields;
  for (const tab of tabs) {
    const name = tab.dataset.tab;
    tab.href = addressOf(name, { ...latest.get(name), translate });
    tab.ariaCurrent = name === view ? "page" : null;
    if (name === view) document.title = `${tab.textContent} · MetaSense`;
  }
}

function go(fields, how) {
  pushAddress(addressOf(view, fields));
  show(how);
}

const pageFor = (fields, signal) => ({
  fields,
  ask: (request) => ask(request, signal),
  /** Shows the view again with these fields changed, as a new step in the history. */
  go: (changes) => signal.aborted || go({ ...fields, ...changes }),
  /** Notes in the address what the view has already shown. */
  remember(changes) {
    if (signal.aborted) return;
    keep(Object.assign(fields, changes));
    replaceAddress(addressOf(view, fields));
  },
});

function present(shown, { takeFocus, stay }) {
  const focused = document.activeElement;
  const hadFocus = result.contains(focused);
  result.replaceChildren(shown.node);
  const twin = hadFocus && focused !== result && focused.id && byId(focused.id);
  const moves = !stay && (takeFocus || hadFocus);
  if (twin) return twin.focus();
  if (history.state?.scrollY && !shown.restored && !stay && !takeFocus) return scrollTo(0, history.state.scrollY);
  if (moves) (shown.focus ?? result).focus({ preventScroll: true });
  const { top } = result.getBoundingClientRect();
  if (shown.restored && !stay) shown.focus.scrollIntoView({ block: "nearest" });
  else if (moves && (top < 0 || top > innerHeight / 2)) result.scrollIntoView();
}

async function show(how = {}) {
  running.abort();
  const { signal } = (running = new AbortController());
  const address = readAddress();
  const wanted = VIEWS.has(address.view) ? address.view : "senses";
  const takeFocus = how.takeFocus || result.contains(document.activeElement);
  if (wanted !== view) result.replaceChildren();
  view = wanted;
  const fields = fillForm(view, address.fields);
  keep(fields);
  hideTrouble();
  offerToShare(view, {});
  byId("status").textContent = "Working…";
  result.ariaBusy = "true";
  try {
    const shown = await VIEWS.get(view)(pageFor(fields, signal));
    if (signal.aborted) return;
    present(shown, { ...how, takeFocus: takeFocus && !(how.isReturn && history.state) });
    offerToShare(view, shown);
    announce(shown.summary ?? "Done");
  } catch (error) {
    if (signal.aborted) return;
    result.replaceChildren();
    showTrouble(error, takeFocus);
  }
  byId("status").textContent = "";
  result.ariaBusy = null;
  learnOptions();
}

/** Sends the form. Each chosen word is kept for as long as its own text is the same. */
function send(how) {
  const typed = formFields();
  const before = latest.get(view);
  const kept = Object.entries(CHOICES)
    .filter(([, texts]) => texts.every((name) => typed[name] === before[name]))
    .map(([choice]) => [choice, before[choice]]);
  forgetDrafts();
  go({ ...Object.fromEntries(kept), ...typed }, how);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  forgetAnswers();
  send({ takeFocus: true });
});
form.addEventListener("change", ({ target }) => {
  if (OPTIONS.includes(target.name) && form.checkValidity()) send({ stay: true });
});
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  form.requestSubmit();
});
onRetry(() => form.requestSubmit());
addEventListener("hashchange", () => show({ isReturn: true }));
addEventListener("click", ({ target }) => target.closest("a") && rememberScroll(), { capture: true });
// A result arrives after the browser would have restored the scroll.
history.scrollRestoration = "manual";
show();
learnOptions();
