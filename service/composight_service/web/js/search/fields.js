/** The metadata fields that a search can be narrowed, sorted and grouped by. */

import { isPrice } from "../photo/product.js";
import { api } from "../server/api.js";

const MAX_FIELDS = 16;
const MAX_VALUE_LENGTH = 40;

/** `numbers` take a range, `choices` have values that photos share, and `keys` can group. */
export async function galleryFields(signal) {
  const { fields } = await api("GET", "/v1/facets", { signal });
  const listed = fields.slice(0, MAX_FIELDS);
  const query = { facet_by: listed.map(({ name }) => name) };
  const { metadata } = listed.length ? await api("GET", "/v1/facets", { query, signal }) : {};
  const described = listed.map((field) => ({ ...field, values: metadata[field.name] }));
  const names = (test) => described.filter(test).map(({ name }) => name);
  return {
    numbers: described.filter(isNumber).sort((a, b) => isPrice(b.name) - isPrice(a.name)),
    ordered: names(({ min }) => min !== null),
    choices: names((field) => field.min === null && isShared(field)),
    keys: names(({ min, values }) => min === null && values[0]?.count > 1),
  };
}

const isNumber = ({ min, values }) => min !== null && typeof values[0]?.value === "number";

/** Unlike a title or a product's code, a brand has few values, and short ones. */
const isShared = ({ images, values }) =>
  values.length > 1 &&
  3 * values.length <= images &&
  2 * values.reduce((sum, each) => sum + each.count, 0) > images &&
  values.every(({ name }) => name.length <= MAX_VALUE_LENGTH);
