/** A list of suggestions under a text input, worked by keys or by pointer. */

import { server } from "../server/status.js";
import { fill, h } from "./dom.js";

export const MAX_QUERY_LENGTH = 500;
const LISTED = 8;
let lists = 0;

/** The words that are predicted for the gallery's photos, which are suggested first. */
const common = new Set();

export function favour({ attributes, objects }) {
  for (const { name } of [...attributes, ...objects]) common.add(name);
}

export const plain = (text) =>
  text.normalize("NFKC").replaceAll("’", "'").toLowerCase().replace(/\s+/g, " ").trimStart();

/** The known words that `typed` begins, or begins a part of: the closest first. */
export function matchWords(typed) {
  const { attributes, objects, aliases } = server.words;
  const spellings = [...[...attributes, ...objects].map((n) => [n, n]), ...Object.entries(aliases)];
  const rank = ([text, name]) =>
    text === typed
      ? 0
      : 1 +
        !common.has(name) +
        2 * (text !== name) +
        4 * !text.startsWith(typed) +
        text.length / 1000;
  const names = spellings
    .filter(([text]) => ` ${text}`.includes(` ${typed}`))
    .sort((a, b) => rank(a) - rank(b))
    .map(([, name]) => name);
  return [...new Set(names)].flatMap((name) => [
    ...(objects.includes(name) ? [{ name, kind: "object" }] : []),
    ...(attributes.includes(name) ? [{ name, kind: "attribute" }] : []),
  ]);
}

/** Completes the last word of a query. A name may be several words long. */
export function completeQuery(input, onChoice) {
  const suggest = (text) => {
    const words = plain(text).split(" ");
    const options = new Map();
    for (let start = Math.max(words.length - 3, 0); start < words.length; start++) {
      const [, minus, typed] = words
        .slice(start)
        .join(" ")
        .match(/^(-?)(.*)/);
      for (const word of typed && words.at(-1) ? matchWords(typed) : []) {
        const query = `${[...words.slice(0, start), minus + word.name].join(" ")} `;
        if (!options.has(word.name)) options.set(word.name, { ...word, query });
      }
    }
    return [...options.values()];
  };
  return complete(input, suggest, ({ query }) => {
    input.value = query;
    onChoice?.();
  });
}

/**
 * Returns the list, to be placed after `input`. An option has a `name` and a `kind` or `hint`.
 * `suggest` may answer later. Without `eager`, Enter submits what was typed. With it, Enter
 * chooses: the first option unless it is `doubtful`, or `undefined` if the list has none yet.
 */
export function complete(input, suggest, choose, { eager = false } = {}) {
  const id = `completion-${++lists}`;
  const list = h("ul.completion", { id, role: "listbox", "aria-label": "Words", hidden: true });
  let [options, active, asked] = [[], -1, null];

  const show = (found, place = -1) => {
    [options, active] = [found, place];
    list.hidden = !options.length;
    fill(list, options.map(row));
    if (active < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", `${id}-${active}`);
  };
  const close = () => {
    asked = null;
    show([]);
  };
  const take = (option) => {
    close();
    choose(option);
  };
  const row = (option, i) =>
    h(
      "li",
      {
        id: `${id}-${i}`,
        role: "option",
        "aria-selected": `${i === active}`,
        onclick: () => take(option),
      },
      h("span", option.name),
      h("small", option.hint ?? option.kind),
    );

  input.setAttribute("aria-autocomplete", "list");
  input.setAttribute("aria-controls", id);
  Object.assign(input, { autocomplete: "off", autocapitalize: "none", spellcheck: false });
  input.addEventListener("input", async () => {
    const mine = (asked = {});
    show(options);
    const found = (await suggest(input.value, () => asked !== mine)).slice(0, LISTED);
    if (asked === mine) show(found, eager && found.length && !found[0].doubtful ? 0 : -1);
  });
  input.addEventListener("blur", close);
  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Enter") {
      if (active < 0 && !(eager && input.value.trim())) return close();
      take(options[active]);
    } else if (list.hidden) return;
    else if (event.key === "ArrowDown") show(options, (active + 1) % options.length);
    else if (event.key === "ArrowUp") show(options, (active < 1 ? options.length : active) - 1);
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  });
  // Keeps the focus in the input, whose blur would close the list before the click.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  return list;
}
