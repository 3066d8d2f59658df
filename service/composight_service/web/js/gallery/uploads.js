/** Sends files to the gallery, a few at a time. It goes on while other views are open. */

import { api, withId } from "../api.js";
import { button, fill, h } from "../dom.js";
import { count, number } from "../format.js";
import { iconButton, progress } from "../parts.js";
import { lookAgain } from "../server.js";
import { toast } from "../states.js";

const AT_ONCE = 3;
const PATIENCE_SECONDS = 120;

const [status, control, faults] = [h("div.grows"), h("div"), h("ul.failures")];

/** The panel that shows the progress. It sends `finished` when nothing is left to send. */
export const uploads = h(
  "section.panel.uploads",
  { hidden: true, "aria-label": "Uploads" },
  h("div.row", status, control),
  faults,
);

const failureRow = ({ id, message }) => h("li", h("b", id), h("span", message));
export const failureList = (failures) => h("ul.failures", failures.map(failureRow));

let waiting = [];
let senders = 0;
let tally;

export function upload(files) {
  if (!files.length) return toast("There are no files in that folder.", { failed: true });
  if (!senders) {
    tally = { total: 0, added: 0, stored: 0, failed: 0 };
    fill(faults);
    fill(
      control,
      button(".small", () => (waiting = []), "Stop"),
    );
  }
  tally.total += files.length;
  waiting = [...files.toReversed(), ...waiting];
  uploads.hidden = false;
  showProgress();
  while (senders < AT_ONCE && waiting.length) send();
}

async function send() {
  senders++;
  while (waiting.length) {
    const { id, read } = waiting.pop();
    try {
      const options = { image: await read(), patience: PATIENCE_SECONDS };
      const { httpStatus } = await api("PUT", withId("/v1/images", id), options);
      tally[httpStatus === 201 ? "added" : "stored"]++;
    } catch ({ message }) {
      tally.failed++;
      faults.append(failureRow({ id, message }));
    }
    showProgress();
  }
  if (--senders === 0) finish();
}

const sent = () => tally.added + tally.stored + tally.failed;

const showProgress = () => fill(status, progress("Adding photos", sent(), tally.total));

function finish() {
  const outcome = [
    `${count(tally.added, "photo")} added`,
    tally.stored && `${number(tally.stored)} replaced`,
    tally.failed && `${number(tally.failed)} failed`,
    tally.total > sent() && `${number(tally.total - sent())} not sent`,
  ];
  fill(status, h("h2", { role: "status" }, outcome.filter(Boolean).join(", ")));
  fill(
    control,
    iconButton("close", "Dismiss", () => (uploads.hidden = true)),
  );
  uploads.dispatchEvent(new Event("finished"));
  lookAgain();
}

addEventListener("beforeunload", (event) => senders && event.preventDefault());
