/** A recognition: the best compositions, those that were removed, and each word's odds. */

import { server } from "../server/status.js";
import { link } from "../state/location.js";
import { h } from "../ui/dom.js";
import { percent, signed } from "../ui/format.js";
import { bar, gauge, originBadge, ORIGINS } from "../ui/parts.js";
import { notice } from "../ui/states.js";

const NONE_SHOWN = 0.005;
const NONE_LIKELY = 0.5;

/** In the open world the answers that were `removed` are given, and otherwise how to `open` it. */
export function compositions({ predictions, outside, none }, { removed, open }) {
  const origins = [...new Set(predictions.map(({ origin }) => origin))];
  return h(
    "div.stack",
    panel("Compositions", [
      none >= NONE_LIKELY &&
        notice("This photo probably shows something that the vocabulary lacks."),
      outside &&
        open &&
        notice(
          "A better answer is not on the model's list: ",
          `“${outside.label}”, ${percent(outside.probability)}. `,
          h("button.link", { type: "button", onclick: open }, "Use the open world"),
        ),
      predictions.length
        ? h("ol.predictions", predictions.map(prediction))
        : h("p.muted", "The threshold removes every composition. Lower it."),
      none >= NONE_SHOWN &&
        h("p.row.apart.muted.none", "Nothing in the vocabulary", h("b", percent(none))),
    ]),
    removed &&
      panel(
        "Removed by the threshold",
        removed.length
          ? h("ul.removed", removed.map(masked))
          : h("p.muted", "None of the best compositions. Raise the threshold to remove more."),
      ),
    h(
      "div.stack.tight.legend",
      origins.map((origin) => h("p", originBadge(origin), " ", ORIGINS[origin])),
      server.model.calibrated === false &&
        h("p", "This model is not calibrated, so its percentages are only a rough guide."),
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
