/** What is above every view: the caller's tools, an outage, and work that goes on or is undone. */

import { uploads } from "../gallery/uploads.js";
import { api } from "../server/api.js";
import { mayWrite, runningWork, server } from "../server/status.js";
import { waitingDeletions } from "../state/deletions.js";
import { forgetPhotos } from "../state/own-photos.js";
import { unsavedLabels } from "../state/unsaved-labels.js";
import { button, fill, h } from "../ui/dom.js";
import { count } from "../ui/format.js";
import { iconButton, progress } from "../ui/parts.js";
import { acting, toast } from "../ui/toasts.js";
import { switchTheme } from "./theme.js";

const [tools, outage, activity] = ["tools", "outage", "activity"].map((id) =>
  document.getElementById(id),
);
const [size, work] = [h("span.size"), h("div")];

export function showTools() {
  fill(
    tools,
    size,
    !mayWrite() && h("span.badge", "Read-only"),
    iconButton("theme", "Switch between light and dark", switchTheme),
    server.session.keys_required && button(".quiet", acting(signOut), "Sign out"),
  );
}

async function signOut() {
  await api("DELETE", "/v1/session");
  await forgetPhotos(0);
  location.reload();
}

function showStatus() {
  const away = "The server is not answering. Your work is kept, and goes on when it is back.";
  outage.textContent = server.reachable ? "" : away;
  if (!server.model) return;
  size.textContent = count(Math.max(server.model.gallery_size - waitingDeletions(), 0), "photo");
  const task = runningWork();
  const name = task === server.model.indexing ? "Indexing your photos" : "Switching models";
  work.hidden = !task;
  fill(work, task && progress(name, task.done, task.total));
}

work.hidden = true;
fill(activity, work, uploads, unsavedLabels);
server.addEventListener("status", showStatus);
server.addEventListener("back", () => toast("The server is back."));
