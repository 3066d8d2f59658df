/** Search by words, by a stored photo or by one of the visitor's own. */

import { api, withId } from "../api.js";
import { completeQuery } from "../completion.js";
import { h, latest, submits } from "../dom.js";
import { acceptFiles, IMAGE_TYPES } from "../dropping.js";
import { icon } from "../icons.js";
import { go, link } from "../location.js";
import { picker } from "../parts.js";
import { rooted } from "../root.js";
import { server } from "../server.js";
import { load, skeleton } from "../states.js";
import { overview } from "./overview.js";
import { PAGE_SIZE, results } from "./results.js";

/** A URL cannot hold a photo, so it holds the photo's place in this list. */
const photos = [];

export function searchByPhoto(file) {
  go(link({ photo: photos.push(file) }));
}

function readSearch(params) {
  return {
    q: params.get("q") ?? "",
    like: params.get("like"),
    photo: photos[params.get("photo") - 1] ? params.get("photo") : null,
    attribute: params.getAll("attribute"),
    object: params.getAll("object"),
    page: Math.max(parseInt(params.get("page"), 10) || 1, 1),
  };
}

async function find(search, signal) {
  const image = photos[search.photo - 1];
  const query = {
    q: search.q,
    with_attribute: search.attribute,
    with_object: search.object,
    top_k: PAGE_SIZE,
    offset: (search.page - 1) * PAGE_SIZE,
    explain: true,
    facets: true,
  };
  if (!image) {
    const found = await api("GET", "/v1/search", {
      query: { ...query, like: search.like },
      signal,
    });
    const like = search.like && {
      id: search.like,
      thumbnail_url: rooted(withId("/v1/thumbnails", search.like)),
    };
    return results(search, found, { like });
  }
  const [found, { predictions }] = await Promise.all([
    api("POST", "/v1/search/photo", { query, image, signal }),
    api("POST", "/v1/recognize", { query: { top_k: 1 }, image, signal }),
  ]);
  return results(search, found, { file: image, looksLike: predictions[0]?.label });
}

export function searchView(lifetime) {
  const next = latest(lifetime);
  const input = h("input", {
    type: "search",
    "aria-label": "Search the photos",
    enterkeyhint: "search",
  });
  const content = h("div.loads");
  let search;

  const submit = () => go(link({ q: input.value.trim(), like: search.like, photo: search.photo }));
  const refresh = () => {
    const signal = next();
    const asked = search.q.trim() || search.like || search.photo;
    load(content, signal, skeleton("div.grid", 12), () =>
      asked ? find(search, signal) : overview(signal),
    );
  };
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

  acceptFiles(lifetime, ({ files }) => searchByPhoto(files[0]));
  server.addEventListener("settled", refresh, { signal: lifetime });
  addEventListener(
    "keydown",
    (event) => {
      if (event.key !== "/" || event.target.closest("input, dialog")) return;
      event.preventDefault();
      input.select();
    },
    { signal: lifetime },
  );

  const show = (params) => {
    if (!search && matchMedia("(hover)").matches) input.focus();
    search = readSearch(params);
    input.value = search.q;
    input.placeholder = search.like || search.photo ? "This, but…" : "Describe a photo";
    refresh();
  };
  return { node, show };
}
