/** The form for one object: a box that takes any word, and the attributes in their groups. */

import { server } from "../server/status.js";
import { button, fill, h } from "../ui/dom.js";
import { sentence } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { chip, iconButton } from "../ui/parts.js";
import { slipless } from "../ui/toasts.js";
import { wordBox } from "./words/box.js";

/** With more objects than this, the box is the way to choose one. */
const OBJECTS_LISTED = 30;

/** It edits the chosen object of a sheet, each change as one of the `steps`. `onRender` follows. */
export function editor(steps, onRender) {
  const summary = h("div.summary", { role: "status", "aria-label": "The label" });
  const [offers, groups] = [h("div.row.offers"), h("div.stack")];
  const box = wordBox(
    "Change a word",
    () => sheet.current,
    (take) => steps.add(async () => applyWords(await take())),
  );
  let sheet;
  let usual = { object: null, names: [] };

  /** A click is for the photo that it was made on. */
  function change(edit) {
    const draft = sheet.current;
    steps.add(async () => {
      await edit(draft);
      draft.kept = true;
      render();
    });
  }

  async function applyWords(words, draft = sheet.current) {
    const renamed = words.object && words.object !== draft.object;
    draft.apply(words);
    draft.kept = true;
    render();
    // An object's usual attributes are a poor guess at one that is small or half hidden.
    if (!renamed || sheet.isScene) return;
    const names = await usual.asking;
    draft.addDefaults(names.filter((name) => !words.excluded?.includes(name)));
    render();
  }

  function askForUsual(draft) {
    const mine = (usual = {
      object: draft.object,
      names: [],
      asking: draft.usual().catch(() => []),
    });
    mine.asking.then((names) => {
      mine.names = names;
      showOffers();
    });
  }

  function showOffers() {
    const draft = sheet.current;
    const names = sheet.isScene ? [] : usual.names.filter((name) => draft.hasRoomFor(name));
    const offer = (name) =>
      button(".quiet.small", () => change((each) => each.set(name, true)), icon("plus"), name);
    fill(
      offers,
      draft.defaults.size &&
        h(
          "small.muted",
          `“Usual” is from your other labels of ${draft.object}, not from this photo.`,
        ),
      names.length && [
        h("small.muted", `Your labels of ${draft.object} often have`),
        names.map(offer),
      ],
    );
  }

  function attributeChip(name) {
    const remove = () => change((each) => each.set(name, false));
    const isDefault = sheet.current.defaults.has(name);
    return chip(
      isDefault ? "attribute.usual" : "attribute",
      name,
      isDefault && h("small", "usual"),
      iconButton("close", `Remove ${name}`, slipless(remove)),
    );
  }

  function render() {
    const draft = sheet.current;
    const focused = form.contains(document.activeElement) && document.activeElement;
    // After a click the keys are for the box again. One who came by keyboard stays in the group.
    const stays = focused?.name && focused.matches(":focus-visible");
    const { objects } = server.words;
    if (usual.object !== draft.object) askForUsual(draft);
    box.input.placeholder = draft.object
      ? "Type words: black leather wallet"
      : "Type the object's name";
    fill(
      summary,
      draft.attributes.map(attributeChip),
      draft.object ? chip("object", draft.object) : chip("other", "unnamed object"),
    );
    showOffers();
    fill(
      groups,
      objects.length <= OBJECTS_LISTED && objectGroup(objects),
      draft.groups.map(attributeGroup),
    );
    const same = ({ name, value }) => name === focused.name && value === focused.value;
    if (stays) [...groups.querySelectorAll("input")].find(same)?.focus();
    else if (focused) focus();
    onRender();
  }

  // On a touch screen the keyboard would cover the photo.
  const focus = () => matchMedia("(hover)").matches && box.input.focus({ preventScroll: true });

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
          onchange: () => change((each) => applyWords({ object: value }, each)),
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

  const form = h("div.stack", summary, box.node, offers, groups);
  return {
    node: form,
    box: box.input,
    edit(next) {
      sheet = next;
      askForUsual(sheet.current);
      render();
    },
    render,
    focus,
  };
}

const fieldset = (title, hint, options) =>
  h("fieldset", h("legend.caption", title, hint && h("small", hint)), h("div.options", options));

const option = (text, props, classes = "") =>
  h(`label.option${classes}`, h("input", props), h("span", text));
