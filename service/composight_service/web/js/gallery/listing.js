/** The gallery's photos, newest first, narrowed by the filters in the URL. */

import { readWords } from "../label/words/suggestions.js";
import { api } from "../server/api.js";
import { server } from "../server/status.js";
import { go, here, link } from "../state/location.js";
import { completeQuery } from "../ui/completion.js";
import { h, submits } from "../ui/dom.js";
import { select } from "../ui/parts.js";

const [MAX_PAGE, MAX_DEPTH] = [1000, 10_000];
const PAUSE_SECONDS = 0.3;
const STATES = { "": "Labelled or not", yes: "Labelled", no: "Not labelled" };

export const readFilters = (params) =>
  Object.fromEntries(["name", "words", "labelled"].map((key) => [key, params.get(key) ?? ""]));

/** The first `wanted`, whether there are `more`, and any `note` on the filters. */
export async function listPhotos({ name, words, labelled }, wanted, signal) {
  if (!words.trim() && !labelled) {
    return pages(wanted, async (limit, _, after) => {
      const query = { order: "newest", name, limit, after };
      const { images, next } = await api("GET", "/v1/images", { query, signal });
      return { images, next };
    });
  }
  const reading = words.trim() ? await readWords(words, signal) : {};
  const { attributes = [], object, excluded = [], other_words = [] } = reading;
  const unknown = [...other_words, ...excluded.filter((each) => !kindOf(each))];
  if (unknown.length) {
    const note = `“${unknown.join(" ")}” is not in the vocabulary, so no label or tag has it.`;
    return { images: [], note };
  }
  const filter = {
    attributes: attributes.map((each) => [each]),
    objects: object ? [object] : [],
    name: name || null,
    labelled: labelled ? labelled === "yes" : null,
    without: lacking(excluded),
  };
  return pages(Math.min(wanted, MAX_DEPTH), async (top_k, offset) => {
    const json = { filter, sort: "newest", top_k, offset };
    const { results, more } = await api("POST", "/v1/search", { json, signal });
    return { images: results, next: more };
  });
}

const kindOf = (name) =>
  ["attribute", "object"].find(
    (kind) =>
      server.words[`${kind}s`].includes(name) ||
      Object.hasOwn(server.words[`${kind}_parents`], name),
  );

/** The photos to leave out: those with any of these words. */
function lacking(words) {
  const [attributes, objects] = ["attribute", "object"].map((kind) =>
    words.filter((each) => kindOf(each) === kind),
  );
  if (attributes.length && objects.length) {
    throw Object.assign(new Error("Leave out either attributes or objects, not both at once."), {
      status: 422,
    });
  }
  return attributes.length ? { attributes: [attributes] } : objects.length ? { objects } : null;
}

async function pages(wanted, page) {
  const found = new Map();
  let [offset, next] = [0, undefined];
  do {
    const answer = await page(Math.min(wanted - offset, MAX_PAGE), offset, next);
    for (const image of answer.images) found.set(image.id, image);
    [offset, next] = [offset + MAX_PAGE, answer.next];
  } while (next && offset < wanted);
  return { images: [...found.values()], more: Boolean(next) };
}

export function filterBar() {
  const field = (label, placeholder) =>
    h("input.field", { type: "search", "aria-label": label, placeholder, maxlength: 200 });
  const fields = {
    name: field("Filter by name", "Part of a name"),
    words: field("Filter by label or tag", "Label or tag: red bag"),
    labelled: select("Labelled or not", Object.entries(STATES)),
  };
  let timer;
  const apply = () => {
    clearTimeout(timer);
    const values = Object.entries(fields).map(([key, { value }]) => [key, value.trim()]);
    const url = link({ view: "gallery", ...Object.fromEntries(values) });
    // Back undoes the filters together, and not letter by letter.
    const replace = Object.keys(fields).some((key) => here().has(key));
    if (node.isConnected && url !== link(Object.fromEntries(here())))
      go(url, { replace, stay: true });
  };
  fields.name.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(apply, 1000 * PAUSE_SECONDS);
  });
  fields.words.addEventListener("input", () => fields.words.value || apply());
  fields.labelled.addEventListener("change", apply);
  const node = h(
    "form.filters",
    { "aria-label": "Filters", onsubmit: submits(apply) },
    fields.name,
    h("div.joined", fields.words, completeQuery(fields.words, apply)),
    fields.labelled,
    h("button.button", "Filter"),
  );
  const show = (filters) => {
    for (const [key, input] of Object.entries(fields)) {
      if (input.value.trim() !== filters[key]) input.value = filters[key];
    }
  };
  return { node, show };
}
