/** Search by words, by a stored photo or by one of the visitor's own. */

import { api, withId } from "../api.js";
import { completeQuery } from "../completion.js";
import { h, latest, submits } from "../dom.js";
import { acceptFiles, IMAGE_TYPES } from "../dropping.js";
import { icon } from "../icons.js";
import { go, link } from "../location.js";
import { regionsOf } from "../objects/found.js";
import { keepPhoto, ownPhoto } from "../own-photos.js";
import { picker } from "../parts.js";
import { rooted } from "../root.js";
import { server } from "../server.js";
import { load, notice, skeleton } from "../states.js";
import { overview } from "./overview.js";
import { PAGE_SIZE, results } from "./results.js";

const searchByPhoto = (file) => go(link({ photo: keepPhoto(file) }));

function readSearch(params) {
  const photo = ownPhoto(params.get("photo")) ? params.get("photo") : null;
  return {
    q: params.get("q") ?? "",
    like: params.get("like"),
    photo,
    box: photo || params.get("like") ? params.get("box") : null,
    attribute: params.getAll("attribute"),
    object: params.getAll("object"),
    page: Math.max(parseInt(params.get("page"), 10) || 1, 1),
  };
}

async function find(search, signal) {
  const image = ownPhoto(search.photo);
  const query = {
    q: search.q,
    box: search.box,
    with_attribute: search.attribute,
    with_object: search.object,
    top_k: PAGE_SIZE,
    offset: (search.page - 1) * PAGE_SIZE,
    explain: true,
    facets: true,
  };
  if (!image) {
    const [found, regions] = await Promise.all([
      api("GET", "/v1/search", { query: { ...query, like: search.like }, signal }),
      search.like ? regionsOf(search.like, signal) : [],
    ]);
    const like = search.like && {
      id: search.like,
      thumbnail_url: rooted(withId("/v1/thumbnails", search.like)),
    };
    return results(search, found, { like, regions });
  }
  const asked = { top_k: 1, regions: server.model.regions || null };
  const [found, { predictions, regions }] = await Promise.all([
    api("POST", "/v1/search/photo", { query, image, signal }),
    api("POST", "/v1/recognize", { query: asked, image, signal }),
  ]);
  const example = { file: image, looksLike: predictions[0]?.label, regions: regions ?? [] };
  return results(search, found, example);
}

export function searchView(lifetime) {
  const next = latest(lifetime);
  const input = h("input", {
    type: "search",
    "aria-label": "Search the photos",
    enterkeyhint: "search",
  });
  const content = h("div.loads");
  const lost = notice("Your photo is not kept over a reload. Choose it again to search with it.");
  let search;

  const submit = () => {
    const { like, photo, box } = search;
    go(link({ q: input.value.trim(), like, photo, box }));
  };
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
    h("div.stack", lost, content),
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
    lost.hidden = !params.has("photo") || Boolean(search.photo);
    input.value = search.q;
    input.placeholder = search.like || search.photo ? "This, but…" : "Describe a photo";
    refresh();
  };
  return { node, show };
}
