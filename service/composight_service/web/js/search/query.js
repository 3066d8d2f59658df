/** The query as the server understood it, as chips. */

import { api } from "../api.js";
import { plain } from "../completion.js";
import { button, fill, h } from "../dom.js";
import { preview } from "../dropping.js";
import { icon } from "../icons.js";
import { go, link } from "../location.js";
import { chip, compositionChips, iconButton, originBadge, ORIGINS, thumbnail } from "../parts.js";
import { mayWrite } from "../server.js";
import { acting, notice, toast } from "../states.js";

export function understood(search, query, example) {
  return [
    h(
      "div.query",
      { role: "group", "aria-label": "The query" },
      startingPoint(search, example),
      compositionChips(query),
      query.other_words.map((word) => chip("other", word)),
      query.excluded.map((word) => chip("excluded", `not ${word}`)),
      query.origin && [originBadge(query.origin), h("span.muted.wide", ORIGINS[query.origin])],
      query.object && mayWrite() && saveButton(query),
    ),
    [...new Set([...query.ignored, ...Object.keys(query.suggestions)])].map((word) =>
      unknownWord(search, query, word),
    ),
  ];
}

function startingPoint({ q }, { like, file, looksLike }) {
  if (!like && !file) return null;
  return h(
    "span.example",
    h("span.tile", file ? preview(file) : thumbnail(like)),
    h(
      "span",
      h("b", `Like ${file?.name ?? like.id}`),
      looksLike && h("small", "Looks like ", h("a", { href: link({ q: looksLike }) }, looksLike)),
    ),
    iconButton("close", "Search without this photo", () => go(link({ q }))),
  );
}

function saveButton({ attributes, object }) {
  const save = acting(async () => {
    const { label } = await api("POST", "/v1/compositions", { json: { attributes, object } });
    fill(control, icon("check"), "Saved");
    toast(`Saved “${label}”. Recognition can now answer with it.`);
  });
  const control = button(
    ".small.last",
    save,
    icon("save"),
    h("span", "Save", h("span.wide", " composition")),
  );
  return control;
}

function unknownWord(search, { ignored, suggestions }, word) {
  const nearest = Object.hasOwn(suggestions, word) ? suggestions[word] : [];
  if (!nearest.length && !ignored.includes(word)) return null;
  const effect = ignored.includes(word) ? ", and was ignored" : "";
  const instead = (name, place) => {
    const q = search.q.replace(/[^\s,-][^\s,]*/g, (each) => (plain(each) === word ? name : each));
    return [place && " or ", h("a", { href: link({ ...search, q, page: null }) }, name)];
  };
  return notice(
    `“${word}” is not in the vocabulary${effect}.`,
    nearest.length && [" Did you mean ", nearest.map(instead), "?"],
  );
}
