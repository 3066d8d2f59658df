/** What a shop would print under a photo, from the metadata fields that feeds usually have. */

import { h } from "../ui/dom.js";
import { asText } from "../ui/format.js";

const TITLES = ["title", "name", "product_name", "product name", "productdisplayname"];

export const isPrice = (name) => name.toLowerCase() === "price";

export function product({ metadata }) {
  const field = (...names) =>
    Object.entries(metadata).find(([name]) => names.includes(name.toLowerCase()))?.[1] ?? null;
  const [title, brand, price] = [field(...TITLES), field("brand"), field("price")];
  if (title === null && brand === null && price === null) return null;
  return h(
    "div.product",
    title !== null && h("p.title", { title: asText(title) }, asText(title)),
    h(
      "p.row.apart",
      price !== null && h("b.price", money(price, field("currency"))),
      brand !== null && h("span.muted", asText(brand)),
    ),
  );
}

/** The page cannot know a currency that the metadata does not name. */
function money(price, currency) {
  if (typeof price !== "number") return asText(price);
  const style = /^[A-Z]{3}$/.test(currency) && { style: "currency", currency };
  return price.toLocaleString("en", style || { minimumFractionDigits: 2 });
}
