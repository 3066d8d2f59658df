/** The visitor's own photos. A URL cannot hold one, so it holds a key to this browser's copy. */

import { rooted } from "../server/root.js";

const KEPT_HOURS = 24;

const photos = new Map();

/** A browser may refuse to store anything. A photo then lasts until a reload. */
async function stored(use) {
  const result = (request) =>
    new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = reject;
    });
  try {
    const opening = indexedDB.open(`composight${rooted("/")}`);
    opening.onupgradeneeded = () => opening.result.createObjectStore("photos");
    const database = await result(opening);
    const store = database.transaction("photos", "readwrite").objectStore("photos");
    return await result(use(store)).finally(() => database.close());
  } catch {
    return undefined;
  }
}

/** A key begins with its time, so no two photos ever share one, and the old ones sort first. */
const keyAt = (time) => time.toString(36);

export function keepPhoto(file) {
  const key = keyAt(Date.now()) + Math.random().toString(36).slice(2, 6);
  photos.set(key, file);
  stored((store) => store.put(file, key));
  return key;
}

export async function ownPhoto(key) {
  if (key && !photos.has(key)) photos.set(key, await stored((store) => store.get(key)));
  return photos.get(key);
}

export const forgetPhotos = (hours = KEPT_HOURS) =>
  stored((store) => store.delete(IDBKeyRange.upperBound(keyAt(Date.now() - hours * 3_600_000))));
