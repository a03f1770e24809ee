// The box that says what went wrong, and offers another try.
import { byId } from "./dom.js";
import { setKey } from "./key.js";
import { Failure } from "./service.js";
import { failureText } from "./wording.js";

export function hideTrouble() {
  byId("trouble").hidden = true;
  byId("trouble-message").textContent = "";
}

export function showTrouble(error, takeFocus) {
  const known = error instanceof Failure;
  if (!known) console.error(error);
  const wantsKey = ["needs_key", "wrong_key"].includes(error.code);
  byId("trouble").hidden = false;
  byId("trouble-message").textContent = failureText(error.code);
  byId("key-form").hidden = !wantsKey;
  byId("retry").hidden = wantsKey;
  byId("trouble-detail").hidden = !(known && error.message);
  byId("trouble-detail").lastElementChild.textContent = error.message;
  byId("trouble").scrollIntoView({ block: "nearest" });
  if (wantsKey) {
    setKey("");
    byId("key").focus();
  } else if (takeFocus) byId("retry").focus();
}

export function onRetry(retry) {
  byId("retry").addEventListener("click", retry);
  byId("key-form").addEventListener("submit", (event) => {
    event.preventDefault();
    setKey(byId("key").value);
    byId("key").value = "";
    retry();
  });
}
