// Ways to take a result away: its link, its request and its rows.
import { copy } from "./clipboard.js";
import { downloadCsv } from "./csv.js";
import { byId } from "./dom.js";
import { hasKey } from "./key.js";

// Linux takes 128 kB in one argument, and a character may be three bytes.
const LONGEST_ARGUMENT = 40_000;
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

function curlFor({ url, body }) {
  const parts = [`curl ${quoted(url)}`];
  if (hasKey()) parts.push('-H "Authorization: Bearer $METASENSE_API_KEY"');
  if (body) {
    const data = body.length > LONGEST_ARGUMENT ? `@- <<'JSON'\n${body}\nJSON` : quoted(body);
    parts.push("-H 'Content-Type: application/json'", `-d ${data}`);
  }
  return parts.join(" \\\n  ");
}

export function offerToShare(view, { request, rows, vocabulary }) {
  byId("share").hidden = !request;
  if (!request) return;
  byId("curl").textContent = curlFor(request);
  byId("download").disabled = !rows.length;
  byId("download").onclick = () => downloadCsv(`metasense-${view}.csv`, rows);
  byId("vocabulary").hidden = !vocabulary?.length;
  byId("vocabulary").onclick = () => downloadCsv("metasense-vocabulary.csv", vocabulary);
}

byId("copy-link").addEventListener("click", ({ target }) => copy(location.href, target));
byId("copy-curl").addEventListener("click", ({ target }) => copy(byId("curl").textContent, target));
