/** A search, as the URL holds it. `where` is the filter on metadata, in the API's own form. */

import { link } from "../state/location.js";

export function readSearch(params) {
  const [like, photo] = [params.get("like"), params.get("photo")];
  return {
    q: params.get("q") ?? "",
    like,
    photo,
    box: like || photo ? params.get("box") : null,
    attribute: params.getAll("attribute"),
    object: params.getAll("object"),
    where: readWhere(params.get("where")),
    sort: params.get("sort") ?? "",
    group: params.get("group") ?? "",
    page: Math.max(parseInt(params.get("page"), 10) || 1, 1),
  };
}

/** One that was cut short in a message is left out, as its unticked filters then show. */
function readWhere(text) {
  try {
    return { ...JSON.parse(text) };
  } catch {
    return {};
  }
}

/** To the first page, unless the `changes` name another. */
export function searchLink(search, changes = {}) {
  const { where, page, ...rest } = { ...search, page: 1, ...changes };
  const filter = JSON.stringify(where);
  return link({ ...rest, where: filter === "{}" ? null : filter, page: page > 1 ? page : null });
}

export const NO_FILTERS = { attribute: [], object: [], where: {} };

export const isFiltered = ({ attribute, object, where }) =>
  attribute.length + object.length + Object.keys(where).length > 0;

export const isByPhoto = ({ like, photo }) => Boolean(like || photo);
