/** The form for one object: a box that takes any word, and the attributes in their groups. */

import { api } from "../api.js";
import { complete } from "../completion.js";
import { fill, h } from "../dom.js";
import { sentence } from "../format.js";
import { chip, compositionChips } from "../parts.js";
import { refreshWords, server } from "../server.js";
import { acting } from "../states.js";
import { suggestWords } from "./suggestions.js";

/** With more objects than this, the box is the way to choose one. */
const OBJECTS_LISTED = 30;

/** It edits the chosen object of a sheet. `onRender` follows every change. */
export function editor(onRender) {
  const summary = h("div.summary", { role: "status", "aria-label": "The label" });
  const groups = h("div.stack");
  const box = h("input.field", {
    id: "word",
    "aria-label": "Change a word",
    maxlength: 100,
  });
  let sheet;
  let changing = Promise.resolve();

  /** Accepting waits for these, so that a quick Enter never saves half of a change. */
  const change = (edit) => {
    const target = sheet.current;
    changing = changing.then(
      acting(async () => {
        try {
          await edit(target);
          target.kept = true;
        } finally {
          render();
        }
      }),
    );
  };

  /** An object's usual attributes are a poor guess at one that is small or half hidden. */
  async function setObject(draft, name) {
    draft.setObject(name);
    if (!sheet.isScene) await draft.addDefaults();
  }

  function render() {
    const draft = sheet.current;
    const focused = groups.contains(document.activeElement) && document.activeElement;
    const { objects } = server.words;
    box.placeholder = draft.object ? "Type an object or attribute" : "Type the object's name";
    fill(summary, compositionChips(draft), !draft.object && chip("other", "unnamed object"));
    fill(
      groups,
      objects.length <= OBJECTS_LISTED && objectGroup(objects),
      draft.groups.map(attributeGroup),
    );
    const same = ({ name, value }) => name === focused.name && value === focused.value;
    if (focused) [...groups.querySelectorAll("input")].find(same)?.focus();
    onRender();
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
          checked: value === sheet.current.object,
          onchange: () => change((each) => setObject(each, value)),
        }),
      ),
    );

  function attributeGroup(group) {
    const draft = sheet.current;
    // Among several objects, one may be too small or too hidden to tell.
    const blank = { one: sheet.isScene && "unclear", "at-most-one": "none" }[group.pick];
    const shared = {
      type: group.pick === "any" ? "checkbox" : "radio",
      name: `group ${group.name}`,
    };
    const none = { ...shared, value: "", checked: !draft.uses(group) };
    return fieldset(sentence(group.name), { one: "pick one", any: "pick any" }[group.pick], [
      blank &&
        option(blank, { ...none, onchange: () => change((each) => each.clear(group)) }, ".none"),
      group.values.map((value) =>
        option(value, {
          ...shared,
          value,
          checked: draft.chosen.has(value),
          required: group.pick === "one" && !blank,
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
      if (kind === "object") await setObject(each, name);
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
        complete(box, (text) => suggestWords(text, sheet.current), choose, { eager: true }),
      ),
      groups,
    ],
    edit(next) {
      [sheet, box.value] = [next, ""];
      render();
    },
    render,
    finished: () => changing,
  };
}

const fieldset = (title, hint, options) =>
  h("fieldset", h("legend.caption", title, hint && h("small", hint)), h("div.options", options));

const option = (text, props, classes = "") =>
  h(`label.option${classes}`, h("input", props), h("span", text));
