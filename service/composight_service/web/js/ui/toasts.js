/** Passing messages, the offer to undo, and actions whose failure is shown as one. */

import { button, h, isTextField } from "./dom.js";
import { icon } from "./icons.js";
import { iconButton } from "./parts.js";

const [SECONDS, UNDO_SECONDS] = [6, 12];
const SHOWN = 3;
const [DOUBLE_CLICK_SECONDS, DOUBLE_CLICK_PIXELS] = [0.6, 12];

/** Oldest first. */
const showing = [];

/** `commit` is called when the offer to `undo` ends without being taken. */
export function toast(message, { failed = false, undo, commit } = {}) {
  const end = (outcome) => {
    if (!showing.includes(own)) return;
    showing.splice(showing.indexOf(own), 1);
    node.remove();
    if (outcome) acting(outcome)();
  };
  const own = { dismiss: () => end(commit), undo: undo && (() => end(undo)) };
  const node = h(
    `p.toast${failed ? ".failed" : ""}`,
    icon(failed ? "alert" : "check"),
    h("span", message),
    undo && [
      button(".small", slipless(own.undo), "Undo"),
      iconButton("close", "Dismiss", slipless(own.dismiss)),
    ],
  );
  for (const each of showing.filter((other) => !other.undo)) each.dismiss();
  if (showing.length >= SHOWN) showing[0].dismiss();
  showing.push(own);
  document.getElementById("toasts").append(node);
  const expire = () =>
    node.matches(":hover, :focus-within") ? setTimeout(expire, 1000) : own.dismiss();
  setTimeout(expire, 1000 * (undo ? UNDO_SECONDS : SECONDS));
}

export function report(error) {
  if (error.name !== "AbortError") toast(error.message, { failed: true });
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
      report(error);
    }
    [busy, control.ariaBusy] = [false, null];
  };
}

/** For a control that vanishes: a double click's second half would land on what takes its place. */
export const slipless = (handler) => (first) => {
  const signal = AbortSignal.timeout(1000 * DOUBLE_CLICK_SECONDS);
  const swallow = (event) => {
    const distance = Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY);
    if (!event.detail || distance > DOUBLE_CLICK_PIXELS) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", swallow, { capture: true, signal });
  return handler(first);
};

addEventListener("keydown", (event) => {
  const undo = showing.findLast((each) => each.undo)?.undo;
  const typing = isTextField(event.target) && event.target.value;
  if (!undo || typing || event.key !== "z" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  undo();
});
