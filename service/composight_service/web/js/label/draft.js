/** One object of a label while it is being edited, held to the rules of the vocabulary. */

import { api } from "../server/api.js";
import { server } from "../server/status.js";

/** With fewer labels than this, an attribute is not called usual. */
const EVIDENCE = 5;

const allGroups = () =>
  Object.entries(server.words.attribute_groups).map(([name, group]) => ({ name, ...group }));

const groupOf = (name) => allGroups().find(({ values }) => values.includes(name));

function applies({ applies_to }, object) {
  return (
    !applies_to || applies_to.some((name) => server.words.object_groups[name].includes(object))
  );
}

/** A label may hold a word that has since been made another name for a known one. */
const meant = (name, names) =>
  !names.includes(name) && names.includes(server.words.aliases[name])
    ? server.words.aliases[name]
    : name;

export class Draft {
  /** Attributes that neither the model nor the user chose, but that the object usually has. */
  defaults = new Set();
  #first;
  /** Attributes that do not apply to the present object. They return with one that they fit. */
  #setAside = new Set();

  /** `object` is null until a new one is named. One that is not `kept` stays out of the label. */
  constructor({ attributes, object, box = null, probability = null, kept = true }) {
    const chosen = new Set(attributes.map((name) => meant(name, server.words.attributes)));
    Object.assign(this, { object: meant(object, server.words.objects), box, kept, chosen });
    this.#first = { label: this.label, object: this.object, probability };
  }

  get label() {
    return [...this.attributes, this.object ?? "unnamed object"].join(" ");
  }

  /** The model's, for as long as the words are the model's. */
  get probability() {
    return this.label === this.#first.label ? this.#first.probability : null;
  }

  /** In the vocabulary's order. A word that it lacks comes last, and only the user removes it. */
  get attributes() {
    const known = server.words.attributes.filter((name) => this.chosen.has(name));
    return [...new Set([...known, ...this.chosen])];
  }

  get instance() {
    return { attributes: this.attributes, object: this.object, box: this.box };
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
    for (const name of values) this.set(name, false);
  }

  set(name, on) {
    const group = groupOf(name);
    if (on && group && group.pick !== "any") this.clear(group);
    for (const names of [this.chosen, this.defaults, this.#setAside]) names.delete(name);
    if (on) this.chosen.add(name);
  }

  setObject(object) {
    if (object === this.object) return;
    this.object = object;
    for (const name of this.defaults) this.set(name, false);
    const names = [...this.chosen, ...this.#setAside];
    const fits = (name) => !groupOf(name) || applies(groupOf(name), object);
    this.chosen = new Set(names.filter(fits));
    this.#setAside = new Set(names.filter((name) => !fits(name)));
  }

  /** Takes the words that were typed, and keeps the rest. */
  apply({ object, attributes = [], excluded = [] }) {
    if (object) this.setObject(object);
    for (const name of attributes) this.set(name, true);
    for (const name of excluded) this.set(name, false);
  }

  /** What most of the object's labelled photos have. */
  async usual() {
    if (!server.words.objects.includes(this.object)) return [];
    const query = { object: this.object, at_least: EVIDENCE };
    return (await api("GET", "/v1/label-defaults", { query })).attributes;
  }

  hasRoomFor(name) {
    const group = this.groups.find(({ values }) => values.includes(name));
    return group && !this.chosen.has(name) && (group.pick === "any" || !this.uses(group));
  }

  /** An empty group is an answer too. So only those that did not apply at first are filled in. */
  addDefaults(usual) {
    for (const name of usual) {
      if (!this.hasRoomFor(name) || applies(groupOf(name), this.#first.object)) continue;
      this.chosen.add(name);
      this.defaults.add(name);
    }
  }
}
