// Calls to the service. Whatever goes wrong on the way becomes a `Failure`.
import { hasKey, keyHeader } from "./key.js";

const PATIENCE_MS = 45_000;
const EXTRA_MS_PER_CHARACTER = 1;
const REMEMBERED_ANSWERS = 30;
// A proxy's own error pages have a status and no code.
const CODE_OF_STATUS = {
  404: "not_found", 413: "too_large", 429: "overloaded",
  502: "unavailable", 503: "unavailable", 504: "unavailable",
};
// So that Back does not read a long text again.
const answers = new Map();

export class Failure extends Error {
  constructor({ code, message = "" }) {
    super(message);
    this.code = code;
  }
}

/** For `catch`: these failures give null, and the others go on. */
export const nullOn = (...codes) => (error) => {
  if (!codes.includes(error.code)) throw error;
  return null;
};

const given = (fields) => Object.fromEntries(Object.entries(fields).filter(([, value]) => value));

/** The address's options, as the service takes them. */
export const optionsOf = ({ lang, translate }) => given({ lang, translate });

export function get(path, query = {}) {
  const url = new URL(path, document.baseURI);
  url.search = new URLSearchParams(given(query));
  return { url: url.href };
}

export const getOfSense = (key, route, query) =>
  get(`senses/${encodeURIComponent(key)}/${route}`, query);

export const post = (path, body) => ({ ...get(path), body: JSON.stringify(body) });

async function exchange({ url, body }, signal) {
  const stop = new AbortController();
  const abort = () => stop.abort();
  const timer = setTimeout(abort, PATIENCE_MS + EXTRA_MS_PER_CHARACTER * (body?.length ?? 0));
  signal?.addEventListener("abort", abort);
  const headers = { ...keyHeader(), ...(body && { "Content-Type": "application/json" }) };
  try {
    const method = body ? "POST" : "GET";
    const response = await fetch(url, { method, headers, body, signal: stop.signal });
    return { status: response.status, text: await response.text() };
  } catch {
    throw new Failure({ code: stop.signal.aborted ? "timed_out" : "unreachable" });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

async function answerTo(request, signal) {
  const offeredKey = hasKey();
  const { status, text } = await exchange(request, signal);
  const answer = parsed(text);
  if (status === 200 && answer) return answer;
  if (status === 401) throw new Failure({ code: offeredKey ? "wrong_key" : "needs_key" });
  throw new Failure(answer?.error?.code ? answer.error : { code: CODE_OF_STATUS[status] });
}

export async function ask(request, signal) {
  signal?.throwIfAborted();
  const name = `${request.url} ${request.body}`;
  const answer = answers.get(name) ?? await answerTo(request, signal);
  answers.delete(name);
  answers.set(name, answer);
  if (answers.size > REMEMBERED_ANSWERS) answers.delete(answers.keys().next().value);
  return answer;
}

export const forgetAnswers = () => answers.clear();
