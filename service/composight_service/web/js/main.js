/** The frame around the views: it shows the one that the URL names. */

import { showTools } from "./frame/header.js";
import { restoreTheme } from "./frame/theme.js";
import { galleryView } from "./gallery/view.js";
import { labelView } from "./label/view.js";
import { showDetails } from "./photo/details.js";
import { recogniseView } from "./recognise/view.js";
import { searchView } from "./search/view.js";
import { connect, server } from "./server/status.js";
import { atPlace, followHistory, here, journey, link } from "./state/location.js";
import { forgetPhotos } from "./state/own-photos.js";
import { sendLabels } from "./state/unsaved-labels.js";
import { trainView } from "./train/view.js";
import { fill, h } from "./ui/dom.js";
import { icon } from "./ui/icons.js";
import { failure } from "./ui/states.js";

/** A view is made with a signal that ends with it, and gives its `node` and `show(params)`. */
const VIEWS = [
  { name: "search", title: "Search", make: searchView },
  { name: "recognise", title: "Recognise", make: recogniseView },
  { name: "gallery", title: "Gallery", make: galleryView },
  { name: "label", title: "Label", make: labelView },
  { name: "train", title: "Train", make: trainView },
];

const [main, nav] = ["view", "views"].map((id) => document.getElementById(id));
let open = null;

/** Opening or closing a photo leaves the view under it as it is. */
function route({ again = false } = {}) {
  const params = here();
  const view = VIEWS.find(({ name }) => name === params.get("view")) ?? VIEWS[0];
  showDetails(params.get("open"));
  params.delete("open");
  if (open?.view !== view) {
    open?.lifetime.abort();
    const lifetime = new AbortController();
    open = { view, lifetime, ...view.make(lifetime.signal) };
    VIEWS.forEach((each, i) => (nav.children[i].ariaCurrent = each === view ? "page" : null));
    fill(main, open.node).focus({ preventScroll: true });
  }
  if (!again && open.address === `${params}`) return;
  open.address = `${params}`;
  document.title = `${params.get("q") || view.title} · Composight`;
  atPlace(() => open.show(params));
}

/** Every control that writes depends on the caller's rights. */
function rebuild() {
  open?.lifetime.abort();
  open = null;
  showTools();
  showDetails(null);
  route();
}

async function start() {
  try {
    await connect();
  } catch (error) {
    fill(main, failure(error, start));
    return;
  }
  followHistory();
  journey.addEventListener("arrive", () => route());
  journey.addEventListener("again", () => route({ again: true }));
  server.addEventListener("rights", rebuild);
  rebuild();
  sendLabels();
}

fill(
  nav,
  VIEWS.map(({ name, title }, i) =>
    h("a", { href: link({ view: i ? name : "" }) }, icon(name), title),
  ),
);
document.querySelector(".skip").addEventListener("click", (event) => {
  event.preventDefault();
  main.focus();
});
// A file dropped where no view takes it would otherwise replace the page.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => {
    if (event.dataTransfer.types.includes("Files")) event.preventDefault();
  });
}
start();
forgetPhotos();
restoreTheme();
