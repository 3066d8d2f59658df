/** Behind a proxy the server may be under a path, such as /photos. This file's address shows it. */

const ROOT = new URL("../../..", import.meta.url).pathname.slice(0, -1);

/** A path of the server's as the browser must write it. The URLs in answers are so already. */
export const rooted = (path) => ROOT + path;
