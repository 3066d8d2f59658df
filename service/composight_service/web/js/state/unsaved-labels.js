/**
 * Labels that the server does not have yet. They outlast the view and a reload.
 *
 * A write has the photo's `id` and `sha256`, the `version` of the label that it replaces, and its
 * `instances`, or null to remove the label. A draft has `objects` in their place, and the
 * `problem` if it is a write that was refused.
 */

import { api, connection, withId } from "../server/api.js";
import { announce, persisting, server } from "../server/status.js";
import { fill, h } from "../ui/dom.js";
import { count } from "../ui/format.js";
import { iconButton } from "../ui/parts.js";
import { slipless, toast } from "../ui/toasts.js";
import { link } from "./location.js";
import { recall, retain } from "./tab-store.js";

export const NO_LABEL = "none";

const kept = recall("labels");
/** Accepted, and sent in this order. */
const outbox = kept?.outbox ?? [];
/** Edited but not accepted, by id. */
const drafts = new Map(kept?.drafts);
let [sending, onDesk] = [false, null];

/** It sends `saved` with the `id` and `label` as its detail, and `refused` with the `id`. */
export const labelWrites = new EventTarget();

export const unsavedLabels = h("section.unsaved", { "aria-label": "Unsaved labels", hidden: true });

export const isSaving = () => outbox.length > 0;

export const draftOf = (id) => drafts.get(id);

export const writeOf = (id) => outbox.findLast((each) => each.id === id);

export function keepDraft(draft) {
  drafts.set(draft.id, draft);
  changed();
}

export function dropDraft(id) {
  if (drafts.delete(id)) changed();
}

/** The photo that is being labelled is not listed, as its changes are in sight. */
export function setOnDesk(id) {
  onDesk = id;
  changed();
}

export function saveLabel(write) {
  drafts.delete(write.id);
  outbox.push(write);
  changed();
  sendLabels();
}

export async function sendLabels() {
  if (sending || !outbox.length) return;
  sending = true;
  while (outbox.length) {
    const [write] = outbox;
    const outcome = await persisting(() => writeLabel(write)).then(
      (label) => ({ label }),
      (error) => ({ error }),
    );
    outbox.shift();
    if (outcome.error) refuse(write, outcome.error);
    else record(write, outcome.label);
    changed();
  }
  sending = false;
  announce("photos");
}

/** The label as it is then stored, or null. It fails if the label or the photo has changed. */
export async function writeLabel({ id, sha256, version, instances, reviewed, confirmed = true }) {
  const [path, patience] = [withId("/v1/labels", id), 60];
  const json = { instances, confirmed, reviewed, if_version: version, if_sha256: sha256 };
  try {
    if (instances) return await api("PUT", path, { json, patience });
    await api("DELETE", path, { query: { if_version: version }, patience });
    return null;
  } catch (error) {
    if (error.status !== 409) throw error;
    // Another tab said the same, or this write arrived and only its answer was lost.
    const label = await storedLabel(id);
    const flagged = label?.confirmed === confirmed && label.reviewed >= Boolean(reviewed);
    if (instances ? flagged && sameObjects(label.instances, instances) : !label) return label;
    throw error;
  }
}

export const storedLabel = (id) =>
  api("GET", withId("/v1/labels", id), { patience: 60 }).catch((error) => {
    if (error.status === 404) return null;
    throw error;
  });

export const instancesOf = (label) =>
  label?.instances.map(({ attributes, object, box }) => ({ attributes, object, box })) ?? null;

export function sameObjects(...lists) {
  const plainly = ({ attributes, object, box }) => [attributes.toSorted(), object, box ?? null];
  const [first, second] = lists.map((list) => JSON.stringify(list.map(plainly)));
  return first === second;
}

function record({ id, version }, label) {
  for (const later of [...outbox, ...drafts.values()]) {
    if (later.id === id && later.version === version) later.version = label?.version ?? NO_LABEL;
  }
  labelWrites.dispatchEvent(new CustomEvent("saved", { detail: { id, label } }));
}

function refuse({ id, sha256, version, instances }, { message }) {
  const objects = drafts.get(id)?.objects ?? instances;
  if (objects) drafts.set(id, { id, sha256, version, objects, problem: message });
  toast(`Your label for ${id} is not saved. ${message}`, { failed: true });
  labelWrites.dispatchEvent(new CustomEvent("refused", { detail: { id } }));
}

function changed() {
  retain("labels", { outbox, drafts: [...drafts] });
  const listed = [...drafts.values()].filter(({ id }) => id !== onDesk);
  const waiting = !server.reachable && outbox.length;
  unsavedLabels.hidden = !listed.length && !waiting;
  fill(
    unsavedLabels,
    waiting && h("p", `${count(waiting, "accepted label")} will be saved when the server is back.`),
    listed.length && h("div.row", h("b", "Changes not saved"), listed.map(draftLink)),
  );
}

function draftLink(draft) {
  const discard = () => {
    dropDraft(draft.id);
    toast(`Discarded your changes to ${draft.id}.`, { undo: () => keepDraft(draft) });
  };
  return h(
    "span.pill",
    h("a", { href: link({ view: "label", id: draft.id }), title: draft.problem }, draft.id),
    iconButton("close", `Discard the changes to ${draft.id}`, slipless(discard)),
  );
}

changed();
connection.addEventListener("lost", () => queueMicrotask(changed));
addEventListener("beforeunload", (event) => {
  if (outbox.length || drafts.size) event.preventDefault();
});
