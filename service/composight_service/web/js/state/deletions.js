/** A deleted photo is hidden at once, and leaves the server only when Undo is no longer offered. */

import { api, withId } from "../server/api.js";
import { announce, lookAgain, persisting } from "../server/status.js";
import { count } from "../ui/format.js";
import { toast } from "../ui/toasts.js";

/** A browser sends only so many requests for a page that is closing. */
const SENT_ON_LEAVING = 50;

/** The ids that are hidden, each with the request that deletes it, once that is made. */
const hidden = new Map();

export const isDeleted = (id) => hidden.has(id);

export const waitingDeletions = () => [...hidden.values()].filter((sent) => !sent).length;

export function deletePhotos(images) {
  const ids = images.map(({ id }) => id);
  for (const id of ids) hidden.set(id, null);
  changed();
  const what = ids.length === 1 ? ids[0] : count(ids.length, "photo");
  const stays = images.some(({ source }) => source)
    ? " A file in the server's folder stays there, and returns when that is next indexed."
    : "";
  toast(`Deleted ${what}.${stays}`, {
    undo() {
      const late = ids.filter((id) => hidden.get(id) !== null);
      for (const id of ids) if (!hidden.get(id)) hidden.delete(id);
      changed();
      if (late.length) throw new Error(`${count(late.length, "photo")} could not be restored.`);
    },
    async commit() {
      for (const id of ids) await finishDeleting(id);
      await lookAgain();
      changed();
    },
  });
}

/** Also before an upload of that id, which the deletion would otherwise take with it. */
export function finishDeleting(id) {
  if (hidden.get(id) === null) hidden.set(id, send(id));
  return hidden.get(id);
}

async function send(id) {
  try {
    const options = { keepalive: true, patience: 60 };
    await persisting(() => api("DELETE", withId("/v1/images", id), options));
  } catch ({ status, message }) {
    if (status !== 404) toast(`${id} was not deleted. ${message}`, { failed: true });
  }
  hidden.delete(id);
}

function changed() {
  for (const type of ["status", "photos", "deletions"]) announce(type);
}

addEventListener("pagehide", () => [...hidden.keys()].forEach(finishDeleting));
addEventListener(
  "beforeunload",
  (event) => hidden.size > SENT_ON_LEAVING && event.preventDefault(),
);
