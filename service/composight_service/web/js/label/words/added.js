/** The words and other names that users have added, to look over, merge and remove. */

import { api } from "../../server/api.js";
import { refreshWords, server } from "../../server/status.js";
import { complete, matchWords, plain } from "../../ui/completion.js";
import { button, fill, h, submits } from "../../ui/dom.js";
import { chip, iconButton } from "../../ui/parts.js";
import { acting, slipless, toast } from "../../ui/toasts.js";

const [WORDS, ALIASES] = ["/v1/vocabulary/words", "/v1/vocabulary/aliases"];

export async function addedWords() {
  const lists = h("div.stack");
  const [alias, name] = ["Another name", "Known word"].map((label) =>
    h("input.field", { "aria-label": label, placeholder: label, required: true, maxlength: 100 }),
  );

  /** Each call is `[method, path, json]`. */
  async function send(...calls) {
    try {
      for (const [method, path, json] of calls) await api(method, path, { json });
    } finally {
      await refreshWords();
      render();
    }
  }

  const remover = (text, path, key, whole, effect) => {
    const remove = acting(async () => {
      await send(["DELETE", path, key]);
      toast(`Removed “${text}”. ${effect}`, { undo: () => send(["POST", path, whole]) });
    });
    return iconButton("bin", `Remove ${text}`, slipless(remove));
  };

  function wordRow(word) {
    const merge = () => {
      alias.value = word.name;
      name.focus();
    };
    const effect = "Labels keep it, but those that use it do not train.";
    return h(
      "li.row",
      chip(word.kind, word.name),
      h("span.muted.grows", word.group ? `${word.kind}, among ${word.group}` : word.kind),
      button(".small", merge, "Same as…"),
      remover(word.name, WORDS, { name: word.name, kind: word.kind }, word, effect),
    );
  }

  const aliasRow = (each) =>
    h(
      "li.row",
      h("span.grows", h("b", each.alias), " means ", h("b", each.name)),
      remover(each.alias, ALIASES, { alias: each.alias }, each, ""),
    );

  const addAlias = acting(async () => {
    const json = { alias: plain(alias.value).trim(), name: name.value.trim() };
    const merged = server.words.added.filter((word) => word.name === json.alias);
    await send(["POST", ALIASES, json]);
    alias.value = name.value = "";
    const back = [
      ["DELETE", ALIASES, { alias: json.alias }],
      ...merged.map((word) => ["POST", WORDS, word]),
    ];
    toast(`“${json.alias}” now means “${json.name}”.`, { undo: () => send(...back) });
  });

  const panel = (title, text, rows) =>
    h(
      "section.panel.stack.tight",
      { "aria-label": title },
      h("h2", title),
      h("p.muted", text),
      rows.length ? h("ul.rows", rows) : h("p", "None yet."),
    );

  function render() {
    const { added, added_aliases } = server.words;
    fill(
      lists,
      panel(
        "Added words",
        "If one only repeats a known word, say so, and its labels count for that word.",
        added.map(wordRow),
      ),
      panel(
        "Other names",
        "Search and labels read each as the word that it stands for.",
        added_aliases.map(aliasRow),
      ),
    );
  }

  await refreshWords();
  render();
  const form = h(
    "form.panel.row",
    { onsubmit: submits(addAlias) },
    h("div.grows", alias),
    "means",
    h(
      "div.joined.grows",
      name,
      complete(
        name,
        (text) => (text ? matchWords(plain(text)) : []),
        (word) => (name.value = word.name),
      ),
    ),
    h("button.button.primary", "Add"),
  );
  return h("div.stack", lists, form);
}
