/** One photo at full size: why it matched, its objects, what is stored with it, and searches from it. */

import { withId } from "./api.js";
import { completeQuery } from "./completion.js";
import { fill, h, openDialog, submits } from "./dom.js";
import { moment, number } from "./format.js";
import { go, link } from "./location.js";
import { foundObjects, matchOutlines, regionsOf } from "./objects/found.js";
import { frameIn } from "./objects/outlines.js";
import { fullImage, gauge, iconButton } from "./parts.js";
import { rooted } from "./root.js";
import { server } from "./server.js";

/** How well the photo fits each part of the query. An excluded word fits when it is absent. */
export function reasons(parts) {
  return h(
    "ul.gauges",
    { "aria-label": "Why it matched" },
    parts.map(({ name, kind, probability, excluded }) =>
      excluded
        ? gauge(`not ${name}`, 1 - probability)
        : gauge(kind === "like" ? "looks alike" : name, probability),
    ),
  );
}

export function openDetails(image, { changing = false } = {}) {
  const change = h("input.field", {
    id: "change",
    placeholder: "in another colour, say",
    maxlength: 500,
  });
  const facts = [
    [
      "Size",
      `${number(image.width)} × ${number(image.height)}, ${number(Math.ceil(image.size / 1000))} kB`,
    ],
    ["Added", moment(image.added)],
    ...Object.entries(image.metadata).map(([name, value]) => [
      name,
      typeof value === "string" ? value : JSON.stringify(value),
    ]),
  ];
  const stage = h("div.stage", fullImage(image));
  const dialog = openDialog(
    "dialog.details",
    image.id,
    stage,
    h(
      "div.stack",
      h(
        "header",
        h("h2", image.id),
        iconButton("close", "Close", () => dialog.close()),
      ),
      h(
        "form.stack.tight",
        { onsubmit: submits(() => go(link({ q: change.value.trim(), like: image.id }))) },
        h("label.caption", { for: "change" }, "This, but…"),
        h("div.joined", change, completeQuery(change), h("button.button.primary", "Find")),
      ),
      image.parts?.length &&
        h("div.stack.tight", h("h3.caption", "Why it matched"), reasons(image.parts)),
      server.model.regions && objects(image, frameIn(stage)),
      h(
        "dl.facts",
        facts.map(([name, value]) => [h("dt", name), h("dd", value)]),
      ),
      h(
        "div.row",
        h("a.button", { href: link({ like: image.id }) }, "More like this"),
        h("a.button", { href: link({ view: "label", id: image.id }) }, "Label it"),
        h(
          "a.button.quiet",
          { href: rooted(withId("/v1/files", image.id)), target: "_blank" },
          "Open the file",
        ),
      ),
    ),
  );
  dialog.addEventListener("mousedown", ({ target }) => target === dialog && dialog.close());
  if (changing) change.focus();
}

/** Draws the matches at once, and the photo's other objects when they arrive. */
function objects({ id, matches = [] }, frame) {
  const [section, start] = [h("section.stack.tight", { "aria-label": "Objects" }), { like: id }];
  const title = h("h3.caption", "Search for an object");
  fill(frame, matchOutlines(matches, start));
  regionsOf(id).then(
    (regions) => {
      const { outlines, list } = foundObjects(regions, start, matches);
      frame.append(...outlines);
      fill(section, regions.length && [title, list]);
    },
    (error) => fill(section, title, h("p.fault", error.message)),
  );
  return section;
}
