/** The filters beside the results: words and values to tick, and ranges of numbers. */

import { server } from "../server/status.js";
import { go } from "../state/location.js";
import { h, submits } from "../ui/dom.js";
import { asText, number, sentence } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { isFiltered, NO_FILTERS, searchLink } from "./address.js";

const LISTED = 8;
const RANGES = 3;

/**
 * A group has its `ticked` values, and `withTicks(values)` for the search with others. If it
 * `isAnyOf`, a photo needs one of them, and otherwise all.
 */
export function facetGroups(search, { choices }) {
  const asValues = (counts) => counts.map((each) => ({ ...each, value: each.name }));
  const objects = {
    title: "Objects",
    isAnyOf: true,
    ticked: search.object,
    withTicks: (object) => ({ ...search, object }),
    countsIn: (facets) => asValues(facets.objects),
  };
  const attributes = ([name, { pick, values }]) => ({
    title: sentence(name),
    isAnyOf: pick !== "any",
    ticked: search.attribute.filter((each) => values.includes(each)),
    withTicks: (ticks) => ({
      ...search,
      attribute: [...search.attribute.filter((each) => !values.includes(each)), ...ticks],
    }),
    countsIn: (facets) => asValues(facets.attributes.filter((each) => values.includes(each.name))),
  });
  const field = (name) => ({
    title: sentence(name),
    isAnyOf: true,
    ticked: Array.isArray(search.where[name]) ? search.where[name] : [],
    withTicks: (ticks) => withCondition(search, name, ticks),
    countsIn: (facets) => facets.metadata[name] ?? [],
  });
  const words = Object.entries(server.words.attribute_groups).map(attributes);
  return [objects, ...choices.map(field), ...words];
}

function withCondition(search, name, condition) {
  const isEmpty = Object.values(condition).every((each) => each === undefined);
  return { ...search, where: { ...search.where, [name]: isEmpty ? undefined : condition } };
}

export function facets(search, groups, { numbers }) {
  const clear = h("a.facet", { href: searchLink(search, NO_FILTERS) }, "Clear the filters");
  return h(
    "aside.facets",
    { "aria-label": "Filters" },
    numbers.slice(0, RANGES).map((field) => range(search, field)),
    groups.map(checklist),
    isFiltered(search) && clear,
  );
}

const narrow = (search) => go(searchLink(search), { stay: true });

function checklist({ title, ticked, withTicks, counts }) {
  const absent = ticked.filter((value) => !counts.some((each) => each.value === value));
  const all = [...absent.map((value) => ({ name: asText(value), value, count: 0 })), ...counts];
  const entry = ({ name, value, count }, place) => {
    const checked = ticked.includes(value);
    const ticks = checked ? ticked.filter((each) => each !== value) : [...ticked, value];
    const onchange = () => narrow(withTicks(ticks));
    return h(
      "label.facet",
      { hidden: place >= LISTED && !checked },
      h("input", { type: "checkbox", checked, onchange, "data-place": `${title} ${name}` }),
      h("span", name),
      h("small", number(count)),
    );
  };
  const entries = all.map(entry);
  const folded = entries.filter(({ hidden }) => hidden);
  const unfold = () => {
    for (const each of folded) each.hidden = false;
    folded[0].firstChild.focus();
    more.remove();
  };
  const more = h(
    "button.facet.muted",
    { type: "button", onclick: unfold },
    `${folded.length} more`,
  );
  const props = { role: "group", "aria-label": title };
  return all.length && h("div", props, h("h2.caption", title), entries, folded.length && more);
}

function range(search, { name, min, max }) {
  const limit = (test, word, bound) =>
    h("input.field", {
      type: "number",
      step: "any",
      value: search.where[name]?.[test],
      placeholder: number(bound),
      "aria-label": `${sentence(name)} ${word}`,
      "data-place": `${name} ${test}`,
    });
  const [low, high] = [limit("gte", "from", min), limit("lte", "to", max)];
  const read = (input) => (input.value ? input.valueAsNumber : undefined);
  const apply = () => narrow(withCondition(search, name, { gte: read(low), lte: read(high) }));
  const props = { "aria-label": `Apply the range of ${name}`, "data-place": `${name} range` };
  return h(
    "form.range",
    { onsubmit: submits(apply) },
    h("h2.caption", sentence(name)),
    h("div", low, "–", high, h("button.button.round", props, icon("check"))),
  );
}
