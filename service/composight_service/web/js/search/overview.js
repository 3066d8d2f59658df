/** What Search shows before there is a query: things to try, and some of the photos. */

import { api } from "../api.js";
import { favour } from "../completion.js";
import { openDetails } from "../details.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { link } from "../location.js";
import { iconButton, thumbnail } from "../parts.js";
import { acting, noPhotos } from "../states.js";
import { mayWrite } from "../server.js";
import { PAGE_SIZE } from "./results.js";

const SUGGESTED = 5;

export async function overview(signal) {
  const [{ images }, facets, { compositions }] = await Promise.all([
    api("GET", "/v1/images", { query: { limit: PAGE_SIZE }, signal }),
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
        h("h2", "In the gallery"),
        h("a", { href: link({ view: "gallery" }) }, `See all ${count(facets.images, "photo")}`),
      ),
      h("ul.grid.dense", images.map(tile)),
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
  const remove = acting(async () => {
    await api("DELETE", "/v1/compositions", { json: { attributes, object } });
    node.remove();
  });
  const node = h(
    "span.pill",
    h("a", { href: link({ q: label }) }, label),
    mayWrite() && iconButton("close", `Remove the saved composition ${label}`, remove),
  );
  return node;
}

const tile = (image) =>
  h(
    "li.card",
    h("button.tile", { type: "button", onclick: () => openDetails(image) }, thumbnail(image)),
  );
