/** A recognition: the best compositions, those that the mask removed, and each word's odds. */

import { h } from "../dom.js";
import { percent, signed } from "../format.js";
import { link } from "../location.js";
import { bar, gauge, originBadge } from "../parts.js";

/** `removed` is given in the open world only. */
export function compositions({ predictions }, removed) {
  return h(
    "div.stack",
    panel(
      "Compositions",
      predictions.length
        ? h("ol.predictions", predictions.map(prediction))
        : h("p.muted", "The mask removes every composition. Lower the threshold."),
    ),
    removed &&
      panel(
        "Removed by the mask",
        removed.length
          ? h("ul.removed", removed.map(masked))
          : h("p.muted", "None of the best compositions. Raise the threshold to remove more."),
      ),
  );
}

export const objectPanel = (list) =>
  panel(
    "Objects found",
    list.childElementCount
      ? [list, h("small.muted", "Choose one, here or on the photo, to find it in the gallery.")]
      : h("p.muted", "No object stands out. The compositions below describe the whole photo."),
  );

export const confidences = ({ attributes, objects }) => [
  attributes.length && words("Attributes", attributes),
  words("Objects", objects),
];

const panel = (title, content) =>
  h("section.panel.stack.tight", { "aria-label": title }, h("h2.caption", title), content);

const prediction = ({ label, origin, probability }) =>
  h(
    "li",
    h("a", { href: link({ q: label }), title: "Search for it" }, label),
    originBadge(origin),
    h("b", percent(probability)),
    bar(probability),
  );

const masked = ({ label, feasibility }) =>
  h("li", h("s", label), h("small.muted", `feasibility ${signed(feasibility)}`));

const words = (title, list) =>
  panel(
    title,
    h(
      "ul.gauges",
      list.map(({ name, probability }) => gauge(name, probability)),
    ),
  );
