/** The form for one label: a box that takes any word, and the attributes in their groups. */

import { api } from "../api.js";
import { complete } from "../completion.js";
import { fill, h } from "../dom.js";
import { sentence } from "../format.js";
import { compositionChips } from "../parts.js";
import { refreshWords, server } from "../server.js";
import { acting } from "../states.js";
import { suggestWords } from "./suggestions.js";

/** With more objects than this, the box is the way to choose one. */
const OBJECTS_LISTED = 30;

export function editor() {
  const summary = h("div.summary", { role: "status", "aria-label": "The label" });
  const groups = h("div.stack");
  const box = h("input.field", {
    id: "word",
    placeholder: "Type an object or attribute",
    "aria-label": "Change a word",
    maxlength: 100,
  });
  let draft;
  let changing = Promise.resolve();

  /** Accepting waits for these, so that a quick Enter never saves half of a change. */
  const change = (edit) => {
    const target = draft;
    changing = changing.then(
      acting(async () => {
        try {
          await edit(target);
        } finally {
          render();
        }
      }),
    );
  };

  function render() {
    const focused = groups.contains(document.activeElement) && document.activeElement;
    const { objects } = server.words;
    fill(summary, compositionChips(draft));
    fill(
      groups,
      objects.length <= OBJECTS_LISTED && objectGroup(objects),
      draft.groups.map(attributeGroup),
    );
    const same = ({ name, value }) => name === focused.name && value === focused.value;
    if (focused) [...groups.querySelectorAll("input")].find(same)?.focus();
  }

  const objectGroup = (objects) =>
    fieldset(
      "Object",
      "",
      objects.map((value) =>
        option(value, {
          type: "radio",
          name: "object",
          value,
          checked: value === draft.object,
          onchange: () => change((each) => each.setObject(value)),
        }),
      ),
    );

  function attributeGroup(group) {
    const shared = {
      type: group.pick === "any" ? "checkbox" : "radio",
      name: `group ${group.name}`,
    };
    const none = { ...shared, value: "", checked: !draft.uses(group) };
    return fieldset(sentence(group.name), { one: "pick one", any: "pick any" }[group.pick], [
      group.pick === "at-most-one" &&
        option("none", { ...none, onchange: () => change((each) => each.clear(group)) }, ".none"),
      group.values.map((value) =>
        option(value, {
          ...shared,
          value,
          checked: draft.chosen.has(value),
          required: group.pick === "one",
          onchange: ({ target }) => change((each) => each.set(value, target.checked)),
        }),
      ),
    ]);
  }

  function choose({ name, kind, group, unknown }) {
    box.value = "";
    change(async (each) => {
      if (unknown) {
        ({ name } = await api("POST", "/v1/vocabulary/words", { json: { name, kind, group } }));
        await refreshWords();
      }
      if (kind === "object") await each.setObject(name);
      else each.set(name, !each.chosen.has(name));
    });
  }

  return {
    box,
    node: [
      summary,
      h(
        "div.joined",
        box,
        complete(box, (text) => suggestWords(text, draft), choose, { eager: true }),
      ),
      groups,
    ],
    edit(next) {
      [draft, box.value] = [next, ""];
      render();
    },
    finished: () => changing.then(() => draft),
  };
}

const fieldset = (title, hint, options) =>
  h("fieldset", h("legend.caption", title, hint && h("small", hint)), h("div.options", options));

const option = (text, props, classes = "") =>
  h(`label.option${classes}`, h("input", props), h("span", text));
