/**
 * What text typed into a label could mean. An option has the `words` that `Draft.apply` takes, and
 * the `unknown` word to add first, if any.
 */

import { api } from "../../server/api.js";
import { server } from "../../server/status.js";
import { matchWords, plain } from "../../ui/completion.js";

const KNOWN_LISTED = 5;

export const readWords = (q, signal) =>
  api("GET", "/v1/vocabulary/reading", { query: { q }, signal });

/** Best first. A known word needs no server. */
export async function suggestWords(text, draft) {
  const typed = plain(text).trim();
  if (!typed) return [];
  const begun = completions(typed, draft, {});
  if (begun.some(({ exact }) => exact)) return begun.slice(0, KNOWN_LISTED);
  const reading = await readWords(typed);
  const whole = readOptions(reading, draft);
  const corrected = Object.keys(reading.corrections).length > 0;
  if (!begun.length && (corrected || !whole.length)) begun.push(...(await lastWord(typed, draft)));
  // "women" may be read as the object "woman", but on a dress it is the start of "women's".
  const before = begun.filter(({ gentle }) => gentle || corrected);
  const known = new Map([...before, ...whole, ...begun].map((each) => [each.key, each]));
  const addable = server.model.text_tower && (corrected || !whole.length);
  const listed = [...known.values()].slice(0, KNOWN_LISTED);
  return addable ? [...listed, ...additions(typed, reading, draft)] : listed;
}

function option({ attributes = [], object, excluded = [] }, more) {
  const name = [...attributes, object, ...excluded.map((each) => `not ${each}`)]
    .filter(Boolean)
    .join(" ");
  return { name, key: `${name} ${object}`, words: { attributes, object, excluded }, ...more };
}

/** Words that `typed` begins. The one that changes the label least comes first. */
function completions(typed, draft, head) {
  const usual = new Set(draft.groups.flatMap(({ values }) => values));
  const describe = ({ name, kind }) => {
    const exact = name === typed || name === server.words.aliases[typed];
    if (kind === "object") {
      return option({ ...head, object: name }, { exact, rank: draft.object ? 1 : 0, hint: kind });
    }
    // The vocabulary can be wrong about what applies, and training then widens it.
    const gentle = Boolean(draft.object) && usual.has(name);
    const unusual = draft.object && !gentle && !head.object && "attribute, unusual for this object";
    const hint = draft.chosen.has(name) ? "in the label already" : unusual || kind;
    const attributes = [...(head.attributes ?? []), name];
    return option({ ...head, attributes }, { exact, gentle, rank: gentle ? 0 : 2, hint });
  };
  return matchWords(typed)
    .map(describe)
    .sort((a, b) => b.exact - a.exact || a.rank - b.rank);
}

/** "black lea" is "black" and the start of a word. */
async function lastWord(typed, draft) {
  const [, head, last] = typed.match(/^(.*) (\S+)$/) ?? [];
  if (!head || !matchWords(last).length) return [];
  const reading = await readWords(head);
  return isPlain(reading) ? completions(last, draft, reading) : [];
}

const isPlain = ({ attributes, object, other_words, choices }) =>
  Boolean(attributes.length || object) && !other_words.length && !Object.keys(choices).length;

/** The text as search reads it. A word such as "footwear" gives each that it stands for. */
function readOptions(reading, draft) {
  const { attributes, object, excluded, other_words, corrections, choices } = reading;
  const removable = (name) => server.words.attributes.includes(name) || draft.chosen.has(name);
  if (other_words.length || !excluded.every(removable)) return [];
  if (!attributes.length && !object && !excluded.length) return [];
  const [parent, ...more] = Object.keys(choices);
  if (!parent) {
    const misspelt = Object.keys(corrections).join(", ");
    const kind = object ? "object" : "attribute";
    const several = attributes.length + excluded.length + Boolean(object) > 1;
    const hint = excluded.length && !several ? "remove" : several ? "these words" : kind;
    return [option(reading, { hint: misspelt ? `for “${misspelt}”` : hint })];
  }
  return (more.length ? [] : choices[parent]).map((name) => {
    const own = (each) => (each === parent ? name : each);
    const words = { attributes: attributes.map(own), object: own(object), excluded };
    return option(words, { hint: `a kind of ${parent}`, doubtful: true });
  });
}

/** Known words stay out of a new one, which would otherwise split the vocabulary. */
function additions(typed, { attributes, object, other_words, corrections }, draft) {
  const add = (name, kind, rest, group, like = "") => ({
    ...option(
      kind === "object"
        ? { ...rest, object: name }
        : { ...rest, attributes: [...(rest.attributes ?? []), name] },
    ),
    unknown: { name, kind, group },
    doubtful: true,
    hint: `add ${name === typed ? "" : `“${name}” `}as a new ${kind}${like}`,
  });
  const mixed = other_words.length && !Object.keys(corrections).length;
  const other = other_words.join(" ");
  // A new object joins the group of the one it replaces, so that the same attributes apply.
  const [groups, model] = [server.words.object_groups, (mixed && object) || draft.object];
  const group = Object.keys(groups).find((each) => groups[each].includes(model));
  const like = group ? `, like ${model}` : "";
  return [
    mixed && attributes.length
      ? add([other, object].filter(Boolean).join(" "), "object", { attributes }, group, like)
      : add(typed, "object", {}, group, like),
    mixed && object ? add(other, "attribute", { attributes, object }) : add(typed, "attribute", {}),
  ];
}
