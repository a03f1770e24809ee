// The address's fragment holds the whole state, so that every view can be shared and revisited.
import { linkTo } from "./dom.js";
import { views } from "./views.js";

const byId = (id) => document.getElementById(id);
const forms = [...document.querySelectorAll("form[data-view]")];
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
let running = new AbortController();

function curlFor(url, body, hasKey) {
  return [
    `curl ${quoted(url.href)}`,
    hasKey && '-H "Authorization: Bearer $METASENSE_API_KEY"',
    body && "-H 'Content-Type: application/json'",
    body && `-d ${quoted(body)}`,
  ].filter(Boolean).join(" \\\n  ");
}

async function ask(signal, path, fields) {
  const url = new URL(path, location.href);
  const key = sessionStorage.getItem("key");
  const body = fields && JSON.stringify(fields);
  const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) };
  byId("curl").textContent = curlFor(url, body, key);
  const response = await fetch(url, { method: body ? "POST" : "GET", headers, body, signal });
  byId("key-form").hidden = response.status !== 401;
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error.message);
  return answer;
}

function say(message, kind = "") {
  Object.assign(byId("status"), { textContent: message, className: kind });
}

async function show() {
  running.abort();
  const { signal } = (running = new AbortController());
  const [, wanted, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  const name = views.has(wanted) ? wanted : "senses";
  for (const form of forms) form.hidden = form.dataset.view !== name;
  for (const tab of document.querySelectorAll("nav a")) tab.ariaCurrent = tab.hash === `#${name}` ? "page" : null;
  const form = forms.find((candidate) => !candidate.hidden);
  for (const [field, value] of new URLSearchParams(query)) {
    const input = form.elements.namedItem(field);
    if (input) input.value = value;
  }
  const fields = fieldsOf(form);
  const hadFocus = byId("result").contains(document.activeElement);
  byId("link").href = linkTo(name, fields);
  byId("result").replaceChildren();
  if (hadFocus) byId("result").focus();
  say("Working…");
  try {
    byId("result").replaceChildren(await views.get(name)(fields, (...request) => ask(signal, ...request)));
    say("");
  } catch (error) {
    if (signal.aborted) return;
    say(error instanceof TypeError ? "The service does not answer. Is it running?" : error.message, "error");
  }
  byId("share").hidden = false;
}

function fieldsOf(form) {
  return Object.fromEntries([...form.elements].filter((input) => input.name).map((input) => [input.name, input.value]));
}

for (const form of forms) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    history.pushState(null, "", linkTo(form.dataset.view, fieldsOf(form)));
    show();
  });
}
byId("key-form").addEventListener("submit", (event) => {
  event.preventDefault();
  sessionStorage.setItem("key", fieldsOf(event.target).key.trim());
  show();
});
addEventListener("hashchange", show);
show();
