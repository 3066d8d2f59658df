/** What a word typed into a label could mean. */

import { matchWords, plain } from "../completion.js";
import { server } from "../server.js";

const KNOWN_LISTED = 6;

export function suggestWords(text, draft) {
  const name = plain(text).trim();
  if (!name) return [];
  const usual = new Set(draft.groups.flatMap(({ values }) => values));
  // The vocabulary can be wrong about what applies, and training then widens it. So an attribute
  // of another group is offered too, but late unless it was typed in full.
  const unusual = (word) => word.kind === "attribute" && !usual.has(word.name);
  const exact = (word) => word.name === name || word.name === server.words.aliases[name];
  const rank = (word) => 2 * !exact(word) + unusual(word);
  const hint = (word) => {
    if (unusual(word) && draft.object) return "attribute, unusual for this object";
    return word.kind === "attribute" && draft.chosen.has(word.name) ? "remove" : word.kind;
  };
  const known = matchWords(name)
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, KNOWN_LISTED)
    .map((word) => ({ ...word, hint: hint(word) }));
  if (known.some(exact) || !server.model.text_tower) return known;
  return [...known, ...additions(name, draft)];
}

/** A new object joins the group of the one it replaces, so that the same attributes apply. */
function additions(name, { object }) {
  const groups = server.words.object_groups;
  const group = Object.keys(groups).find((each) => groups[each].includes(object));
  const like = group ? `, like ${object}` : "";
  return [
    { name, kind: "object", group, hint: `add as a new object${like}`, unknown: true },
    { name, kind: "attribute", hint: "add as a new attribute", unknown: true },
  ];
}
