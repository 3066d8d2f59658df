/** openapi-fetch, with the API's types, a key, uploads and retries. */

import createFetchClient, { type Client, type ClientOptions } from "openapi-fetch";
import type { components, paths } from "./schema.js";

export type { operations, paths } from "./schema.js";
export type Schemas = components["schemas"];
export type ComposightClient = Client<paths>;

export interface Options extends ClientOptions {
  /** Sent as `Authorization: Bearer`. */
  key?: string;
  /** How often one request is sent again after a 429 or a 503. The default is 5. */
  retries?: number;
}

const LONGEST_WAIT = 120;
const MAX_DEPTH = 10_000;

export function createClient({ key, retries = 5, ...options }: Options = {}): ComposightClient {
  const send = options.fetch ?? ((request: Request) => fetch(request));
  return createFetchClient<paths>({
    bodySerializer: serialize,
    ...options,
    async fetch(request) {
      if (key) request.headers.set("Authorization", `Bearer ${key}`);
      for (let retried = 0; ; retried++) {
        const response = await send(request.clone());
        const seconds = retried < retries ? retryDelay(response, retried) : undefined;
        if (seconds === undefined) return response;
        await response.body?.cancel();
        await sleep(seconds, request.signal);
      }
    },
  });
}

/** Every hit of a search, fetched a page of `top_k` at a time. It throws the problem of a refusal. */
export async function* searchAll(
  client: ComposightClient,
  search: Schemas["SearchRequest"],
): AsyncGenerator<Schemas["Hit"]> {
  const { top_k = 100 } = search;
  for (let offset = search.offset ?? 0; ; ) {
    const page = { ...search, offset, top_k: Math.min(top_k, MAX_DEPTH - offset) };
    const { data, error } = await client.POST("/v1/search", { body: page });
    if (!data) throw new Error(error?.detail ?? "The search failed.", { cause: error });
    yield* data.results;
    if (!data.more) return;
    offset += data.results.length;
  }
}

/** A body that holds images becomes a form, and any other JSON. */
function serialize(body: unknown): FormData | string {
  const fields = body instanceof Blob ? { image: body } : (body as Record<string, unknown>);
  const images = [fields.image].flat();
  if (!images.every((image) => image instanceof Blob)) return JSON.stringify(body);
  const form = new FormData();
  for (const image of images) form.append("image", image);
  for (const name of ["metadata", "metadata_by_id"]) {
    if (fields[name] !== undefined) form.append(name, JSON.stringify(fields[name]));
  }
  return form;
}

function retryDelay(response: Response, retried: number): number | undefined {
  if (response.status !== 429 && response.status !== 503) return undefined;
  const header = response.headers.get("Retry-After") ?? "";
  const asked = /^\d+$/.test(header) ? Number(header) : (Date.parse(header) - Date.now()) / 1000;
  const seconds = Number.isNaN(asked) ? Math.min(2 ** retried, 30) : Math.max(asked, 0);
  // A little longer than asked, so that clients refused together do not return together.
  return seconds <= LONGEST_WAIT ? seconds * (1 + Math.random() / 5) : undefined;
}

function sleep(seconds: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const timer = setTimeout(resolve, seconds * 1000);
    signal.addEventListener("abort", () => {
      clearTimeout(timer);
      reject(signal.reason);
    });
  });
}
