/** Asks for an API key and trades it for a cookie. The page never stores the key. */

import { h, openDialog, submits } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { rooted } from "./root.js";

let asking = null;

/** Every request that was refused waits on the same dialog. */
export function askForKey() {
  asking ??= new Promise(ask).finally(() => (asking = null));
  return asking;
}

function ask(resolve) {
  const key = h("input.field", {
    type: "password",
    id: "key",
    required: true,
    autocomplete: "current-password",
  });
  const fault = h("p.fault", { role: "alert" });
  const signIn = async () => {
    fault.textContent = await refusal(key.value.trim());
    if (fault.textContent) key.select();
    else dialog.close();
  };
  const dialog = openDialog(
    "dialog.prompt",
    "Sign in",
    h(
      "form.stack",
      { onsubmit: submits(signIn) },
      h("span.emblem", icon("key")),
      h("h2", "This server needs a key"),
      h("p.muted", "Ask whoever runs it for one of the keys in COMPOSIGHT_API_KEYS."),
      h("label", { for: "key" }, "API key"),
      key,
      fault,
      h("button.button.primary", "Sign in"),
    ),
  );
  dialog.addEventListener("cancel", (event) => event.preventDefault());
  // If it closes without a key, the request is refused again and so opens it again.
  dialog.addEventListener("close", resolve);
}

/** Why the key was refused, or nothing. */
async function refusal(key) {
  const wrong = "That key is not valid.";
  if (!/^[!-~]+$/.test(key)) return wrong; // A header could not carry it.
  try {
    const headers = { Authorization: `Bearer ${key}` };
    const response = await fetch(rooted("/v1/session"), { method: "POST", headers });
    if (response.ok) return "";
    return response.status === 401 ? wrong : (await response.json()).detail;
  } catch {
    return "The server cannot be reached. Check that it is running.";
  }
}
