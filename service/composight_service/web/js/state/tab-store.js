/** Values that outlast a reload and belong to this tab alone. Without storage, nothing does. */

import { rooted } from "../server/root.js";

const keyOf = (name) => `${name}${rooted("/")}`;

export function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(keyOf(name)));
  } catch {
    return null;
  }
}

export function retain(name, value) {
  try {
    sessionStorage.setItem(keyOf(name), JSON.stringify(value));
  } catch {
    // The work itself goes on.
  }
}
