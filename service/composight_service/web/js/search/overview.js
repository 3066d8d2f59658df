/** What Search shows before there is a query: things to try, and some of the photos. */

import { openDetails } from "../photo/details.js";
import { thumbnail } from "../photo/pictures.js";
import { api } from "../server/api.js";
import { mayWrite } from "../server/status.js";
import { isDeleted } from "../state/deletions.js";
import { link } from "../state/location.js";
import { favour } from "../ui/completion.js";
import { h } from "../ui/dom.js";
import { count } from "../ui/format.js";
import { iconButton } from "../ui/parts.js";
import { noPhotos } from "../ui/states.js";
import { acting, slipless, toast } from "../ui/toasts.js";
import { PAGE_SIZE } from "./finding.js";

const SUGGESTED = 5;

export async function overview(signal) {
  const [{ images }, facets, { compositions }] = await Promise.all([
    api("GET", "/v1/images", { query: { limit: PAGE_SIZE, order: "newest" }, signal }),
    api("GET", "/v1/facets", { signal }),
    api("GET", "/v1/compositions", { query: { saved: true }, signal }),
  ]);
  if (!images.length) return noPhotos();
  favour(facets);
  const queries = await Promise.all(
    facets.objects.slice(0, SUGGESTED).map((each, place) => example(each.name, place, signal)),
  );
  return h(
    "div.stack.loose",
    h(
      "div.stack.tight",
      h("div.row.centred", h("span.muted", "Try"), queries.map(queryLink)),
      compositions.length &&
        h("div.row.centred", h("span.muted", "Saved"), compositions.map(saved)),
    ),
    h(
      "section.stack",
      h(
        "header.row.apart",
        h("h2", "Newest"),
        h("a", { href: link({ sort: "newest" }) }, `Browse all ${count(facets.images, "photo")}`),
      ),
      h("ul.grid.dense", images.filter(({ id }) => !isDeleted(id)).map(tile)),
    ),
  );
}

/** A query that has hits: the object with an attribute that is predicted for some of its photos. */
async function example(object, place, signal) {
  const { attributes } = await api("POST", "/v1/facets", { json: { objects: [object] }, signal });
  const attribute = attributes[place % Math.min(attributes.length, 3)];
  return attribute ? `${attribute.name} ${object}` : object;
}

const queryLink = (q) => h("a.pill", { href: link({ q }) }, q);

function saved({ label, attributes, object }) {
  const send = async (method) => {
    await api(method, "/v1/compositions", { json: { attributes, object } });
    node.hidden = method === "DELETE";
  };
  const remove = acting(async () => {
    await send("DELETE");
    toast(`Removed the saved composition “${label}”.`, { undo: () => send("POST") });
  });
  const node = h(
    "span.pill",
    h("a", { href: link({ q: label }) }, label),
    mayWrite() && iconButton("close", `Remove the saved composition ${label}`, slipless(remove)),
  );
  return node;
}

const tile = (image) =>
  h(
    "li.card",
    h("button.tile", { type: "button", onclick: () => openDetails(image) }, thumbnail(image)),
  );
