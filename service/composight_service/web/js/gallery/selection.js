/** What can be done to the selected photos at once. */

import { Draft } from "../label/draft.js";
import { Steps } from "../label/steps.js";
import { wordBox } from "../label/words/box.js";
import { announce } from "../server/status.js";
import { deletePhotos } from "../state/deletions.js";
import { instancesOf, NO_LABEL, storedLabel, writeLabel } from "../state/unsaved-labels.js";
import { button, h } from "../ui/dom.js";
import { count, number } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { iconButton } from "../ui/parts.js";
import { slipless, toast } from "../ui/toasts.js";

const AT_ONCE = 4;

export function selectionBar(cards) {
  const [total, steps] = [h("b", { role: "status" }), new Steps()];
  const chosen = () => [...cards.selected.values()];
  // The first photo's label says which attributes are likeliest to be meant.
  const example = () =>
    new Draft(chosen().find(({ label }) => label)?.label ?? { attributes: [], object: null });
  const box = wordBox("Label the selected photos", example, (take) => {
    const images = chosen();
    steps.add(async () => {
      const words = await take();
      node.ariaBusy = "true";
      await labelAll(images, words).finally(() => (node.ariaBusy = null));
    });
  });
  box.input.placeholder = "Label them: type words, then Enter";
  const node = h(
    "section.selection",
    { hidden: true, "aria-label": "Selection" },
    total,
    box.node,
    button(".quiet.small", () => cards.selectAll(), "Select all"),
    button(
      ".small",
      slipless(() => deletePhotos(chosen())),
      icon("bin"),
      "Delete",
    ),
    iconButton("close", "Clear the selection", () => cards.select([])),
  );
  const render = () => {
    node.hidden = !cards.selected.size;
    total.textContent = `${number(cards.selected.size)} selected`;
  };
  return { node, render };
}

/** The words change each photo's label, and keep the rest of it. */
async function labelAll(images, words) {
  const { done, faults } = await forEach(images, async ({ id, sha256 }) => {
    const old = await storedLabel(id);
    const instances = withWords(instancesOf(old) ?? [], words);
    const label = await writeLabel({ id, sha256, version: old?.version ?? NO_LABEL, instances });
    const { confirmed, reviewed } = old ?? {};
    return { id, sha256, version: label.version, instances: instancesOf(old), confirmed, reviewed };
  });
  const undo = async () => {
    const [fault] = (await forEach(done, writeLabel)).faults;
    if (fault) throw fault;
  };
  if (done.length) toast(`Labelled ${count(done.length, "photo")}.`, { undo });
  if (faults.length)
    throw new Error(`${count(faults.length, "photo")} not labelled. ${faults[0].message}`);
}

/** Among several objects, the words are for the one that they name, which is added if need be. */
function withWords(instances, words) {
  if (instances.length !== 1 && !words.object) {
    throw new Error("Name the object too, for a photo that has no label or several objects.");
  }
  const whole = instances.length === 1 && (!instances[0].box || !words.object);
  const place = whole ? 0 : instances.findIndex(({ object }) => object === words.object);
  const draft = new Draft(instances[place] ?? { attributes: [], object: words.object });
  draft.apply(words);
  return place < 0 ? [...instances, draft.instance] : instances.with(place, draft.instance);
}

async function forEach(items, work) {
  const [left, done, faults] = [[...items], [], []];
  const worker = async () => {
    while (left.length)
      await work(left.pop()).then(
        (result) => done.push(result),
        (error) => faults.push(error),
      );
  };
  await Promise.all(Array.from({ length: AT_ONCE }, worker));
  announce("photos");
  return { done, faults };
}
