/** Asks the server for all that a page of results shows. */

import { regionsOf } from "../photo/found.js";
import { api, withId } from "../server/api.js";
import { server } from "../server/status.js";
import { facetGroups } from "./facets.js";

export const PAGE_SIZE = 24;

/** `file` is the visitor's own photo, if the search is by one. */
export async function find(search, file, fields, signal) {
  const ask = (asked, more) => request(asked, file, fields, more, signal);
  const page = { top_k: PAGE_SIZE, offset: (search.page - 1) * PAGE_SIZE, explain: true };
  const [found, example] = await Promise.all([ask(search, page), exampleOf(search, file, signal)]);
  const groups = facetGroups(search, fields);
  // A tick in a group of alternatives must not hide the others, so it is counted without its own.
  const counted = groups.map(async (group) => {
    const widened = group.ticked.length && group.isAnyOf;
    const { facets } = widened ? await ask(group.withTicks([]), { top_k: 1 }) : found;
    return { ...group, counts: facets ? group.countsIn(facets) : [] };
  });
  return { found, example, groups: await Promise.all(counted) };
}

function request(search, file, fields, more, signal) {
  const { q, like, box, attribute, object, where, sort, group } = search;
  const query = {
    q,
    box,
    filter: JSON.stringify({ attributes: attribute, objects: object, metadata: where }),
    sort,
    group_by: group,
    facets: true,
    facet_by: fields.choices,
    ...more,
  };
  return file
    ? api("POST", "/v1/search/photo", { query, image: file, signal, patience: 10 })
    : api("GET", "/v1/search", { query: { ...query, like }, signal, patience: 10 });
}

async function exampleOf({ like }, file, signal) {
  if (file) {
    const query = { top_k: 1, open_world: true, regions: server.model.regions || null };
    const answer = await api("POST", "/v1/recognize", { query, image: file, signal, patience: 10 });
    return { file, looksLike: answer.predictions[0]?.label, regions: answer.regions ?? [] };
  }
  if (!like) return { regions: [] };
  const record = api("GET", withId("/v1/images", like), { signal });
  const [image, regions] = await Promise.all([record, regionsOf(like, signal)]);
  return { like: image, regions };
}
