/** Calls to the HTTP API. A failure is an Error whose message is fit to show. */

import { sleep } from "../ui/dom.js";
import { rooted } from "./root.js";
import { askForKey } from "./sign-in.js";

export const MAX_IMAGE_BYTES = 50 * 1024 * 1024;
/** What a proxy answers for a server that is down. */
const GATEWAY_FAULTS = [502, 504];

/** It sends `lost` when a call finds no server, and `rights` when the caller's may have changed. */
export const connection = new EventTarget();

/** Empty values are left out, and an array repeats its name. */
export function toQuery(values) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(values)) {
    for (const each of [value].flat()) if (each != null && each !== "") query.append(name, each);
  }
  return query.size ? `?${query}` : "";
}

export const withId = (path, id) => `${path}/${encodeURIComponent(id)}`;

/**
 * `patience` is how many seconds to wait in all for a server that says it is busy. An error has
 * the answer's `status` and problem `type`, or is `unreachable`.
 */
export async function api(method, path, options = {}) {
  const { query = {}, json, image, headers, patience = 2, ...rest } = options;
  // The server would hang up in mid-upload, and the browser would then hide its answer.
  if (image?.size > MAX_IMAGE_BYTES) throw refused("The file is too large: the limit is 50 MB.");
  const request = {
    method,
    body: json ? JSON.stringify(json) : image,
    headers: { "Content-Type": json ? "application/json" : "application/octet-stream", ...headers },
    ...rest,
  };
  for (let waited = 0; ;) {
    const { response, answer } = await exchange(rooted(path) + toQuery(query), request);
    const { ok, status } = response;
    if (ok) return Object.defineProperty(answer, "httpStatus", { value: status });
    const wait = Number(response.headers.get("Retry-After"));
    if (status === 401) await askForKey();
    else if (wait && (waited += wait) <= patience) await sleep(wait);
    if (status === 401 || status === 403) connection.dispatchEvent(new Event("rights"));
    if (status === 401 || (wait && waited <= patience)) continue;
    const message = answer.detail ?? `The server answered with status ${status}.`;
    throw Object.assign(new Error(message), { status, type: answer.type });
  }
}

const refused = (message) => Object.assign(new Error(message), { status: 413 });

async function exchange(url, request) {
  const read = async (response) => {
    const isJson = response.headers.get("Content-Type")?.includes("json");
    if (response.status === 204) return { response, answer: {} };
    return { response, answer: await (isJson ? response.json() : response.blob()) };
  };
  const outcome = await fetch(url, request)
    .then(read)
    .catch(() => null);
  request.signal?.throwIfAborted();
  if (outcome && !GATEWAY_FAULTS.includes(outcome.response.status)) return outcome;
  connection.dispatchEvent(new Event("lost"));
  const message = "The server cannot be reached. Check that it is running.";
  throw Object.assign(new Error(message), { unreachable: true });
}
