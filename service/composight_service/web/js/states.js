/** Empty, loading and failed states, and passing messages. */

import { button, fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { link } from "./location.js";
import { isIndexing, mayWrite } from "./server.js";

const TOAST_SECONDS = 6;

export function empty(iconName, title, text, ...actions) {
  return h(
    "div.state",
    h("span.emblem", icon(iconName)),
    h("h2", title),
    h("p.muted", text),
    h("div.row", actions),
  );
}

export function noPhotos() {
  if (isIndexing()) {
    return empty("gallery", "Reading your photos", "They appear here as soon as they are indexed.");
  }
  return empty(
    "gallery",
    "The gallery is empty",
    "Add some photos, and you can search them at once. No labels are needed.",
    mayWrite() && h("a.button.primary", { href: link({ view: "gallery" }) }, "Add photos"),
  );
}

export function failure(error, retry) {
  const theirs = error.status >= 400 && error.status < 429;
  const view = new URLSearchParams(location.search).get("view");
  const state = empty(
    "alert",
    theirs ? "That did not work" : "Something went wrong",
    error.message,
    theirs
      ? h("a.button", { href: link({ view }) }, "Start again")
      : button("", retry, "Try again"),
  );
  state.role = "alert";
  state.classList.add("failed");
  return state;
}

export function notice(...children) {
  return h("p.notice", icon("alert"), h("span", children));
}

export const skeleton = (selector, length) =>
  h(
    selector,
    Array.from({ length }, () => h("div.skeleton")),
  );

/** Fills `target` with what `make` gives, or its failure. Old content is dimmed meanwhile. */
export async function load(target, signal, placeholder, make) {
  if (!target.firstChild || target.querySelector(".failed")) fill(target, placeholder);
  target.ariaBusy = "true";
  const retry = () => load(target, signal, placeholder, make);
  const content = await make().catch((error) => failure(error, retry));
  if (signal.aborted) return;
  const hadFocus = target.contains(document.activeElement);
  const place = document.activeElement.dataset.place;
  target.ariaBusy = null;
  fill(target, content);
  if (hadFocus) restoreFocus(target, place);
}

/** To the control with the same `data-place`, so that a keyboard does not start from the top. */
function restoreFocus(target, place) {
  const same = [...target.querySelectorAll("[data-place]")].find((e) => e.dataset.place === place);
  target.tabIndex = -1;
  (same ?? target).focus({ preventScroll: true });
}

export function toast(message, { failed = false } = {}) {
  const node = h(`p.toast${failed ? ".failed" : ""}`, icon(failed ? "alert" : "check"), message);
  fill(document.getElementById("toasts"), node);
  setTimeout(() => node.remove(), TOAST_SECONDS * 1000);
}

/** Wraps an action, so that it never runs twice at once and its failure is shown. */
export function acting(action) {
  let busy = false;
  return async (event) => {
    if (busy) return;
    const control = event?.currentTarget ?? {};
    [busy, control.ariaBusy] = [true, "true"];
    try {
      await action();
    } catch (error) {
      if (error.name !== "AbortError") toast(error.message, { failed: true });
    }
    [busy, control.ariaBusy] = [false, null];
  };
}
