/** The box in which a label's words are typed. Text leaves it only to go into the label. */

import { api } from "../../server/api.js";
import { refreshWords } from "../../server/status.js";
import { complete } from "../../ui/completion.js";
import { h, sleep } from "../../ui/dom.js";
import { suggestWords } from "./suggestions.js";

const PAUSE_SECONDS = 0.12;

/** `onEnter(take)` follows each entry. `await take()` gives its words, all known by then. */
export function wordBox(label, currentDraft, onEnter) {
  const input = h("input.field", { "aria-label": label, maxlength: 100, enterkeyhint: "done" });

  async function suggest(text, isStale) {
    await sleep(PAUSE_SECONDS);
    return isStale() ? [] : suggestWords(text, currentDraft()).catch(() => []);
  }

  async function resolve(text, chosen) {
    const option = chosen ?? (await suggestWords(text, currentDraft()))[0];
    if (!chosen && (!option || option.doubtful)) {
      const remedy = option ? "Choose from the list, or clear it" : "Change it, or clear it";
      throw new Error(`“${text}” is not in the label yet: it is not one known word. ${remedy}.`);
    }
    if (option.unknown) {
      await api("POST", "/v1/vocabulary/words", { json: option.unknown });
      await refreshWords();
    }
    return option.words;
  }

  function choose(chosen) {
    const text = input.value.trim();
    input.value = "";
    onEnter(() =>
      resolve(text, chosen).catch((error) => {
        input.value = `${text} ${input.value}`.trim();
        input.dispatchEvent(new Event("input"));
        throw error;
      }),
    );
  }

  return { input, node: h("div.joined", input, complete(input, suggest, choose, { eager: true })) };
}
