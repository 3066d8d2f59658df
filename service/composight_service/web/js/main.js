/** The frame around the views: navigation, the theme, and the progress of long work. */

import { api } from "./api.js";
import { button, fill, h } from "./dom.js";
import { count } from "./format.js";
import { galleryView } from "./gallery/view.js";
import { icon } from "./icons.js";
import { labelView } from "./label/view.js";
import { interceptLinks, link } from "./location.js";
import { iconButton, progress } from "./parts.js";
import { recogniseView } from "./recognise/view.js";
import { searchView } from "./search/view.js";
import { connect, runningWork, server } from "./server.js";
import { acting, failure } from "./states.js";
import { trainView } from "./train/view.js";

/** A view is made with a signal that ends with it, and gives its `node` and `show(params)`. */
const VIEWS = [
  { name: "search", title: "Search", make: searchView },
  { name: "recognise", title: "Recognise", make: recogniseView },
  { name: "gallery", title: "Gallery", make: galleryView },
  { name: "label", title: "Label", make: labelView },
  { name: "train", title: "Train", make: trainView },
];

const [main, nav, tools, activity] = ["view", "views", "tools", "activity"].map((id) =>
  document.getElementById(id),
);
const size = h("span.size");
let open = null;

function route() {
  const params = new URLSearchParams(location.search);
  const view = VIEWS.find(({ name }) => name === params.get("view")) ?? VIEWS[0];
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  if (open?.view !== view) {
    open?.lifetime.abort();
    const lifetime = new AbortController();
    open = { view, lifetime, ...view.make(lifetime.signal) };
    VIEWS.forEach((each, i) => (nav.children[i].ariaCurrent = each === view ? "page" : null));
    fill(main, open.node).focus({ preventScroll: true });
  }
  document.title = `${params.get("q") || view.title} · Composight`;
  scrollTo(0, 0);
  open.show(params);
}

function showStatus() {
  size.textContent = count(server.model.gallery_size, "photo");
  const task = runningWork();
  activity.hidden = !task;
  if (!task) return;
  const work = task === server.model.indexing ? "Indexing your photos" : "Switching models";
  fill(activity, progress(work, task.done, task.total));
}

function setTheme(theme) {
  if (theme) document.documentElement.dataset.theme = theme;
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const theme = (document.documentElement.dataset.theme ?? system) === "dark" ? "light" : "dark";
  setTheme(theme);
  if (theme === system) localStorage.removeItem("theme");
  else localStorage.setItem("theme", theme);
}

async function signOut() {
  await api("DELETE", "/v1/session");
  location.reload();
}

async function start() {
  try {
    await connect();
  } catch (error) {
    fill(main, failure(error, start));
    return;
  }
  const { access, keys_required } = server.session;
  fill(
    tools,
    size,
    access === "read" && h("span.badge", "Read-only"),
    iconButton("theme", "Switch between light and dark", switchTheme),
    keys_required && button(".quiet", acting(signOut), "Sign out"),
  );
  interceptLinks();
  addEventListener("popstate", route);
  route();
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
server.addEventListener("status", showStatus);
start();
setTheme(localStorage.getItem("theme"));
