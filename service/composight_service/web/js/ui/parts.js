/** Small pieces that several views share. */

import { h } from "./dom.js";
import { number, percent } from "./format.js";
import { icon } from "./icons.js";

export const ORIGINS = {
  seen: "The model was trained on photos of this combination.",
  unseen: "The model knows of this combination, but was trained on no photo of it.",
  new: "The model has not met this combination, and composes it from its words.",
};

export const originBadge = (origin) =>
  h(`span.badge.${origin}`, { title: ORIGINS[origin] }, origin);

export const chip = (kind, ...children) => h(`span.chip.${kind}`, children);

export const compositionChips = ({ attributes, object }) => [
  attributes.map((name) => chip("attribute", name)),
  object && chip("object", object),
];

export function heading(title, text, ...actions) {
  return h("header.heading", h("div", h("h1", title), h("p.muted", text)), h("div.row", actions));
}

export function iconButton(name, label, onclick) {
  const props = { type: "button", "aria-label": label, title: label, onclick };
  return h("button.button.quiet.round", props, icon(name));
}

export function bar(share) {
  const level = h("span");
  level.style.width = `${100 * share}%`;
  return h("span.bar", level);
}

/** A name with its probability, as a bar and a figure. */
export function gauge(name, share) {
  return h("li.gauge", h("span.name", { title: name }, name), bar(share), h("b", percent(share)));
}

/** Indeterminate while `total` says nothing. */
export function progress(text, done, total) {
  const known = total > 1;
  return h(
    "div.progress",
    h("span", text),
    h("span.muted", known && `${number(done)} of ${number(total)}`),
    h("progress", { "aria-label": text, max: known && total, value: known && done }),
  );
}

export function overallProgress(stage, share) {
  const level = h("progress", { "aria-label": "Overall progress", value: share });
  return h(
    "div.progress",
    h("span", stage),
    h("span.muted", `about ${percent(share)} in all`),
    level,
  );
}

/** A button that opens the file picker. The input stays in the page, for the keyboard. */
export function picker(classes, props, onFiles, ...children) {
  const onchange = ({ target }) => {
    const files = [...target.files];
    target.value = ""; // So that the same file can be picked again.
    if (files.length) onFiles(files);
  };
  const input = h("input.offscreen", { type: "file", ...props, onchange });
  return h(`label.button${classes}`, input, children);
}

/** `options` are pairs of a value and its text. A `value` that they lack is shown as it is. */
export function select(label, options, value = "", onchange = null) {
  const entry = ([each, text]) => h("option", { value: each, selected: each === value }, text);
  const all = options.some(([each]) => each === value) ? options : [...options, [value, value]];
  return h("select.field", { "aria-label": label, "data-place": label, onchange }, all.map(entry));
}

/** What a person has said that a photo shows. */
export function labelLine({ label }) {
  if (!label) return h("p.label-line.muted", "No label");
  const text = label.confirmed ? label.label : `${label.label}?`;
  const title = label.confirmed ? label.label : `Not confirmed: ${label.label}`;
  return h(`p.label-line${label.confirmed ? "" : ".muted"}`, { title }, icon("label"), text);
}
