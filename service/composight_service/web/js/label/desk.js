/** One photo after another, with its label to accept or correct. */

import { thumbnail } from "../photo/pictures.js";
import { server } from "../server/status.js";
import { remember } from "../state/location.js";
import {
  draftOf,
  dropDraft,
  instancesOf,
  keepDraft,
  labelWrites,
  NO_LABEL,
  saveLabel,
  setOnDesk,
  writeOf,
} from "../state/unsaved-labels.js";
import { button, fill, h, submits } from "../ui/dom.js";
import { count, percent } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { notice } from "../ui/states.js";
import { slipless, toast } from "../ui/toasts.js";
import { board } from "./board.js";
import { editor } from "./editor.js";
import { objectList } from "./objects.js";
import { Sheet } from "./sheet.js";
import { Steps } from "./steps.js";

const KEYS = { Enter: "accept", "→": "skip", "←": "back" };
const SCENE_KEYS = { "↑↓": "object", "+": "add", "−": "remove", ".": "only" };

/**
 * An accepted label is saved in the background, so what is typed next goes to the photo on show.
 * `ending(back)` gives what to show when the queue is done.
 */
export async function desk(queue, ending) {
  const steps = new Steps();
  const form = editor(steps, onEdit);
  const [node, photo, source, extra] = [h("div"), h("div.stack.tight"), h("p.caption"), h("span")];
  const [objects, keys, warnings] = [h("div.stack.tight"), h("p.keys.wide"), h("div.stack.tight")];
  let sheet, picture;

  /** A step is for the photo that was on show, so that none is confirmed unseen. */
  const act = (step) => () => {
    const item = queue.current;
    steps.addUnlessFailed(() => item === queue.current && step(item));
  };

  const accept = act(async (item) => {
    if (!isComplete()) return;
    save(item, sheet.instances, queue.mode === "review");
    await move(1);
  });
  const skip = act((item) => leave(item, 1));
  const back = act((item) => queue.place > 0 && leave(item, -1));
  const unlabel = act(async (item) => {
    const undo = restorer(item);
    save(item, null);
    toast(`Removed the label of ${item.image.id}.`, { undo });
    await move(1);
  });
  const revert = act((item) => {
    dropDraft(item.image.id);
    show(item);
  });

  const save = ({ image: { id, sha256 }, label }, instances, reviewed = false, confirmed = true) =>
    saveLabel({ id, sha256, version: label?.version ?? NO_LABEL, instances, reviewed, confirmed });

  /** Undoes what is saved next. */
  function restorer(item) {
    const { instances, reviewed, confirmed } = latestLabel(item);
    return () => {
      save(item, instances, reviewed, confirmed);
      showAgain(item);
    };
  }

  const showAgain = (item) => steps.add(() => item === queue.current && show(item));

  const backButton = button("", back, icon("left"), "Back");
  const panel = h(
    "form.panel.stack.editor",
    { novalidate: true, onsubmit: submits(() => hasLooseWord() || accept()) },
    h("div.row.apart", source, extra),
    warnings,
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
      form.focus();
      refuse("Type a name for the new object, or remove it.");
    } else if (!sheet.instances.length) {
      refuse("A label needs an object. Add one, or skip this photo.");
    } else return panel.reportValidity();
    return false;
  }

  /** Changes to a confirmed label are corrections, and are saved. Any others wait as a draft. */
  async function leave(item, by) {
    const named = sheet.instances.length && sheet.instances.every(({ object }) => object);
    if (item && sheet.isChanged && named && latestLabel(item)?.confirmed && !isDisputed(item)) {
      const undo = restorer(item);
      save(item, sheet.instances, latestLabel(item).reviewed);
      toast(`Saved your correction to ${item.image.id}.`, { undo });
    }
    await move(by);
  }

  /** The place changes only once the next photo is ready, so a failure leaves the two in step. */
  async function move(by) {
    workplace.ariaBusy = "true";
    const item = await queue.ready(queue.place + by).finally(() => (workplace.ariaBusy = null));
    queue.signal.throwIfAborted();
    queue.place += by;
    remember({ photo: item?.image.id });
    setOnDesk(item?.image.id);
    if (!item) return showEnding();
    show(item);
    lookForChanges(item).catch(() => {}); // Without it, the server still refuses a stale write.
  }

  async function lookForChanges(item) {
    const isIdle = () => item === queue.current && !sheet.isChanged && !writeOf(item.image.id);
    if (!isIdle() || !(await queue.isStale(item))) return;
    const fresh = await queue.reread({ image: item.image });
    steps.add(() => isIdle() && show(Object.assign(item, fresh)));
  }

  function showEnding() {
    if (queue.current) return;
    fill(node, ending(queue.place > 0 && button("", back, icon("left"), "Back")));
  }

  function show(item) {
    const { image } = item;
    const draft = draftOf(image.id);
    sheet = Sheet.of(latestLabel(item)?.instances, item);
    if (draft) sheet.restore(draft.objects);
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
    backButton.disabled = queue.place === 0;
    if (!node.contains(workplace)) fill(node, workplace);
    form.focus();
  }

  /** Every change is kept as it is made, so no way of leaving can lose it. */
  function onEdit() {
    const item = queue.current;
    if (!item) return;
    const { id, sha256 } = item.image;
    const first = draftOf(id) ?? { id, sha256, version: item.label?.version ?? NO_LABEL };
    if (sheet.isChanged) keepDraft({ ...first, objects: sheet.objects });
    else dropDraft(id);
    fill(warnings, warning(item));
    fill(
      extra,
      sheet.isChanged && button(".quiet.small", revert, "Undo changes"),
      latestLabel(item) && button(".quiet.small", slipless(unlabel), "Remove label"),
    );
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
    const edited = sheet;
    steps.add(() => {
      if (edited !== sheet) return;
      change();
      form.render();
      form.focus();
    });
  }

  function draw() {
    picture.render(true);
    form.focus();
  }

  function stepsByKey() {
    if (!queue.current) return { ArrowLeft: back };
    const moves = { Enter: accept, ArrowRight: skip, ArrowLeft: back };
    const more = { "+": () => edit(() => sheet.add()), ArrowDown: () => edit(() => sheet.next()) };
    if (!sheet.isScene) return { ...moves, ...(server.model.regions && more) };
    const toggle = () => edit(() => sheet.toggle());
    return {
      ...moves,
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
    if (event.isComposing || target.closest("dialog")) return;
    const onControl = target !== form.box && target.closest("input, button, a");
    const own = onControl && !(key.length === 1 && key !== " ");
    const actions = stepsByKey();
    if (own) return;
    if (!form.box.value && Object.hasOwn(actions, key)) {
      event.preventDefault();
      if (!event.repeat) actions[key](); // A held key would confirm photos that nobody has seen.
    } else if (key.length === 1 && key !== " ") form.box.focus(); // Wherever the last click was.
  }

  const { signal } = queue;
  const onRefused = ({ detail: { id } }) =>
    steps.add(async () => queue.current?.image.id === id && move(0));
  await move(0);
  addEventListener("keydown", onKey, { signal });
  labelWrites.addEventListener("refused", onRefused, { signal });
  signal.addEventListener("abort", () => setOnDesk(null));
  return { node, focus: form.focus, onCounts: showEnding };
}

/** As it will be once the writes that wait are done. */
function latestLabel({ image, label }) {
  const latest = writeOf(image.id) ?? (label && { ...label, instances: instancesOf(label) });
  return latest?.instances ? latest : null;
}

/** Whether the draft was made from a label or photo that has changed since. */
function isDisputed({ image, label }) {
  const draft = draftOf(image.id);
  return draft && (draft.version !== (label?.version ?? NO_LABEL) || draft.sha256 !== image.sha256);
}

function warning(item) {
  const draft = draftOf(item.image.id);
  if (!isDisputed(item)) return draft?.problem && notice(`This is not saved. ${draft.problem}`);
  if (draft.sha256 !== item.image.sha256) {
    return notice("The photo was replaced after you made these changes. Check them against it.");
  }
  const theirs = item.label?.instances.map(({ label }) => label).join(", ");
  return notice(
    theirs
      ? `Meanwhile this was labelled “${theirs}” elsewhere.`
      : "Meanwhile its label was removed elsewhere.",
    " Accept saves yours instead, and “Undo changes” leaves it so.",
  );
}

function provenance(item, sheet) {
  const label = latestLabel(item);
  const stored = label?.confirmed ? "Confirmed label" : "Unconfirmed label";
  const origin = label ? stored : "The model's guess";
  if (sheet.isChanged) return `${origin} · changed`;
  if (sheet.isScene) return `${origin} · ${count(sheet.instances.length, "object")}`;
  return label ? origin : `${origin} · ${percent(item.certainty)} certain`;
}
