/** Asks the server for all that a page of results shows. */

import { regionsOf } from "../photo/found.js";
import { api, withId } from "../server/api.js";
import { server } from "../server/status.js";
import { isByPhoto } from "./address.js";
import { facetGroups } from "./facets.js";

export const PAGE_SIZE = 24;

/** `file` is the visitor's own photo, if the search is by one. */
export async function find(search, file, fields, signal) {
  const page = { top_k: PAGE_SIZE, offset: (search.page - 1) * PAGE_SIZE, explain: true };
  const [found, example] = await Promise.all([
    request(search, file, fields, page, signal),
    exampleOf(search, file, signal),
  ]);
  const own = await counts(search, found, fields, signal);
  const counted = facetGroups(search, fields).map(async (group) => {
    // A tick in a group of alternatives must not hide the others, so it is counted without its own.
    const isWidened = group.ticked.length && group.isAnyOf;
    const facets = isWidened ? await counts(group.withTicks([]), null, fields, signal) : own;
    return { ...group, counts: facets ? group.countsIn(facets) : [] };
  });
  return { found, example, groups: await Promise.all(counted) };
}

/** A search without sure matches still ranks all that its filters keep, so those are counted. */
async function counts(search, answer, fields, signal) {
  const ask = (asked) => request(asked, null, fields, { top_k: 1 }, signal);
  const found = isByPhoto(search) ? null : (answer ?? (await ask(search)));
  if (found && (found.total || !found.results.length)) return found.facets;
  const { field, ...limits } = found?.query.price ?? {};
  const price = Object.fromEntries(Object.entries(limits).filter(([, limit]) => limit !== null));
  const where = { ...(field && { [field]: price }), ...search.where };
  return (await ask({ ...search, q: "", like: null, box: null, where })).facets;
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
