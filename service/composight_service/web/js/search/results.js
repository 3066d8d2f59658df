/** The answer to a search: the query as it was understood, filters, hits and paging. */

import { openDetails, reasons } from "../photo/details.js";
import { matchOutlines } from "../photo/found.js";
import { frameIn } from "../photo/outlines.js";
import { thumbnail } from "../photo/pictures.js";
import { product } from "../photo/product.js";
import { server } from "../server/status.js";
import { isDeleted } from "../state/deletions.js";
import { go, link } from "../state/location.js";
import { favour } from "../ui/completion.js";
import { button, fill, h } from "../ui/dom.js";
import { number, percent } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { labelLine, select } from "../ui/parts.js";
import { empty, noPhotos, notice } from "../ui/states.js";
import { isByPhoto, isFiltered, NO_FILTERS, searchLink } from "./address.js";
import { facets } from "./facets.js";
import { PAGE_SIZE } from "./finding.js";
import { hasWords, understood } from "./query.js";

const UNLIKELY = 0.05;

export function results(search, { found, example, groups }, fields) {
  const hits = found.results.filter(({ id }) => !isDeleted(id));
  if (!hits.length && !isFiltered(search) && !server.model.gallery_size) return noPhotos();
  if (found.facets) favour(found.facets);
  // Likeness to a photo only orders the hits: no score of it parts the right from the wrong.
  const isJudged = !isByPhoto(search);
  const isScored = isByPhoto(search) || hasWords(found.query);
  const isMatch = ({ score }) => !isJudged || !isScored || score >= found.match_score;
  const [matches, others] = [hits.filter(isMatch), hits.filter((each) => !isMatch(each))];
  const card = (image) => hit(image, isScored, image.score >= found.match_score);
  const grid = (images) => images.length && h("ol.grid", images.map(card));
  const weak = !found.total && others.length && others.every(({ score }) => score < UNLIKELY);
  return h(
    "div.stack",
    understood(search, found.query, example),
    found.warnings.map((text) => notice(text)),
    h(
      "div.results",
      facets(search, groups, fields),
      h(
        "section.stack",
        { "aria-label": "Results" },
        h(
          "header.row.apart",
          h("h2", { role: "status" }, isJudged ? total(search, found) : "The most alike"),
          arrangement(search, fields),
        ),
        weak && search.page === 1 && notice("No photo is a likely match. These come nearest."),
        grid(matches),
        others.length && found.total && h("h3.caption", "Less likely, and not counted"),
        grid(others),
        hits.length ? paging(search, found) : nothing(search),
      ),
    ),
  );
}

function total({ group }, { total, total_exact }) {
  if (!total) return "No sure match";
  const counted = `${total_exact ? "" : "About "}${number(total)} match${total === 1 ? "" : "es"}`;
  return group ? `${counted}, one for each ${group}` : counted;
}

function arrangement(search, { ordered, keys }) {
  const menu = (key, label, options) =>
    select(label, options, search[key], ({ target }) =>
      go(searchLink(search, { [key]: target.value }), { stay: true }),
    );
  const orders = ordered.flatMap((name) => [
    [name, `Lowest ${name} first`],
    [`-${name}`, `Highest ${name} first`],
  ]);
  const groups = keys.map((name) => [name, `One for each ${name}`]);
  return h(
    "div.row.arrangement",
    (groups.length || search.group) && menu("group", "Group", [["", "Every photo"], ...groups]),
    menu("sort", "Sort", [["", "Best first"], ["newest", "Newest first"], ...orders]),
  );
}

function nothing(search) {
  const text =
    search.page > 1 ? "The results end before this page." : "Try other words or fewer filters.";
  const href = searchLink(search, { ...NO_FILTERS, sort: "", group: "" });
  const wider = href !== searchLink(search, { page: search.page });
  return empty(
    "search",
    "No photos match",
    text,
    wider && h("a.button", { href }, "Show the best matches"),
  );
}

function hit(image, isScored, isLikely) {
  const open = () => openDetails(image);
  const tile = h(
    "button.tile",
    { type: "button", onclick: open, "data-place": image.id },
    thumbnail(image),
  );
  if (image.matches.length) fill(frameIn(tile), matchOutlines(image.matches));
  if (isScored) tile.append(h(`span.score${isLikely ? ".likely" : ""}`, percent(image.score)));
  return h(
    "li.card.hit",
    tile,
    h(
      "div.card-body",
      product(image),
      image.label?.confirmed && labelLine(image),
      h("p.file", { title: image.id }, image.id),
      reasons(briefly(image)),
    ),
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

function paging(search, { results, more }) {
  if (search.page === 1 && !more) return null;
  const first = (search.page - 1) * PAGE_SIZE + 1;
  const step = (by, ...label) =>
    h("a.button", { href: searchLink(search, { page: search.page + by }) }, label);
  return h(
    "nav.row.centred",
    { "aria-label": "Pages" },
    search.page > 1 && step(-1, icon("left"), "Previous"),
    h("span.muted", `Results ${number(first)} to ${number(first + results.length - 1)}`),
    more && step(1, "Next", icon("right")),
  );
}
