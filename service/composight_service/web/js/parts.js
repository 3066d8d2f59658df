/** Small pieces that several views share. */

import { withId } from "./api.js";
import { h } from "./dom.js";
import { number, percent } from "./format.js";
import { icon } from "./icons.js";
import { rooted } from "./root.js";

export const ORIGINS = {
  seen: "The model was trained on photos of this combination.",
  unseen: "The model knows of this combination, but was trained on no photo of it.",
  new: "This combination is new to the model, which composes it from its words.",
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

export function thumbnail({ id, thumbnail_url }) {
  const onerror = ({ target }) =>
    target.replaceWith(h("span.missing", icon("gallery"), "No preview"));
  return h("img", { src: thumbnail_url, alt: id, loading: "lazy", onerror });
}

/** The stored file or, where the browser cannot show that or shows it sideways, its thumbnail. */
export function fullImage(image) {
  const onerror = ({ target }) => target.replaceWith(thumbnail(image));
  const onload = ({ target }) => {
    const sideways = (target.naturalWidth - target.naturalHeight) * (image.width - image.height) < 0;
    if (sideways) onerror({ target });
  };
  return h("img", { src: rooted(withId("/v1/files", image.id)), alt: image.id, onerror, onload });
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
