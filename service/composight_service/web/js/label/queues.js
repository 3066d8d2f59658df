/** The photos of one labelling pass, fetched as they are needed. */

import { api, withId } from "../api.js";
import { server } from "../server.js";

const BATCH = 20;
const AHEAD = 8;

/** An item has the `image`, and a stored `label` or the model's `guess`, or both. */
const SOURCES = {
  async label(items, signal) {
    // Confirmed photos have left the server's queue. The others are still at its head.
    const offset = items.filter(({ label }) => !label?.confirmed).length;
    // Finding the objects takes the server longer, and the user waits for it.
    const query = { limit: server.model.regions ? BATCH / 2 : BATCH, offset };
    const { tasks, counts } = await api("GET", "/v1/label-queue", { query, signal });
    return { items: tasks, counts };
  },
  async review(items, signal) {
    const query = { confirmed: true, reviewed: false, limit: BATCH, after: items.at(-1)?.image.id };
    const { labels, counts } = await api("GET", "/v1/labels", { query, signal });
    return { items: labels.map((label) => ({ image: label, label })), counts };
  },
};

export class Queue {
  items = [];
  place = 0;
  counts = null;

  constructor(mode, signal) {
    this.mode = mode;
    this.signal = signal;
  }

  get current() {
    return this.items[this.place];
  }

  get upcoming() {
    return this.items.slice(this.place + 1, this.place + AHEAD);
  }

  /** Begins with one chosen photo, whether or not it waits for a label. */
  async startWith(id) {
    this.items.push(await this.#task(id));
  }

  /** The item at a place, with the `regions` that the model finds. None after the last. */
  async ready(place) {
    await this.#topUp();
    const item = this.items[place];
    if (item && !item.regions && server.model.regions) {
      Object.assign(item, await this.#task(item.image.id));
    }
    return item;
  }

  #task(id) {
    return api("GET", withId("/v1/label-tasks", id), { signal: this.signal });
  }

  async #topUp() {
    if (this.items.length - this.place >= AHEAD) return;
    const { items, counts } = await SOURCES[this.mode](this.items, this.signal);
    const known = new Set(this.items.map(({ image }) => image.id));
    this.items.push(...items.filter(({ image }) => !known.has(image.id)));
    this.counts = counts;
  }

  async save(item, instances) {
    const [{ attributes, object }] = instances;
    // This form keeps any objects that were given to the photo since its label was read.
    const plain = isPlain(instances) && isPlain(item.label?.instances ?? []);
    const words = plain ? { attributes, object } : { instances };
    const json = { ...words, reviewed: this.mode === "review" };
    this.#record(item, await api("PUT", withId("/v1/labels", item.image.id), { json }));
  }

  async unlabel(item) {
    await api("DELETE", withId("/v1/labels", item.image.id));
    item.guess ??= item.label;
    this.#record(item, null);
  }

  #record(item, label) {
    for (const flag of ["confirmed", "reviewed"]) {
      this.counts[flag] += Boolean(label?.[flag]) - Boolean(item.label?.[flag]);
    }
    item.label = label;
  }
}

const isPlain = (instances) => instances.length < 2 && !instances[0]?.box;
