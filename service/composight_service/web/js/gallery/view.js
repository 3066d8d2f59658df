/** The stored photos: look through them, add more, and delete. */

import { api, withId } from "../api.js";
import { openDetails } from "../details.js";
import { button, fill, h, latest, openDialog } from "../dom.js";
import { acceptFiles, IMAGE_TYPES } from "../dropping.js";
import { count } from "../format.js";
import { icon } from "../icons.js";
import { heading, iconButton, picker, thumbnail } from "../parts.js";
import { lookAgain, mayWrite, server } from "../server.js";
import { acting, load, noPhotos, notice, skeleton, toast } from "../states.js";
import { droppedFiles, pickedFiles } from "./files.js";
import { failureList, upload, uploads } from "./uploads.js";

const PAGE_SIZE = 60;

export function galleryView(lifetime) {
  const next = latest(lifetime);
  const [skipped, content] = [h("div.stack"), h("div.loads")];

  function refresh() {
    const signal = next();
    fill(skipped, indexingFaults());
    load(content, signal, skeleton("div.grid.dense", 18), () => photos(signal));
  }

  if (mayWrite())
    acceptFiles(lifetime, (transfer) => acting(async () => upload(await droppedFiles(transfer)))());
  server.addEventListener("settled", refresh, { signal: lifetime });
  uploads.addEventListener("finished", refresh, { signal: lifetime });
  const node = h(
    "div",
    heading("Gallery", "A photo can be found as soon as it is added."),
    h("div.stack", mayWrite() && dropzone(), uploads, skipped, content),
  );
  return { node, show: refresh };
}

function dropzone() {
  const take = (files) => upload(pickedFiles(files));
  return h(
    "div.dropzone.adding",
    h("span.emblem", icon("upload")),
    h(
      "div",
      h("h2", "Drop photos or a folder"),
      h("p.muted", "Up to 50 MB each. A photo replaces a stored one of the same name."),
    ),
    h(
      "div.row",
      picker(".primary", { multiple: true, accept: IMAGE_TYPES }, take, "Add photos"),
      picker("", { webkitdirectory: true }, take, icon("folder"), "Add a folder"),
    ),
  );
}

function indexingFaults() {
  const { error, failed, failures } = server.model.indexing ?? {};
  return [
    error && notice(`The server's folder was not indexed. ${error}`),
    failed &&
      h(
        "details.panel",
        h("summary", `${count(failed, "file")} in the server's folder could not be read`),
        failureList(failures),
      ),
  ];
}

async function photos(signal) {
  const grid = h("ul.grid.dense", { tabindex: -1 });
  const more = button(
    "",
    acting(() => addPage()),
    "Show more",
  );
  let after;
  async function addPage() {
    const page = await api("GET", "/v1/images", { query: { limit: PAGE_SIZE, after }, signal });
    grid.append(...page.images.map(card));
    after = page.next;
    more.hidden = !after;
  }
  await addPage();
  if (grid.firstChild) return h("div.stack", grid, h("div.row.centred", more));
  return mayWrite()
    ? h("p.state.muted", "No photos yet. Those you add will appear here.")
    : noPhotos();
}

function card(image) {
  const remove = acting(async () => {
    if (!(await confirmDeletion(image))) return;
    await api("DELETE", withId("/v1/images", image.id));
    (node.nextSibling ?? node.previousSibling)?.firstChild.focus();
    node.remove();
    toast(`Deleted ${image.id}.`);
    lookAgain();
  });
  const node = h(
    "li.card",
    h("button.tile", { type: "button", onclick: () => openDetails(image) }, thumbnail(image)),
    h(
      "div.card-foot",
      h("p.file", { title: image.id }, image.id),
      mayWrite() && iconButton("bin", `Delete ${image.id}`, remove),
    ),
  );
  return node;
}

function confirmDeletion({ id, source }) {
  const dialog = openDialog(
    "dialog.prompt",
    "Delete this photo?",
    h(
      "div.stack",
      h("h2", "Delete this photo?"),
      h(
        "p.muted",
        h("b", id),
        " and its label will be removed from the gallery. ",
        source
          ? "The file stays in its folder, and comes back if that folder is indexed again."
          : "This cannot be undone.",
      ),
      h(
        "div.row.ending",
        button("", () => dialog.close(), "Keep it"),
        button(".danger", () => dialog.close("delete"), "Delete"),
      ),
    ),
  );
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "delete")),
  );
}
