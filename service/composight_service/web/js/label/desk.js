/** One photo after another, with its label to accept or correct. */

import { button, fill, h, submits } from "../dom.js";
import { percent } from "../format.js";
import { icon } from "../icons.js";
import { fullImage, thumbnail } from "../parts.js";
import { acting, toast } from "../states.js";
import { Draft } from "./draft.js";
import { editor } from "./editor.js";

const KEYS = { Enter: "accept", "→": "skip", "←": "back" };

/** `ending()` gives what to show when the queue is done. `onChange` follows every step. */
export async function desk(queue, { ending, onChange }) {
  const form = editor();
  const [node, photo, source, extra] = [h("div"), h("div.stack.tight"), h("p.caption"), h("span")];
  // One guard for all steps: two at once would save a label against the wrong photo.
  let step;
  const run = acting(() => step());
  const act = (chosen) => () => {
    step = chosen;
    run();
  };

  const accept = act(async () => {
    if (form.box.value.trim()) {
      const message = `Choose “${form.box.value}” from the list, or clear it. It is not in the label yet.`;
      return toast(message, { failed: true });
    }
    const draft = await form.finished();
    if (!panel.reportValidity()) return;
    await queue.save(queue.current, draft);
    await move(1);
  });
  const skip = act(() => move(1));
  const back = act(() => queue.place > 0 && move(-1));
  const unlabel = act(async () => {
    await queue.unlabel(queue.current);
    await move(1);
  });

  const backButton = button("", back, icon("left"), "Back");
  const panel = h(
    "form.panel.stack.editor",
    { novalidate: true, onsubmit: submits(accept) },
    h("div.row.apart", source, extra),
    form.node,
    h(
      "div.row.decide",
      backButton,
      button("", skip, "Skip", icon("right")),
      h("button.button.primary.grows", "Accept", h("kbd", { "aria-hidden": "true" }, "Enter")),
    ),
  );
  const workplace = h("div.columns", photo, panel);

  /** The place changes only once the next photo is ready, so a failure leaves the two in step. */
  async function move(by) {
    await queue.topUp();
    const item = queue.items[queue.place + by];
    const draft = item && new Draft(item.label ?? item.guess);
    if (item && !item.label) await draft.addDefaults();
    queue.place += by;
    onChange();
    if (!item) return fill(node, ending(queue.place > 0 && button("", back, icon("left"), "Back")));
    form.edit(draft);
    show(item);
  }

  function show({ image, label, certainty }) {
    fill(
      photo,
      h("div.stage", fullImage(image)),
      h("p.file", image.id),
      h(
        "div.strip.wide",
        queue.upcoming.map((each) => h("span.tile", thumbnail(each.image))),
      ),
      h(
        "p.keys.wide",
        Object.entries(KEYS).map(([key, effect]) => h("span", h("kbd", key), effect)),
      ),
    );
    if (workplace.getBoundingClientRect().top < 0) scrollTo(0, 0);
    const sureness = certainty === undefined ? "" : ` · ${percent(certainty)} certain`;
    const stored = label?.confirmed ? "Confirmed label" : "Unconfirmed label";
    source.textContent = label ? stored : `The model's guess${sureness}`;
    fill(extra, label && button(".quiet.small", unlabel, "Remove label"));
    backButton.disabled = queue.place === 0;
    if (!node.contains(workplace)) fill(node, workplace);
    focus();
  }

  // On a touch screen the keyboard would cover the photo.
  const focus = () => matchMedia("(hover)").matches && form.box.focus({ preventScroll: true });

  function onKey(event) {
    const { key, target } = event;
    if (event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
    const idle =
      target === form.box ? !form.box.value : !target.closest("input, button, a, dialog");
    const steps = queue.current
      ? { Enter: accept, ArrowRight: skip, ArrowLeft: back }
      : { ArrowLeft: back };
    if (!idle || !Object.hasOwn(steps, key)) return;
    event.preventDefault();
    if (!event.repeat) steps[key](); // A held key would confirm photos that nobody has seen.
  }

  await move(0);
  addEventListener("keydown", onKey, { signal: queue.signal });
  return { node, focus };
}
