// The fragment holds the whole state. Browsers never send it, so a link's text stays out of logs.

const RETRY_MS = 1000;
let retry;

export function addressOf(view, fields) {
  const given = Object.entries(fields).filter(([, value]) => value != null && value !== "");
  return `#${view}?${new URLSearchParams(given)}`;
}

export function readAddress() {
  clearTimeout(retry);
  const [, view, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  return { view, fields: Object.fromEntries(new URLSearchParams(query)) };
}

export function pushAddress(address) {
  if (address !== location.hash) history.pushState(null, "", address);
}

/** Browsers refuse a burst of changes, as from a held arrow key, so the last is tried again. */
export function replaceAddress(address) {
  clearTimeout(retry);
  try {
    history.replaceState(history.state, "", address);
  } catch (error) {
    if (error.name !== "SecurityError") throw error;
  }
  if (location.hash !== address) retry = setTimeout(replaceAddress, RETRY_MS, address);
}

/** Notes how far this step of the history is scrolled, for Back to return to. */
export const rememberScroll = () => history.replaceState({ scrollY }, "");

export const senseAddress = (key, { lang, translate }) => addressOf("neighbours", { key, lang, translate });
