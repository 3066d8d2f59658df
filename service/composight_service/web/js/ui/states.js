/** Empty, loading and failed states. */

import { isIndexing, mayWrite, server } from "../server/status.js";
import { here, link } from "../state/location.js";
import { button, fill, h } from "./dom.js";
import { icon } from "./icons.js";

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
  const view = here().get("view");
  const state = empty(
    "alert",
    theirs ? "That did not work" : "Something went wrong",
    error.message,
    theirs
      ? h("a.button", { href: link({ view }) }, "Start again")
      : button("", retry, "Try again"),
  );
  const resume = () => state.isConnected && retry();
  if (error.unreachable) server.addEventListener("back", resume, { once: true });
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

/** Fills `target` with what `make` gives, or its failure. `quietly` leaves the old undimmed. */
export async function load(target, signal, placeholder, make, { quietly = false } = {}) {
  if (!target.firstChild || target.querySelector(".failed")) fill(target, placeholder);
  if (!quietly) target.ariaBusy = "true";
  const retry = () => load(target, signal, placeholder, make);
  const content = await make().catch((error) => failure(error, retry));
  if (signal.aborted) return;
  const hadFocus = target.contains(document.activeElement);
  const place = document.activeElement.dataset.place;
  target.ariaBusy = null;
  if (content !== target.firstChild) fill(target, content);
  if (hadFocus && !target.contains(document.activeElement)) restoreFocus(target, place);
}

/** To the control with the same `data-place`, so that a keyboard does not start from the top. */
function restoreFocus(target, place) {
  const same = [...target.querySelectorAll("[data-place]")].find((e) => e.dataset.place === place);
  target.tabIndex = -1;
  (same ?? target).focus({ preventScroll: true });
}

export const lostPhoto = (action) =>
  empty(
    "camera",
    "That photo is not in this browser",
    "A link does not carry your own photo. Choose it again.",
    action,
  );
