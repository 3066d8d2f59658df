/** The answer to a search: the query as it was understood, facets, hits and paging. */

import { favour } from "../completion.js";
import { openDetails, reasons } from "../details.js";
import { button, fill, h } from "../dom.js";
import { number, percent, sentence } from "../format.js";
import { icon } from "../icons.js";
import { link } from "../location.js";
import { matchOutlines } from "../objects/found.js";
import { frameIn } from "../objects/outlines.js";
import { thumbnail } from "../parts.js";
import { server } from "../server.js";
import { empty, noPhotos, notice } from "../states.js";
import { understood } from "./query.js";

export const PAGE_SIZE = 24;
const FACETS_LISTED = 8;
const LIKELY = 0.5;
const UNLIKELY = 0.05;

export function results(search, found, example) {
  const hits = found.results;
  const filtered = search.attribute.length + search.object.length > 0;
  if (!hits.length && !filtered && !server.model.gallery_size) return noPhotos();
  if (found.facets) favour(found.facets);
  const weak = search.page === 1 && hits[0]?.score < UNLIKELY;
  return h(
    "div.stack",
    understood(search, found.query, example),
    h(
      "div.results",
      facets(search, found.facets),
      h(
        "section.stack",
        { "aria-label": "Results" },
        weak && notice("No photo is a likely match. These come nearest."),
        hits.length ? [h("ol.grid", hits.map(hit)), paging(search, found)] : nothing(search),
      ),
    ),
  );
}

function nothing({ q, like, photo, box, page }) {
  const text = page > 1 ? "The results end before this page." : "Try other words or fewer filters.";
  const start = h("a.button", { href: link({ q, like, photo, box }) }, "Show the best matches");
  return empty("search", "No photos match", text, start);
}

function hit(image) {
  const open = () => openDetails(image);
  const tile = h("button.tile", { type: "button", onclick: open }, thumbnail(image));
  if (image.matches.length) fill(frameIn(tile), matchOutlines(image.matches));
  tile.append(h(`span.score${image.score >= LIKELY ? ".likely" : ""}`, percent(image.score)));
  return h(
    "li.card.hit",
    tile,
    h("div.card-body", h("p.file", { title: image.id }, image.id), reasons(briefly(image))),
    h(
      "div.card-actions",
      h("a.button.quiet", { href: link({ like: image.id }) }, "More like this"),
      button(".quiet", () => openDetails(image, { changing: true }), "This, but…"),
    ),
  );
}

/** A card has room for a bar for each phrase, but not for each word of several. */
const briefly = ({ matches, parts }) =>
  matches.length > 1
    ? matches.map(({ label, score }) => ({ name: label, probability: score }))
    : parts;

function facets(search, counts) {
  const group = (kind) => {
    const chosen = search[kind];
    const listed = (counts?.[`${kind}s`] ?? []).filter(
      ({ name }, place) => place < FACETS_LISTED || chosen.includes(name),
    );
    const absent = chosen.filter((name) => !listed.some((each) => each.name === name));
    const entry = ({ name, count = 0 }) => {
      const on = chosen.includes(name);
      const names = on ? chosen.filter((each) => each !== name) : [...chosen, name];
      const props = {
        href: link({ ...search, [kind]: names, page: null }),
        "aria-current": on && "true",
        "data-place": `${kind} ${name}`,
      };
      return h(
        "a.facet",
        props,
        h("span.box", icon("check")),
        h("span", name),
        h("small", number(count)),
      );
    };
    const entries = [...absent.map((name) => ({ name })), ...listed].map(entry);
    return entries.length && h("div", h("h2.caption", sentence(`${kind}s`)), entries);
  };
  return h("aside.facets", { "aria-label": "Filters" }, group("object"), group("attribute"));
}

function paging(search, { results, more }) {
  if (search.page === 1 && !more) return null;
  const first = (search.page - 1) * PAGE_SIZE + 1;
  const step = (by, ...label) =>
    h("a.button", { href: link({ ...search, page: search.page + by }) }, label);
  return h(
    "nav.row.centred",
    { "aria-label": "Pages" },
    search.page > 1 && step(-1, icon("left"), "Previous"),
    h("span.muted", `Results ${number(first)} to ${number(first + results.length - 1)}`),
    more && step(1, "Next", icon("right")),
  );
}
