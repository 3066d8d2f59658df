/** The query as the server understood it, as chips. */

import { api } from "../api.js";
import { plain } from "../completion.js";
import { button, fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { link } from "../location.js";
import { hue } from "../objects/outlines.js";
import { chip, compositionChips, originBadge, ORIGINS } from "../parts.js";
import { mayWrite } from "../server.js";
import { acting, notice, toast } from "../states.js";
import { otherParts, startingPoint } from "./example.js";

export function understood(search, query, example) {
  return [
    h(
      "div.query",
      { role: "group", "aria-label": "The query" },
      startingPoint(search, example),
      asked(search, query),
    ),
    otherParts(search, example),
    [...new Set([...query.ignored, ...Object.keys(query.suggestions)])].map((word) =>
      unknownWord(search, query, word),
    ),
  ];
}

const words = (query) => [
  compositionChips(query),
  query.other_words.map((word) => chip("other", word)),
  query.excluded.map((word) => chip("excluded", `not ${word}`)),
];

/** In the colour of its outlines. */
const phrase = (each, place) =>
  h(`span.phrase${hue(place)}`, { role: "group", "aria-label": each.label }, words(each));

function asked({ box }, query) {
  if (query.phrases.length > 1) return query.phrases.map(phrase);
  if (box) return words(query); // They are mostly the model's words for what is in the box.
  return [
    words(query),
    query.origin && [originBadge(query.origin), h("span.muted.wide", ORIGINS[query.origin])],
    query.object && mayWrite() && saveButton(query),
  ];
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
