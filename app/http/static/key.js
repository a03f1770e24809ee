// The service's key, kept for as long as the tab is open.

const NAME = "metasense-key";

function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null; // With storage blocked, the key lasts until a reload.
  }
}

let key = withStorage((storage) => storage.getItem(NAME)) ?? "";

export const hasKey = () => key !== "";

export function setKey(typed) {
  key = typed.replace(/\p{Cc}/gu, "").trim();
  withStorage((storage) => storage.setItem(NAME, key));
}

/** A header holds bytes, and the service compares the key's UTF-8. */
export function keyHeader() {
  const bytes = Array.from(new TextEncoder().encode(key), (byte) => String.fromCharCode(byte));
  return key ? { Authorization: `Bearer ${bytes.join("")}` } : {};
}
