/** What is shown lives in the URL, and the user's place in it lives in the entry of the history. */

import { toQuery } from "../server/api.js";
import { rooted } from "../server/root.js";

const SCROLL_SECONDS = 0.15;

/** It sends `arrive` for another entry, and `again` where the view is to be shown afresh. */
export const journey = new EventTarget();

export const link = (values) => rooted(`/${toQuery(values)}`);

export const here = () => new URLSearchParams(location.search);

/** What Back, Forward and a reload bring back with this entry. */
export const remembered = () => history.state ?? {};

export const remember = (values) => history.replaceState({ ...history.state, ...values }, "");

/** `replace` is for a change that Back should pass over, such as each letter of a filter. */
export function go(url, { replace = false, stay = false } = {}) {
  remember({ scroll: scrollY });
  const same = url === location.pathname + location.search;
  history[replace || same ? "replaceState" : "pushState"]({ scroll: stay ? scrollY : 0 }, "", url);
  journey.dispatchEvent(new Event("again"));
}

/** A dialog is an entry of its own over the view, so that Back closes it. */
export function enterDialog(name, value) {
  remember({ scroll: scrollY });
  const params = here();
  params.set(name, value);
  history.pushState({ ...history.state, overView: true }, "", `?${params}`);
  journey.dispatchEvent(new Event("arrive"));
}

export function leaveDialog(name) {
  if (remembered().overView) return history.back();
  const params = here();
  params.delete(name);
  history.replaceState(history.state, "", rooted(`/${params.size ? `?${params}` : ""}`));
}

let [arriving, timer] = [null, null];

/** Scrolls to this entry's place once `show()` has made the page long enough. */
export async function atPlace(show) {
  const mine = (arriving = {});
  const { scroll = 0 } = remembered();
  clearTimeout(timer);
  if (!scroll) scrollTo(0, 0);
  await show();
  if (arriving !== mine) return;
  if (scroll) scrollTo(0, scroll);
  arriving = null;
}

/** Follows the page's own links without a reload. */
export function followHistory() {
  history.scrollRestoration = "manual";
  addEventListener("popstate", () => {
    clearTimeout(timer);
    journey.dispatchEvent(new Event("arrive"));
  });
  addEventListener("scroll", () => {
    clearTimeout(timer);
    if (!arriving) timer = setTimeout(() => remember({ scroll: scrollY }), 1000 * SCROLL_SECONDS);
  });
  addEventListener("click", (event) => {
    const url = event.target.closest("a")?.getAttribute("href");
    const plain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
    if (plain && (url === rooted("/") || url?.startsWith(rooted("/?")))) {
      event.preventDefault();
      go(url);
    }
  });
}
