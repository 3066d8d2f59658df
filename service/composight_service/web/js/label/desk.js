/** One photo after another, with its label to accept or correct. */

import { button, fill, h, submits } from "../dom.js";
import { count, percent } from "../format.js";
import { icon } from "../icons.js";
import { thumbnail } from "../parts.js";
import { server } from "../server.js";
import { acting, toast } from "../states.js";
import { board } from "./board.js";
import { editor } from "./editor.js";
import { objectList } from "./objects.js";
import { Sheet } from "./sheet.js";

const KEYS = { Enter: "accept", "→": "skip", "←": "back" };
const SCENE_KEYS = { "↑↓": "object", "+": "add", "−": "remove", ".": "only" };

/** `ending()` gives what to show when the queue is done. `onChange` follows every step. */
export async function desk(queue, { ending, onChange }) {
  const form = editor(showObjects);
  const [node, photo, source, extra] = [h("div"), h("div.stack.tight"), h("p.caption"), h("span")];
  const [objects, keys] = [h("div.stack.tight"), h("p.keys.wide")];
  let sheet, picture;
  // One guard for all steps: two at once would save a label against the wrong photo.
  let step;
  const run = acting(async () => {
    workplace.ariaBusy = "true";
    await step().finally(() => (workplace.ariaBusy = null));
  });
  const act = (chosen) => () => {
    step = chosen;
    run();
  };

  const accept = act(async () => {
    if (hasLooseWord()) return;
    await form.finished();
    if (!isComplete()) return;
    await queue.save(queue.current, sheet.instances);
    sheet.markSaved();
    await move(1);
  });
  const skip = act(() => leave(1));
  const back = act(async () => queue.place > 0 && leave(-1));
  const unlabel = act(async () => {
    await queue.unlabel(queue.current);
    sheet.markSaved();
    await move(1);
  });

  const backButton = button("", back, icon("left"), "Back");
  const panel = h(
    "form.panel.stack.editor",
    { novalidate: true, onsubmit: submits(accept) },
    h("div.row.apart", source, extra),
    objects,
    form.node,
    h(
      "div.row.decide",
      backButton,
      button("", skip, "Skip", icon("right")),
      h("button.button.primary.grows", "Accept", h("kbd", { "aria-hidden": "true" }, "Enter")),
    ),
  );
  const workplace = h("div.columns", photo, panel);
  const refuse = (message) => toast(message, { failed: true });

  function hasLooseWord() {
    const word = form.box.value.trim();
    if (word) refuse(`Choose “${word}” from the list, or clear it. It is not in the label yet.`);
    return Boolean(word);
  }

  function isComplete() {
    const unnamed = sheet.drafts.findIndex(({ kept, object }) => kept && !object);
    if (unnamed >= 0) {
      sheet.select(unnamed);
      form.render();
      focus();
      refuse("Type a name for the new object, or remove it.");
    } else if (!sheet.instances.length) {
      refuse("A label needs an object. Add one, or skip this photo.");
    } else return panel.reportValidity();
    return false;
  }

  /** Changes that were not accepted wait with their photo for the rest of the pass. */
  async function leave(by) {
    const item = queue.current;
    await form.finished();
    if (item) item.unsaved = sheet.isChanged ? sheet : null;
    await move(by);
    if (item?.unsaved) toast(`Your changes to ${item.image.id} count once you accept them.`);
  }

  /** The place changes only once the next photo is ready, so a failure leaves the two in step. */
  async function move(by) {
    const item = await queue.ready(queue.place + by);
    if (item) sheet = item.unsaved?.isChanged ? item.unsaved : await Sheet.of(item);
    queue.place += by;
    onChange();
    if (!item) return fill(node, ending(queue.place > 0 && button("", back, icon("left"), "Back")));
    show(item);
  }

  function show({ image, label }) {
    const strip = h(
      "div.strip.wide",
      queue.upcoming.map((each) => h("span.tile", thumbnail(each.image))),
    );
    picture = board(image, sheet, edit);
    fill(
      photo,
      picture.node,
      h("p.file", image.id),
      // A scene's photo is taller, and has more keys to keep in sight.
      sheet.isScene ? [keys, strip] : [strip, keys],
    );
    form.edit(sheet);
    if (workplace.getBoundingClientRect().top < 0) scrollTo(0, 0);
    fill(extra, label && button(".quiet.small", unlabel, "Remove label"));
    backButton.disabled = queue.place === 0;
    if (!node.contains(workplace)) fill(node, workplace);
    focus();
  }

  function showObjects() {
    if (!queue.current) return;
    const added = server.model.regions && { "+": "add object" };
    const shown = Object.entries({ ...KEYS, ...(sheet.isScene ? SCENE_KEYS : added) });
    source.textContent = provenance(queue.current, sheet);
    fill(objects, objectList(sheet, { edit, draw }));
    fill(
      keys,
      shown.map(([key, effect]) => h("span", h("kbd", key), effect)),
    );
    picture.render();
  }

  function edit(change) {
    if (workplace.ariaBusy) return; // The change would be shown, but miss the save.
    change();
    form.render();
    focus();
  }

  function draw() {
    picture.render(true);
    focus();
  }

  // On a touch screen the keyboard would cover the photo.
  const focus = () => matchMedia("(hover)").matches && form.box.focus({ preventScroll: true });

  function stepsByKey() {
    if (!queue.current) return { ArrowLeft: back };
    const steps = { Enter: accept, ArrowRight: skip, ArrowLeft: back };
    const more = { "+": () => edit(() => sheet.add()), ArrowDown: () => edit(() => sheet.next()) };
    if (!sheet.isScene) return { ...steps, ...(server.model.regions && more) };
    const toggle = () => edit(() => sheet.toggle());
    return {
      ...steps,
      ...more,
      ArrowUp: () => edit(() => sheet.select(sheet.place - 1)),
      "-": toggle,
      Delete: toggle,
      ".": () => edit(() => sheet.keepOnlyCurrent()),
      Escape: () => picture.render(),
    };
  }

  function onKey(event) {
    const { key, target } = event;
    if (event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
    const idle =
      target === form.box ? !form.box.value : !target.closest("input, button, a, dialog");
    const steps = stepsByKey();
    if (!idle || !Object.hasOwn(steps, key)) return;
    event.preventDefault();
    if (!event.repeat) steps[key](); // A held key would confirm photos that nobody has seen.
  }

  await move(0);
  addEventListener("keydown", onKey, { signal: queue.signal });
  return { node, focus };
}

function provenance({ label, certainty }, sheet) {
  const stored = label?.confirmed ? "Confirmed label" : "Unconfirmed label";
  const origin = label ? stored : "The model's guess";
  if (sheet.isChanged) return `${origin} · changed`;
  if (sheet.isScene) return `${origin} · ${count(sheet.instances.length, "object")}`;
  return label || certainty === undefined ? origin : `${origin} · ${percent(certainty)} certain`;
}
