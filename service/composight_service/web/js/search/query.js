/** The query as the server understood it, as chips, and a line on whatever needs one. */

import { changeForm } from "../photo/details.js";
import { hue } from "../photo/outlines.js";
import { api } from "../server/api.js";
import { mayWrite, server } from "../server/status.js";
import { plain } from "../ui/completion.js";
import { button, fill, h } from "../ui/dom.js";
import { number } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { chip, compositionChips, originBadge, ORIGINS } from "../ui/parts.js";
import { notice } from "../ui/states.js";
import { acting, toast } from "../ui/toasts.js";
import { isByPhoto, searchLink } from "./address.js";
import { otherParts, startingPoint } from "./example.js";

const LIMITS = { gt: "over", gte: "from", lt: "under", lte: "up to" };

export const hasWords = ({ attributes, object, excluded, other_words, alternatives, text_words }) =>
  [attributes, excluded, other_words, alternatives, text_words].some(({ length }) => length) ||
  Boolean(object);

export function understood(search, query, example) {
  const { like, photo, box } = search;
  const unknown = new Set([...query.ignored, ...Object.keys(query.suggestions)]);
  return [
    (isByPhoto(search) || hasWords(query) || query.price) &&
      h(
        "div.query",
        { role: "group", "aria-label": "The query" },
        startingPoint(search, example),
        isByPhoto(search) && changeForm({ like, photo, box }, search.q).form,
        asked(search, query),
        explanation(query),
      ),
    otherParts(search, example),
    [...unknown].map((word) => unknownWord(search, query, word)),
  ];
}

function words(query, text) {
  if (query.alternatives?.length) {
    return query.alternatives.map((each, place) => [
      place && h("span.muted", "or"),
      words(each, text),
    ]);
  }
  return [
    compositionChips(query),
    query.other_words.filter((word) => !text.includes(word)).map((word) => chip("other", word)),
    query.excluded.map((word) => chip("excluded", `not ${word}`)),
  ];
}

function asked(search, query) {
  const text = query.text_words;
  // In the colour of its outlines.
  const phrase = (each, place) =>
    h(`span.phrase${hue(place)}`, { role: "group", "aria-label": each.label }, words(each, text));
  const isOne = query.phrases.length < 2;
  // With a photo, the words are only a change to it.
  const isComposition = isOne && !isByPhoto(search) && !query.alternatives.length && !text.length;
  return [
    isOne ? words(query, text) : query.phrases.map(phrase),
    text.map((word) => chip("text", `“${word}”`)),
    query.price && chip("text", priceLimits(query.price)),
    isComposition &&
      query.origin && [originBadge(query.origin), h("span.muted", ORIGINS[query.origin])],
    isComposition && mayWrite() && canBeSaved(query) && saveButton(query),
  ];
}

const priceLimits = (price) => [
  price.field,
  ...Object.entries(LIMITS).map(
    ([test, word]) => price[test] != null && ` ${word} ${number(price[test])}`,
  ),
];

function explanation({ corrections, other_words, text_words, ignored }) {
  const read = Object.entries(corrections).map(([typed, meant]) => `“${typed}” as “${meant}”`);
  const isGuessed = (word) => !text_words.includes(word) && !ignored.includes(word);
  const lines = [
    read.length && `Read ${read.join(", ")}.`,
    other_words.some(isGuessed) &&
      "A dashed word is outside the vocabulary. It is matched by meaning, which is less exact.",
    text_words.length && "A word in quotation marks was found in the photos' names or metadata.",
  ].filter(Boolean);
  return lines.length && h("p.explanation", lines.join(" "));
}

/** A composition is an object and its attributes, and would silently lose the rest of a query. */
const canBeSaved = ({ attributes, object, excluded, other_words, text_words, price }) =>
  !price &&
  ![excluded, other_words, text_words].some(({ length }) => length) &&
  server.words.objects.includes(object) &&
  attributes.every((name) => server.words.attributes.includes(name));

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
    return [place && " or ", h("a", { href: searchLink(search, { q }) }, name)];
  };
  return notice(
    `“${word}” is not in the vocabulary${effect}.`,
    nearest.length && [" Did you mean ", nearest.map(instead), "?"],
  );
}
