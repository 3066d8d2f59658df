/** Search by words, by a stored photo or by one of the visitor's own. */

import { server } from "../server/status.js";
import { go, link } from "../state/location.js";
import { keepPhoto, ownPhoto } from "../state/own-photos.js";
import { completeQuery, MAX_QUERY_LENGTH } from "../ui/completion.js";
import { h, isTextField, latest, submits } from "../ui/dom.js";
import { acceptFiles, IMAGE_TYPES } from "../ui/dropping.js";
import { icon } from "../ui/icons.js";
import { picker } from "../ui/parts.js";
import { load, lostPhoto, skeleton } from "../ui/states.js";
import { isByPhoto, isFiltered, readSearch } from "./address.js";
import { galleryFields } from "./fields.js";
import { find } from "./finding.js";
import { overview } from "./overview.js";
import { results } from "./results.js";

const searchByPhoto = (file) => go(link({ photo: keepPhoto(file) }));

export function searchView(lifetime) {
  const next = latest(lifetime);
  const input = h("input", {
    type: "search",
    "aria-label": "Search the photos",
    placeholder: "Describe a photo",
    enterkeyhint: "search",
    maxlength: MAX_QUERY_LENGTH,
  });
  const content = h("div.loads");
  let search, fields;

  /** The box begins a new search. A photo's changes have a box of their own, beside it. */
  const submit = () => go(link({ q: input.value.trim(), group: search.group }));

  async function answer(asked, signal) {
    const { q, photo, sort, group } = asked;
    if (!(q.trim() || isByPhoto(asked) || isFiltered(asked) || sort || group))
      return overview(signal);
    const file = await ownPhoto(photo);
    if (photo && !file) return lostPhoto(h("a.button", { href: link({ q }) }, "Search without it"));
    fields ??= await galleryFields(signal);
    return results(asked, await find(asked, file, fields, signal), fields);
  }

  function refresh({ quietly = false } = {}) {
    const signal = next();
    const make = () => answer(search, signal);
    return load(content, signal, skeleton("div.grid", 12), make, { quietly });
  }

  const node = h(
    "div.search",
    h("h1.offscreen", "Search"),
    h(
      "form.search-box",
      { role: "search", onsubmit: submits(submit) },
      icon("search"),
      input,
      completeQuery(input),
      picker(
        ".quiet",
        { accept: IMAGE_TYPES, "aria-label": "Search with a photo" },
        ([file]) => searchByPhoto(file),
        icon("camera"),
        h("span.wide", "Photo"),
      ),
      h("button.button.primary", "Search"),
    ),
    content,
  );

  const on = (type, handler) => server.addEventListener(type, handler, { signal: lifetime });
  on("photos", () => (fields = null));
  on("deletions", () => refresh({ quietly: true }));
  on("settled", () => {
    fields = null;
    refresh();
  });
  acceptFiles(lifetime, ({ files }) => searchByPhoto(files[0]));
  addEventListener(
    "keydown",
    (event) => {
      if (event.key !== "/" || isTextField(event.target) || event.target.closest("dialog")) return;
      event.preventDefault();
      input.select();
    },
    { signal: lifetime },
  );

  const show = (params) => {
    if (!search && matchMedia("(hover)").matches) input.focus({ preventScroll: true });
    search = readSearch(params);
    input.value = isByPhoto(search) ? "" : search.q;
    return refresh();
  };
  return { node, show };
}
