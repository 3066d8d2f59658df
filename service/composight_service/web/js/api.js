/** Calls to the HTTP API. A failure is an Error whose message is fit to show. */

import { sleep } from "./dom.js";
import { rooted } from "./root.js";
import { askForKey } from "./sign-in.js";

const MAX_IMAGE_BYTES = 50 * 1024 * 1024;

/** Empty values are left out, and an array repeats its name. */
export function toQuery(values) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(values)) {
    for (const each of [value].flat()) if (each != null && each !== "") query.append(name, each);
  }
  return query.size ? `?${query}` : "";
}

export const withId = (path, id) => `${path}/${encodeURIComponent(id)}`;

/** `patience` is how many seconds to wait in all for a server that says it is busy. */
export async function api(method, path, { query = {}, json, image, signal, patience = 2 } = {}) {
  // The server would hang up in mid-upload, and the browser would then hide its answer.
  if (image?.size > MAX_IMAGE_BYTES) throw new Error("The file is too large: the limit is 50 MB.");
  const request = {
    method,
    signal,
    body: json ? JSON.stringify(json) : image,
    headers: { "Content-Type": json ? "application/json" : "application/octet-stream" },
  };
  for (;;) {
    const response = await fetch(rooted(path) + toQuery(query), request).catch(() => {
      signal?.throwIfAborted();
      throw new Error("The server cannot be reached. Check that it is running.");
    });
    if (response.ok) {
      const answer = response.status === 204 ? {} : await response.json();
      signal?.throwIfAborted();
      return Object.defineProperty(answer, "httpStatus", { value: response.status });
    }
    const wait = Number(response.headers.get("Retry-After"));
    if (response.status === 401) await askForKey();
    else if (wait && (patience -= wait) >= 0) await sleep(wait);
    else {
      const problem = await response.json().catch(() => ({}));
      const message = problem.detail ?? `The server answered with status ${response.status}.`;
      throw Object.assign(new Error(message), { status: response.status });
    }
  }
}
