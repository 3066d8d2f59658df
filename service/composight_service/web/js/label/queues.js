/** The photos of one labelling pass, fetched before they are needed. */

import { fullUrl } from "../photo/pictures.js";
import { api, withId } from "../server/api.js";
import { refreshWords, server } from "../server/status.js";
import { isDeleted } from "../state/deletions.js";
import { draftOf, labelWrites, writeOf } from "../state/unsaved-labels.js";

const [BATCH, MAX_BATCH] = [20, 100];
const AHEAD = 8;

/** An item has the `image` and any stored `label`. Once it is ready, it has the model's `guess`. */
const SOURCES = {
  async label({ items, signal }) {
    // Confirmed photos have left the server's queue, and those being saved may leave at any moment.
    const unsure = items.filter(({ image, own }) => own || writeOf(image.id));
    const offset = items.filter((item) => !item.label?.confirmed && !unsure.includes(item)).length;
    // Finding the objects takes the server longer, and at first the user waits for it.
    const wanted = server.model.regions ? BATCH / 2 : BATCH;
    const query = { limit: Math.min(wanted + unsure.length, MAX_BATCH), offset };
    const { tasks, counts } = await api("GET", "/v1/label-queue", { query, signal });
    return { items: tasks, counts };
  },
  async review({ items, signal }) {
    const after = items.findLast(({ own }) => !own)?.image.id;
    const query = { confirmed: true, reviewed: false, limit: BATCH, after };
    const { labels, counts } = await api("GET", "/v1/labels", { query, signal });
    return { items: labels.map((label) => ({ image: { id: label.id }, label })), counts };
  },
};

export class Queue {
  items = [];
  place = 0;
  counts = null;
  #fetching = null;

  constructor(mode, signal) {
    this.mode = mode;
    this.signal = signal;
    const onSaved = ({ detail: { id, label } }) => {
      for (const item of this.items) if (item.image.id === id) item.label = label;
    };
    labelWrites.addEventListener("saved", onSaved, { signal });
  }

  get current() {
    return this.items[this.place];
  }

  get upcoming() {
    return this.items.slice(this.place + 1, this.place + AHEAD);
  }

  /** Begins with a photo of the user's `own` choice, whether or not it waits for a label. */
  async startWith(id) {
    this.items.push(await this.reread({ image: { id }, own: true }));
  }

  /** The item at a place, or none after the last. It waits only for what was not fetched ahead. */
  async ready(place) {
    if (!this.items[place] || !this.counts) await this.#topUp();
    const item = this.items[place];
    if (!item) return undefined;
    try {
      if (!item.guess || draftOf(item.image.id)?.problem) await this.reread(item);
    } catch (error) {
      if (error.status !== 404) throw error;
      item.gone = true;
    }
    if (item.gone || isDeleted(item.image.id)) {
      this.items.splice(place, 1);
      return this.ready(place);
    }
    this.#lookAhead(place).catch(() => {}); // It is asked for again, aloud, when it is needed.
    return item;
  }

  async #lookAhead(place) {
    if (this.items.length - place < AHEAD) await this.#topUp();
    const next = this.items[place + 1];
    if (next && !next.guess) await this.reread(next);
    if (next) new Image().src = fullUrl(next.image);
  }

  async reread(item) {
    const path = withId("/v1/label-tasks", item.image.id);
    Object.assign(item, await api("GET", path, { signal: this.signal }));
    if (item.label && !item.label.instances.every(isKnown)) await refreshWords();
    return item;
  }

  /** Whether the photo or its label has changed elsewhere since the item was fetched. */
  async isStale({ image, label }) {
    const now = await api("GET", withId("/v1/images", image.id), { signal: this.signal });
    const seen = (photo, words) => `${photo.sha256} ${words?.confirmed} ${words?.label}`;
    return seen(now, now.label) !== seen(image, label);
  }

  async recount() {
    const options = { query: { limit: 1 }, signal: this.signal };
    ({ counts: this.counts } = await api("GET", "/v1/labels", options));
  }

  #topUp() {
    const fetch = async () => {
      const { items, counts } = await SOURCES[this.mode](this);
      const known = new Set(this.items.map(({ image }) => image.id));
      const fresh = items.filter(({ image }) => !known.has(image.id));
      this.items.push(...fresh.filter(({ image }) => !isDeleted(image.id)));
      this.counts ??= counts;
    };
    return (this.#fetching ??= fetch().finally(() => (this.#fetching = null)));
  }
}

const isKnown = ({ attributes, object }) =>
  server.words.objects.includes(object) &&
  attributes.every((name) => server.words.attributes.includes(name));
