/** Sends files to the gallery, a few at a time. It goes on in every view, and after an outage. */

import { api, MAX_IMAGE_BYTES, withId } from "../server/api.js";
import { announce, lookAgain, persisting, server } from "../server/status.js";
import { finishDeleting } from "../state/deletions.js";
import { recall, retain } from "../state/tab-store.js";
import { button, fill, h } from "../ui/dom.js";
import { count, number } from "../ui/format.js";
import { iconButton, progress } from "../ui/parts.js";
import { toast } from "../ui/toasts.js";

const AT_ONCE = 3;
const PATIENCE_SECONDS = 120;
const OUTCOMES = {
  same: "already there",
  renamed: "kept under a new name",
  replaced: "replaced",
  failed: "failed",
};

const [status, control, notes] = [h("div.grows"), h("div.row"), h("ul.failures")];

/** The panel that shows the progress. */
export const uploads = h(
  "section.uploads",
  { hidden: true, "aria-label": "Uploads" },
  h("div.row", status, control),
  notes,
);

const noteRow = (classes, id, message) => h(`li${classes}`, h("b", id), h("span", message));

export const failureList = (failures) =>
  h(
    "ul.failures",
    failures.map(({ id, message }) => noteRow(".fault", id, message)),
  );

/** The next to send is last. */
let waiting = [];
let [senders, paused] = [0, false];
let tally;

/** A file whose name is taken gets another, unless it is to `replace` the stored one. */
export function upload(files, { replace }) {
  if (!files.length) return toast("There are no files in that folder.", { failed: true });
  if (!senders && !waiting.length) {
    tally = { total: 0, added: 0, same: 0, renamed: 0, replaced: 0, failed: 0 };
    fill(notes);
  }
  tally.total += files.length;
  waiting = [...files.map((file) => ({ ...file, replace })).reverse(), ...waiting];
  resume();
}

function resume() {
  paused = false;
  uploads.hidden = false;
  fill(
    control,
    button(".small", () => (paused = true), "Stop"),
  );
  while (senders < AT_ONCE && waiting.length) send();
  showProgress();
}

async function send() {
  senders++;
  while (waiting.length && !paused) {
    const file = waiting.pop();
    try {
      const image = await readable(file);
      const outcome = await persisting(() => store(file, image));
      tally[outcome]++;
      if (outcome !== "same") announce("photos");
    } catch ({ message }) {
      tally.failed++;
      notes.append(noteRow(".fault", file.id, message));
    }
    showProgress();
  }
  if (--senders === 0) finish();
}

/** To a request, a file that has moved since it was picked looks like a server that is down. */
async function readable({ read }) {
  try {
    const file = await read();
    return file.size > MAX_IMAGE_BYTES ? file : new Blob([await file.arrayBuffer()]);
  } catch {
    throw new Error("The file cannot be read. It may have been moved or changed.");
  }
}

async function store({ id, replace }, image) {
  const put = async (name, headers) => {
    await finishDeleting(name);
    return api("PUT", withId("/v1/images", name), { image, headers, patience: PATIENCE_SECONDS });
  };
  for (let copy = 1; ; copy++) {
    const name = copy > 1 ? id.replace(/(\.[^./]*)?$/, ` (${copy})$1`) : id;
    try {
      await put(name, { "If-None-Match": "*" });
      if (copy === 1) return "added";
      notes.append(noteRow("", id, `Another photo has that name, so this one is ${name}.`));
      return "renamed";
    } catch (error) {
      if (error.status !== 412) throw error;
      if (error.type === "urn:composight:same-image") return "same";
    }
    if (replace) {
      await put(id);
      notes.append(noteRow("", id, "Replaced. Any label of the old photo is now unconfirmed."));
      return "replaced";
    }
  }
}

const sent = () => Object.keys(OUTCOMES).reduce((sum, name) => sum + tally[name], tally.added);

function showProgress() {
  const text = server.reachable ? "Adding photos" : "Adding photos, once the server is back";
  fill(status, progress(text, sent(), tally.total));
  retain("uploads", tally.total - sent());
}

function finish() {
  const outcome = [
    `${count(tally.added, "photo")} added`,
    ...Object.entries(OUTCOMES).map(
      ([name, text]) => tally[name] && `${number(tally[name])} ${text}`,
    ),
    waiting.length && `${number(waiting.length)} not sent`,
  ];
  conclude(outcome.filter(Boolean).join(", "));
  lookAgain();
}

function conclude(text) {
  const dismiss = () => {
    [uploads.hidden, waiting] = [true, []];
    retain("uploads", 0);
  };
  uploads.hidden = false;
  fill(status, h("p", { role: "status" }, h("b", text)));
  fill(
    control,
    waiting.length && button(".small", resume, "Resume"),
    iconButton("close", "Dismiss", dismiss),
  );
}

if (recall("uploads")) {
  conclude(
    `An upload was interrupted, with ${count(recall("uploads"), "file")} to go. ` +
      "Add the same files again: those that arrived are not added twice.",
  );
}
server.addEventListener("status", () => senders && showProgress());
addEventListener("beforeunload", (event) => senders && event.preventDefault());
