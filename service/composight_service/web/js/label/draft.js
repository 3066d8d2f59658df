/** One object of a label while it is being edited, held to the rules of the vocabulary. */

import { api } from "../api.js";
import { server } from "../server.js";

const allGroups = () =>
  Object.entries(server.words.attribute_groups).map(([name, group]) => ({ name, ...group }));

function applies({ applies_to }, object) {
  return (
    !applies_to || applies_to.some((name) => server.words.object_groups[name].includes(object))
  );
}

export class Draft {
  #guess;

  /** `object` is null until a new one is named. One that is not `kept` stays out of the label. */
  constructor({ attributes, object, box = null, probability = null, kept = true }) {
    Object.assign(this, { object, box, kept });
    // A label from another model's time may hold words that this one lacks.
    this.chosen = new Set(attributes.filter((name) => server.words.attributes.includes(name)));
    this.#guess = { label: this.label, probability };
  }

  get label() {
    return [...this.attributes, this.object ?? "unnamed object"].join(" ");
  }

  /** The model's, for as long as the words are the model's. */
  get probability() {
    return this.label === this.#guess.label ? this.#guess.probability : null;
  }

  get attributes() {
    return server.words.attributes.filter((name) => this.chosen.has(name));
  }

  /** Those that apply to the object, and any other that the label already uses. */
  get groups() {
    return allGroups().filter(
      (group) => group.values.length && (applies(group, this.object) || this.uses(group)),
    );
  }

  uses({ values }) {
    return values.some((name) => this.chosen.has(name));
  }

  clear({ values }) {
    for (const name of values) this.chosen.delete(name);
  }

  set(name, on) {
    const group = allGroups().find(({ values }) => values.includes(name));
    if (on && group.pick !== "any") this.clear(group);
    if (on) this.chosen.add(name);
    else this.chosen.delete(name);
  }

  setObject(object) {
    this.object = object;
    for (const group of allGroups()) if (!applies(group, object)) this.clear(group);
  }

  /** What most of the object's labelled photos have, where nothing else is chosen. */
  async addDefaults() {
    const { attributes } = await api("GET", "/v1/label-defaults", {
      query: { object: this.object },
    });
    for (const name of attributes) {
      const group = this.groups.find(({ values }) => values.includes(name));
      if (group && (group.pick === "any" || !this.uses(group))) this.chosen.add(name);
    }
  }
}
