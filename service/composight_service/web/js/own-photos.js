/** The visitor's own photos. A URL cannot hold one, so it holds a key that lasts until a reload. */

const photos = new Map();
// Or a URL from before a reload would come to mean another photo.
const VISIT = Date.now().toString(36);

export function keepPhoto(file) {
  const key = `${VISIT}-${photos.size}`;
  photos.set(key, file);
  return key;
}

export const ownPhoto = (key) => photos.get(key);
