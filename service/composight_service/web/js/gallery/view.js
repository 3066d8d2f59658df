/** The stored photos: look through them, add more, and label or delete several at once. */

import { mayWrite, server } from "../server/status.js";
import { isDeleted } from "../state/deletions.js";
import { link, remember, remembered } from "../state/location.js";
import { arrange, button, fill, gathered, h, latest } from "../ui/dom.js";
import { acceptFiles, IMAGE_TYPES } from "../ui/dropping.js";
import { count } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { heading, picker } from "../ui/parts.js";
import { empty, load, noPhotos, notice, skeleton } from "../ui/states.js";
import { acting } from "../ui/toasts.js";
import { Cards } from "./cards.js";
import { duplicates } from "./duplicates.js";
import { droppedFiles, pickedFiles } from "./files.js";
import { filterBar, listPhotos, readFilters } from "./listing.js";
import { selectionBar } from "./selection.js";
import { failureList, upload } from "./uploads.js";

const PAGE_SIZE = 60;
/** During an upload, the list is read again this often. */
const REFRESH_SECONDS = 0.7;

export function galleryView(lifetime) {
  const next = latest(lifetime);
  const cards = new Cards(() => selection.render());
  const [selection, filters] = [selectionBar(cards), filterBar()];
  const [skipped, content, tabs] = [
    h("div.stack"),
    h("div.loads"),
    h("nav.tabs", { "aria-label": "Lists" }),
  ];
  const grid = h("ul.grid.dense");
  const more = button("", acting(showMore), "Show more");
  const list = h("div.stack", grid, h("div.row.centred", more));
  let params, loading, images, shown;

  const showsCopies = () => params.get("list") === "duplicates";

  function refresh({ quietly = false } = {}) {
    const signal = next();
    const make = () => (showsCopies() ? duplicates(cards, signal) : photos(signal));
    fill(skipped, indexingFaults());
    return (loading = load(content, signal, skeleton("div.grid.dense", 18), make, { quietly }));
  }

  async function photos(signal) {
    const wanted = readFilters(params);
    const found = await listPhotos(wanted, shown, signal);
    images = found.images;
    more.hidden = !found.more;
    showCards();
    if (grid.firstChild || found.more) return list;
    if (Object.values(wanted).some(Boolean)) {
      const all = h("a.button", { href: link({ view: "gallery" }) }, "Show every photo");
      return empty("filter", "No photos match", found.note ?? "Try fewer filters.", all);
    }
    return mayWrite()
      ? h("p.state.muted", "No photos yet. Those you add will appear here.")
      : noPhotos();
  }

  const showCards = () =>
    arrange(grid, [...cards.of(images.filter(({ id }) => !isDeleted(id))).values()]);

  function showMore() {
    remember({ shown: (shown += PAGE_SIZE) });
    return refresh({ quietly: true });
  }

  // One at a time: on a busy server, each would end the one before it, and none would show.
  const refreshSoon = gathered(REFRESH_SECONDS, async () => {
    for (let awaited; awaited !== loading;) await (awaited = loading);
    if (!lifetime.aborted) refresh({ quietly: true });
  });

  function onPhotos() {
    if (showsCopies()) return refresh();
    if (list.isConnected) showCards();
    refreshSoon();
  }

  function show(given) {
    params = given;
    shown = remembered().shown ?? PAGE_SIZE;
    filters.show(readFilters(params));
    filters.node.hidden = showsCopies();
    const tab = (title, name) =>
      h(
        "a",
        {
          href: link({ view: "gallery", list: name }),
          "aria-current": Boolean(name) === showsCopies() && "page",
        },
        title,
      );
    fill(tabs, tab("Newest"), tab("Duplicates", "duplicates"));
    return refresh();
  }

  server.addEventListener("settled", refreshSoon, { signal: lifetime });
  server.addEventListener("photos", onPhotos, { signal: lifetime });
  const node = h(
    "div",
    heading("Gallery", "A photo can be found as soon as it is added."),
    h(
      "div.stack",
      mayWrite() && dropzone(lifetime),
      skipped,
      h("div.row.lists", tabs, filters.node),
      content,
      selection.node,
    ),
  );
  return { node, show };
}

function dropzone(lifetime) {
  const replace = h("input", { type: "checkbox" });
  // The choice is for one upload, so that a forgotten tick cannot erase the next one's namesakes.
  const send = (files) => {
    upload(files, { replace: replace.checked });
    replace.checked = false;
  };
  const take = (files) => send(pickedFiles(files));
  acceptFiles(lifetime, (transfer) => acting(async () => send(await droppedFiles(transfer)))());
  return h(
    "div.dropzone.adding",
    h("span.emblem.wide", icon("upload")),
    h(
      "div",
      h("h2", "Drop photos or a folder"),
      h("p.muted", "Up to 50 MB each. If a name is taken, both photos are kept."),
      h("label.check", replace, "Replace the stored photo instead"),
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
