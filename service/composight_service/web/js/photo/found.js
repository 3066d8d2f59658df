/** The objects that the model finds in a photo, each a link to the search for it. */

import { api, withId } from "../server/api.js";
import { server } from "../server/status.js";
import { link } from "../state/location.js";
import { h } from "../ui/dom.js";
import { percent } from "../ui/format.js";
import { hue, isWhole, outline } from "./outlines.js";

/** Every hit has a best place for each phrase, even one that shows no such thing. */
const LEAST_OUTLINED = 0.2;

export async function regionsOf(id, signal) {
  if (!server.model.regions) return [];
  const query = { open_world: true }; // As the label queue has them.
  return (await api("GET", withId("/v1/regions", id), { query, signal })).regions;
}

/** `start` is the photo, as `{ like }` or `{ photo }`. */
export const searchFor = (start, box) => link({ ...start, box: isWhole(box) ? null : box.join() });

/**
 * Outlines for a frame, and a list of the same objects. Pointing at one lights up the other.
 * An object that is one of a hit's `matches` has its colour, and no other object does.
 */
export function foundObjects(regions, start, matches = []) {
  const pairs = regions.map(({ label, probability, box }, place) => {
    const matched = matches.findIndex((each) => each.box.join() === box.join());
    const colour = hue(matched < 0 ? matches.length + place : matched);
    const props = { href: searchFor(start, box), title: `Search for this ${label}` };
    const entry = h(`a.found${colour}`, props, h("span", label), h("small", percent(probability)));
    const drawn = !isWhole(box) && outline(`a${colour}`, { ...props, tabindex: -1 }, box, label);
    if (drawn) lightTogether(entry, drawn);
    return { entry, drawn };
  });
  return {
    outlines: pairs.map(({ drawn }) => drawn).filter(Boolean),
    list: h(
      "ul.objects",
      pairs.map(({ entry }) => h("li", entry)),
    ),
  };
}

function lightTogether(...nodes) {
  const changes = { pointerenter: true, focus: true, pointerleave: false, blur: false };
  for (const [type, lit] of Object.entries(changes)) {
    const light = () => nodes.forEach((node) => node.classList.toggle("lit", lit));
    for (const node of nodes) node.addEventListener(type, light);
  }
}

/** Where a hit meets each phrase of the query. With `start`, each is a link to its own search. */
export function matchOutlines(matches, start) {
  return matches.flatMap(({ label, score, box }, place) => {
    if (isWhole(box) || score < LEAST_OUTLINED) return [];
    const props = start ? { href: searchFor(start, box), tabindex: -1 } : {};
    return outline(`${start ? "a" : "span"}.match${hue(place)}`, props, box, label);
  });
}
