// The form: each view's own inputs, and the options that the service has.
import { byId, element } from "./dom.js";
import { ask, get } from "./service.js";
import { languageName } from "./wording.js";

export const form = byId("question");
const fieldsets = [...form.querySelectorAll("fieldset")];
const { lang, lang2, translate } = form.elements;
const selects = [lang, lang2, translate];
let offered = null;
// What has been typed and not yet sent, by the input that holds it.
const drafts = new Map();

const shownFieldset = () => fieldsets.find((fieldset) => !fieldset.hidden);

function addLanguage(select, code) {
  const others = [...select.options];
  if (others.some((option) => option.value === code)) return;
  const name = languageName(code);
  const next = others.slice(1).find((option) => option.text.localeCompare(name) > 0);
  select.add(element("option", { value: code }, name), next);
}

// An option that an address has set shows even if the service lacks it, so that it can be unset.
function showOptions() {
  lang2.disabled = shownFieldset().dataset.view !== "compare";
  for (const select of selects) {
    select.parentElement.hidden = select.disabled || select.options.length < 2;
  }
}

/** Shows a view's inputs, and returns the fields with the samples in place of missing ones. */
export function fillForm(view, fields) {
  for (const fieldset of fieldsets) fieldset.hidden = fieldset.disabled = fieldset.dataset.view !== view;
  byId("submit").textContent = shownFieldset().dataset.action;
  for (const input of shownFieldset().elements) input.value = fields[input.name] ?? input.defaultValue;
  for (const select of selects) {
    addLanguage(select, fields[select.name] ?? "");
    select.value = fields[select.name] ?? "";
  }
  showOptions();
  const asked = { ...fields, ...formFields() };
  for (const [input, draft] of drafts) input.value = draft;
  return asked;
}

/** Says that the inputs in view have been sent, so that another address may replace them. */
export function forgetDrafts() {
  for (const input of shownFieldset().elements) drafts.delete(input);
}

for (const fieldset of fieldsets) fieldset.addEventListener("input", ({ target }) => drafts.set(target, target.value));

export const formFields = () => Object.fromEntries(new FormData(form));

/** The first call can be slow or hang, so nothing waits for it, and it is made until one answers. */
export async function learnOptions() {
  if (offered) return;
  const info = await ask(get("info")).catch(() => null);
  offered ??= info;
  const codes = Object.keys(offered?.languages ?? {});
  for (const select of selects) for (const code of codes) addLanguage(select, code);
  if (codes.length) addLanguage(lang2, "en");
  showOptions();
}
