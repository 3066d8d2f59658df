/** The page's state lives in its URL, so that it can be shared, reloaded and gone back to. */

import { toQuery } from "./api.js";
import { rooted } from "./root.js";

export const link = (values) => rooted(`/${toQuery(values)}`);

export function go(url) {
  if (url !== location.pathname + location.search) history.pushState(null, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Follows the page's own links without a reload. */
export function interceptLinks() {
  addEventListener("click", (event) => {
    const url = event.target.closest("a")?.getAttribute("href");
    const plain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
    if (plain && (url === rooted("/") || url?.startsWith(rooted("/?")))) {
      event.preventDefault();
      go(url);
    }
  });
}
