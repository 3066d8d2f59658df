/** One photo at full size: why it matched, its objects and facts, and searches from it. */

import { api, withId } from "../server/api.js";
import { mayWrite, server } from "../server/status.js";
import { deletePhotos, isDeleted } from "../state/deletions.js";
import { enterDialog, go, here, leaveDialog, link } from "../state/location.js";
import { completeQuery, MAX_QUERY_LENGTH } from "../ui/completion.js";
import { button, fill, h, openDialog, submits } from "../ui/dom.js";
import { asText, dimensions, moment } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { gauge, iconButton, labelLine } from "../ui/parts.js";
import { report, slipless } from "../ui/toasts.js";
import { foundObjects, matchOutlines, regionsOf } from "./found.js";
import { frameIn } from "./outlines.js";
import { fileUrl, fullImage } from "./pictures.js";
import { product } from "./product.js";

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

/** What the view knew of the photo that it opened, such as why it matched. */
let given = null;
let open = null;

export function openDetails(image, { changing = false } = {}) {
  given = { image, changing, over: location.search };
  enterDialog("open", image.id);
}

/** Shows the photo that the URL names, or none. */
export async function showDetails(id) {
  if (open?.id === id) return;
  const before = open;
  const mine = (open = id === null ? null : { id });
  before?.dialog?.close();
  if (!mine) return;
  const under = here();
  under.delete("open");
  const isGiven = given?.image.id === id && `${new URLSearchParams(given.over)}` === `${under}`;
  const leave = () => {
    if (open !== mine) return;
    open = null;
    leaveDialog("open");
  };
  try {
    if (isDeleted(id)) throw new Error(`${id} was deleted.`);
    const { image, changing } = isGiven
      ? given
      : { image: await api("GET", withId("/v1/images", id)) };
    given = isGiven ? { ...given, changing: false } : given;
    if (open !== mine) return;
    mine.dialog = detailsDialog(image, changing);
    mine.dialog.addEventListener("close", leave);
  } catch (error) {
    report(error);
    leave();
  }
}

function detailsDialog(image, changing) {
  const { id } = image;
  const { form, input } = changeForm({ like: id });
  const facts = [
    ["Size", dimensions(image)],
    ["Added", moment(image.added)],
    ...Object.entries(image.metadata).map(([name, value]) => [name, asText(value)]),
  ];
  const remove = () => {
    dialog.close();
    deletePhotos([image]);
  };
  const stage = h("div.stage", fullImage(image));
  const dialog = openDialog(
    "dialog.details",
    id,
    stage,
    h(
      "div.stack",
      h(
        "header",
        h("h2", id),
        iconButton("close", "Close", () => dialog.close()),
      ),
      product(image),
      labelSection(image),
      h("div.stack.tight", h("h3.caption", "This, but…"), form),
      image.parts?.length &&
        h("div.stack.tight", h("h3.caption", "Why it matched"), reasons(image.parts)),
      server.model.regions && objects(image, frameIn(stage)),
      h(
        "dl.facts",
        facts.map(([name, value]) => [h("dt", name), h("dd", value)]),
      ),
      h(
        "div.row",
        h("a.button", { href: link({ like: id }) }, "More like this"),
        h("a.button.quiet", { href: fileUrl(image), target: "_blank" }, "Open the file"),
        mayWrite() && button(".quiet.last", slipless(remove), icon("bin"), "Delete"),
      ),
    ),
  );
  dialog.addEventListener("mousedown", ({ target }) => {
    if (target === dialog) dialog.close();
  });
  if (changing) input.focus();
  return dialog;
}

/** Words that change the photo that a search is by: `{ like }` or `{ photo }`, and a `box`. */
export function changeForm(start, words = "") {
  const input = h("input.field", {
    "aria-label": "This, but…",
    "data-place": "change",
    placeholder: "This, but… blue",
    value: words,
    maxlength: MAX_QUERY_LENGTH,
  });
  const find = () => go(link({ q: input.value.trim(), ...start }));
  const form = h(
    "form.joined.change",
    { onsubmit: submits(find) },
    input,
    completeQuery(input),
    h("button.button", "Find"),
  );
  return { form, input };
}

/** A record has only the label's first object, so the whole label is asked for. */
function labelSection({ id, label }) {
  const words = h("div.grows", labelLine({ label }));
  const showWhole = ({ instances, confirmed }) =>
    fill(
      words,
      instances.map((each) => labelLine({ label: { ...each, confirmed } })),
    );
  if (label) api("GET", withId("/v1/labels", id)).then(showWhole, () => {});
  const edit = h("a.button.small", { href: link({ view: "label", id }) }, "Label it");
  return h("section.row", { "aria-label": "Label" }, words, mayWrite() && edit);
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
