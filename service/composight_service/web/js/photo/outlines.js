/** Boxes drawn over a photo. A box is left, top, right and bottom, as fractions of the photo. */

import { h } from "../ui/dom.js";

const HUES = 8;
/** A name has no room above a box that begins higher, or after one that begins further right. */
const [TOP_EDGE, RIGHT_EDGE] = [0.09, 0.55];

export const isWhole = ([left, top, right, bottom]) => !left && !top && right >= 1 && bottom >= 1;

const area = ([left, top, right, bottom]) => (right - left) * (bottom - top);

/** The class that gives the object in this place of a list its colour. */
export const hue = (place) => `.hue-${place % HUES}`;

/**
 * Adds a frame for outlines to a `.tile` or `.stage`, and returns it. The frame covers the picture
 * and not the bars beside it, and stays hidden while there is no picture.
 */
export function frameIn(holder) {
  const frame = h("span.frame", { hidden: true });
  const fit = ({ target }) => {
    frame.style.setProperty("--ratio", target.naturalWidth / target.naturalHeight);
    frame.hidden = false;
  };
  holder.addEventListener("load", fit, { capture: true });
  // Whatever is outlined is also listed, and that is what a screen reader or keyboard gets.
  holder.append(h("span.outlines", { "aria-hidden": "true" }, frame));
  return frame;
}

export function outline(selector, props, box, name) {
  const node = h(selector, props, name && h("span.tag", name));
  node.classList.add("outline");
  place(node, box);
  return node;
}

export function place(node, box) {
  const [left, top, right, bottom] = box;
  const sides = [top, 1 - right, 1 - bottom, left];
  node.style.inset = sides.map((share) => `${100 * share}%`).join(" ");
  // A small box lies above a large one, which would otherwise take its clicks.
  node.style.setProperty("--depth", Math.round(1000 * (1 - area(box))));
  node.classList.toggle("high", top < TOP_EDGE);
  node.classList.toggle("late", left > RIGHT_EDGE);
}
