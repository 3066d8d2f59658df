/** The new model beside the one before it, on labels that were kept from both. */

import { thumbnail } from "../photo/pictures.js";
import { mayWrite } from "../server/status.js";
import { link } from "../state/location.js";
import { button, h } from "../ui/dom.js";
import { count, moment, number, percent } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { bar } from "../ui/parts.js";
import { notice } from "../ui/states.js";

const MEASURES = { compositions: "Whole label", objects: "Object", attributes: "Attributes" };
const FEW = 30;

export function comparisonPanel(comparison, [active], switchTo, { earlier }) {
  const { current, new: trained, held_out, trained_on, differences, notes, finished } = comparison;
  const old = active.id === current.model ? "Current" : "Previous";
  const outdated = ![current.model, trained.model].includes(active.id);
  const subject = earlier ? "The model from an earlier training" : "The new model";
  const gains = Object.keys(MEASURES).map((name) => Math.sign(trained[name] - current[name]));
  const [better, worse] = [gains.includes(1), gains.includes(-1)];
  const verdict =
    better === worse
      ? better
        ? "is better in part"
        : "does as well"
      : better
        ? "does better"
        : "does worse";
  return h(
    "section.panel.stack",
    { "aria-label": "Comparison" },
    h(
      "div.row.apart",
      h(
        "div",
        h("h2", outdated ? "This comparison is out of date" : `${subject} ${verdict}`),
        h(
          "p.muted",
          `A trial learnt ${count(trained_on, "photo")} and was judged on ${number(held_out)} more. `,
          "The model itself then learnt them all. ",
          h("time", { datetime: finished }, `Finished ${moment(finished)}.`),
        ),
      ),
      active.id === trained.model
        ? h("a.button.primary", { href: link({}) }, icon("search"), "Search with it")
        : mayWrite() &&
            button(
              outdated || (worse && !better) ? "" : ".primary",
              switchTo(trained.model),
              earlier ? "Switch to that model" : "Switch to the new model",
            ),
    ),
    outdated &&
      notice(
        "It compares with model ",
        h("code", current.model),
        ", which is no longer in use. Train again to compare with the one that is.",
      ),
    h(
      "table.scores",
      h(
        "thead",
        h(
          "tr",
          ["Accuracy", old, earlier ? "Trained" : "New", "Change"].map((text) =>
            h("th", { scope: "col" }, text),
          ),
        ),
      ),
      h(
        "tbody",
        Object.entries(MEASURES).map(([name, title]) =>
          measure(title, current[name], trained[name]),
        ),
      ),
    ),
    held_out < FEW &&
      notice(
        `With ${count(held_out, "photo")} to judge on, these figures are rough. `,
        "More labels make them firmer.",
      ),
    notes.map((note) => notice(note)),
    differences.length && [
      h("h3.caption", "Where they differ"),
      h(
        "ul.differences",
        differences.map((each) => difference(each, old)),
      ),
    ],
  );
}

function measure(title, before, after) {
  const points = Math.round(100 * after) - Math.round(100 * before);
  const cell = (classes, share) => h(`td${classes}`, h("div", h("b", percent(share)), bar(share)));
  return h(
    "tr",
    h("th", { scope: "row" }, title),
    cell(".before", before),
    cell("", after),
    points
      ? h(`td.${points > 0 ? "right" : "wrong"}`, `${points > 0 ? "+" : "−"}${Math.abs(points)}`)
      : h("td.muted", "0"),
  );
}

function difference(each, old) {
  const said = (who, label) => [
    h("dt", who),
    label === each.label ? h("dd.right", label, icon("check")) : h("dd", label),
  ];
  return h(
    "li",
    h("span.tile", thumbnail(each)),
    h(
      "dl.facts",
      h("dt", "Label"),
      h("dd", h("b", each.label)),
      said(old, each.current),
      said("New", each.new),
    ),
  );
}
