/** The photo that a search starts from, and which of its objects is meant. */

import { searchFor } from "../photo/found.js";
import { frameIn, isWhole, outline } from "../photo/outlines.js";
import { preview, thumbnail } from "../photo/pictures.js";
import { go, link } from "../state/location.js";
import { h } from "../ui/dom.js";
import { iconButton } from "../ui/parts.js";

export function startingPoint(search, { like, file, looksLike, regions }) {
  if (!like && !file) return null;
  const tile = h("span.tile", file ? preview(file) : thumbnail(like));
  const meant = regions.find(({ box }) => box.join() === search.box);
  const name = file?.name ?? like.id;
  let title = `Like ${name}`;
  if (search.box) {
    frameIn(tile).append(outline("span.hue-0", {}, search.box.split(",").map(Number)));
    title = `Like ${meant ? `the ${meant.label} in` : "a part of"} ${name}`;
  }
  return h(
    "span.example",
    tile,
    h(
      "span",
      h("b", { title }, title),
      looksLike &&
        !search.box &&
        h("small", "Looks like ", h("a", { href: link({ q: looksLike }) }, looksLike)),
    ),
    iconButton("close", "Search without this photo", () => go(link({ q: search.q }))),
  );
}

/** Links to searches for the photo's other objects. */
export function otherParts({ like, photo, box }, { regions }) {
  const others = regions.filter((each) => each.box.join() !== box && !isWhole(each.box));
  if (!box && others.length < 2) return null;
  const choice = (href, text) => h("a.pill", { href }, text);
  return h(
    "nav.row.parts",
    { "aria-label": "Other parts of the photo" },
    h("span.muted", "Search instead for"),
    others.map((each) => choice(searchFor({ like, photo }, each.box), each.label)),
    box && choice(link({ like, photo }), "the whole photo"),
  );
}
