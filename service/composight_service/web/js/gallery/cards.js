/** The cards of the gallery's photos, and which of them are selected. */

import { openDetails } from "../photo/details.js";
import { thumbnail } from "../photo/pictures.js";
import { mayWrite } from "../server/status.js";
import { deletePhotos } from "../state/deletions.js";
import { h } from "../ui/dom.js";
import { dimensions } from "../ui/format.js";
import { iconButton, labelLine } from "../ui/parts.js";
import { slipless } from "../ui/toasts.js";

export class Cards {
  /** The selected photos, by id. */
  selected = new Map();
  #made = new Map();
  #listed = [];
  #lastTicked = null;

  /** `onSelect` follows every change of the selection. */
  constructor(onSelect) {
    this.onSelect = onSelect;
  }

  /** Each photo's card, by id. An unchanged one is the same node, which keeps the focus. */
  of(images, { sizes = false } = {}) {
    const before = this.#made;
    this.#listed = images;
    this.#made = new Map(
      images.map((image) => {
        const [state, old] = [JSON.stringify([image, sizes]), before.get(image.id)];
        return [image.id, old?.state === state ? old : { state, node: this.#card(image, sizes) }];
      }),
    );
    // What is out of sight must not be deleted with the rest.
    this.select(images.filter(({ id }) => this.selected.has(id)));
    return new Map([...this.#made].map(([id, { node }]) => [id, node]));
  }

  selectAll() {
    this.select(this.#listed);
  }

  select(images) {
    this.selected = new Map(images.map((image) => [image.id, image]));
    for (const [id, { node }] of this.#made) {
      const box = node.querySelector("input");
      if (box) box.checked = this.selected.has(id);
    }
    this.onSelect();
  }

  /** With Shift, every photo from the one ticked before. */
  #tick(id, { target, shiftKey }) {
    const ends = [id, shiftKey ? this.#lastTicked : id]
      .map((end) => this.#listed.findIndex((each) => each.id === end))
      .filter((place) => place >= 0);
    const [first, last] = [Math.min(...ends), Math.max(...ends)];
    const wanted = (image, place) =>
      place >= first && place <= last ? target.checked : this.selected.has(image.id);
    this.#lastTicked = id;
    this.select(this.#listed.filter(wanted));
  }

  #card(image, sizes) {
    const { id } = image;
    const remove = () => {
      (node.nextSibling ?? node.previousSibling)?.firstChild.focus({ preventScroll: true });
      deletePhotos([image]);
    };
    const box = {
      type: "checkbox",
      "aria-label": `Select ${id}`,
      onclick: (event) => this.#tick(id, event),
    };
    const node = h(
      "li.card",
      h("button.tile", { type: "button", onclick: () => openDetails(image) }, thumbnail(image)),
      mayWrite() && h("label.select", h("input", box)),
      h(
        "div.card-foot",
        h(
          "div",
          labelLine(image),
          h("p.file", { title: id }, id),
          sizes && h("p.size-line", dimensions(image)),
        ),
        mayWrite() && iconButton("bin", `Delete ${id}`, slipless(remove)),
      ),
    );
    return node;
  }
}
