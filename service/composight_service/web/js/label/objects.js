/** The list of a photo's objects, in which one is chosen, removed, brought back or added. */

import { hue } from "../photo/outlines.js";
import { server } from "../server/status.js";
import { button, h } from "../ui/dom.js";
import { percent } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { iconButton } from "../ui/parts.js";

/** `edit(change)` applies a change to the sheet, and `draw()` asks for the chosen object's box. */
export function objectList(sheet, { edit, draw }) {
  const action = (onclick, ...label) => button(".quiet.small", onclick, ...label);
  const add = action(() => edit(() => sheet.add()), icon("plus"), "Add object");
  const { length } = sheet.offers;
  const more = length && action(() => edit(() => sheet.showOffers()), `Show ${length} more found`);
  if (!sheet.isScene) return server.model.regions && h("div.row.actions", add, more);
  const { current } = sheet;
  const entry = (draft, place) =>
    h(
      `li.found${hue(place)}${draft.kept ? "" : ".left-out"}`,
      { "aria-current": draft === current && "true" },
      h(
        "button",
        { type: "button", onclick: () => edit(() => sheet.select(place)) },
        h("span", draft.label),
        draft.probability && h("small", percent(draft.probability)),
      ),
      iconButton(
        draft.kept ? "close" : "plus",
        `${draft.kept ? "Remove" : "Include"} ${draft.label}`,
        () => edit(() => sheet.toggle(place)),
      ),
    );
  return [
    h("ul.objects", { "aria-label": "Objects" }, sheet.drafts.map(entry)),
    h(
      "div.row.actions",
      add,
      action(draw, icon("box"), current.box ? "Redraw box" : "Draw box"),
      current.box && action(() => edit(() => (current.box = null)), "No box"),
      sheet.instances.length > 1 && action(() => edit(() => sheet.keepOnlyCurrent()), "Only this"),
      more,
    ),
  ];
}
