/** The objects of one photo while they are being labelled, and which of them is being edited. */

import { isWhole } from "../photo/outlines.js";
import { sameObjects } from "../state/unsaved-labels.js";
import { Draft } from "./draft.js";

export class Sheet {
  place = 0;
  #stored;

  /** Of the objects that the model has `found`, those that the drafts lack are kept on offer. */
  constructor(drafts, found) {
    this.drafts = drafts;
    this.offers = found.filter(({ object }) => !drafts.some((each) => each.object === object));
    this.#stored = this.instances;
  }

  /** These `instances`, or without any the model's guess. */
  static of(instances, { guess, regions, single }) {
    const found = regions.map(toInstance);
    const guessed = single || !found.length ? [guess] : found;
    return new Sheet(
      (instances ?? guessed).map((each) => new Draft(each)),
      found,
    );
  }

  /** With those that are struck through, for `restore`. */
  get objects() {
    return this.drafts.map(({ instance, kept }) => ({ ...instance, kept }));
  }

  restore(objects) {
    this.drafts = objects.map((each) => new Draft(each));
  }

  get current() {
    return this.drafts[this.place];
  }

  /** Whether there is more to show than one composition for the whole photo. */
  get isScene() {
    return this.drafts.length > 1 || Boolean(this.current.box);
  }

  get instances() {
    return this.drafts.filter(({ kept }) => kept).map(({ instance }) => instance);
  }

  get isChanged() {
    return !sameObjects(this.instances, this.#stored);
  }

  select(place) {
    this.place = (place + this.drafts.length) % this.drafts.length;
  }

  /** They join the list, but not yet the label. */
  showOffers() {
    const offers = this.offers.splice(0);
    this.drafts.push(...offers.map((each) => new Draft({ ...each, kept: false })));
  }

  /** The objects on offer come after the last. */
  next() {
    if (this.current === this.drafts.at(-1)) this.showOffers();
    this.select(this.place + 1);
  }

  add(box = null) {
    this.place = this.drafts.push(new Draft({ attributes: [], object: null, box })) - 1;
  }

  /** A removed object stays in the list, so that the same step brings it back. */
  toggle(place = this.place) {
    const draft = this.drafts[place];
    draft.kept = !draft.kept;
    if (draft.object || draft.box || draft.chosen.size) return;
    this.drafts.splice(place, 1);
    if (this.place >= place) this.place -= 1;
  }

  keepOnlyCurrent() {
    for (const draft of this.drafts) draft.kept = draft === this.current;
  }
}

const toInstance = (region) => ({ ...region, box: isWhole(region.box) ? null : region.box });
