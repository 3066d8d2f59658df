/** The photo that is being labelled, on which its objects' boxes are chosen, drawn and resized. */

import { frameIn, hue, outline, place } from "../photo/outlines.js";
import { fullImage } from "../photo/pictures.js";
import { server } from "../server/status.js";
import { fill, h } from "../ui/dom.js";

/** A drag that is narrower or lower than this many pixels is a click. */
const LEAST_SIDE = 8;
/** Each corner's two places in a box. */
const CORNERS = { nw: [0, 1], ne: [2, 1], sw: [0, 3], se: [2, 3] };

/** `edit(change)` applies a change to the sheet. */
export function board(image, sheet, edit) {
  const node = h("div.stage", fullImage(image));
  if (!server.model.regions && !sheet.isScene) return { node, render() {} };
  node.classList.add("board");
  const frame = frameIn(node);
  const hint = node.appendChild(h("p.hint", "Drag across the object"));
  let drawing = false;

  /** `asked` says that the next drag is the chosen object's box, whatever box it has. */
  function render(asked = false) {
    drawing = asked;
    hint.hidden = !drawing;
    node.classList.toggle("drawing", drawing);
    node.classList.toggle("scene", sheet.isScene);
    fill(frame, sheet.drafts.map(drawn));
  }

  function drawn(draft, index) {
    const chosen = draft === sheet.current;
    if (!draft.box || !(draft.kept || chosen)) return null;
    const classes = `${hue(index)}${chosen ? ".lit" : ""}${draft.kept ? "" : ".left-out"}`;
    const box = outline(`span${classes}`, { "data-index": index }, draft.box, draft.label);
    const corners = chosen && !drawing ? Object.keys(CORNERS) : [];
    box.append(...corners.map((name) => h("span.corner", { "data-corner": name })));
    return box;
  }

  function pointAt({ clientX, clientY }) {
    const { left, top, width, height } = frame.getBoundingClientRect();
    const share = (value) => Math.round(1000 * Math.min(Math.max(value, 0), 1)) / 1000;
    return [share((clientX - left) / width), share((clientY - top) / height)];
  }

  function isLargeEnough([left, top, right, bottom]) {
    const sides = [(right - left) * frame.clientWidth, (bottom - top) * frame.clientHeight];
    return Math.min(...sides) >= LEAST_SIDE;
  }

  function onPress(down) {
    if (down.button || !down.isPrimary || frame.hidden) return;
    const { current } = sheet;
    const corner = CORNERS[down.target.dataset.corner];
    const pressed = down.target.closest(".outline")?.dataset.index;
    const from = corner ? corner.map((side) => current.box[(side + 2) % 4]) : pointAt(down);
    // A drag never takes the place of a box unless that was asked for.
    const isOwn = corner || drawing || (!current.box && current.kept);
    const colour = hue(isOwn ? sheet.place : sheet.drafts.length);
    const sketch = h(`span.outline.sketch${colour}`, { hidden: true });
    const drag = new AbortController();
    const on = (type, handler) => node.addEventListener(type, handler, { signal: drag.signal });
    const end = () => {
      drag.abort();
      sketch.remove();
    };
    let box = null;

    frame.append(sketch);
    node.setPointerCapture(down.pointerId);
    on("pointermove", (event) => {
      // A finger scrolls the page, until a box is asked for.
      if (down.pointerType === "touch" && !corner && !drawing) return;
      const spanned = between(from, pointAt(event));
      box = isLargeEnough(spanned) ? spanned : null;
      sketch.hidden = !box;
      place(sketch, spanned);
    });
    on("pointercancel", end);
    on("pointerup", () => {
      end();
      edit(() => {
        if (box && isOwn) Object.assign(current, { box, kept: true });
        else if (box) sheet.add(box);
        else if (pressed) sheet.select(Number(pressed));
      });
    });
  }

  node.addEventListener("pointerdown", onPress);
  // Keeps the focus in the word box, and the browser from dragging the picture away.
  node.addEventListener("mousedown", (event) => event.preventDefault());
  return { node, render };
}

const between = ([x0, y0], [x1, y1]) => [
  Math.min(x0, x1),
  Math.min(y0, y1),
  Math.max(x0, x1),
  Math.max(y0, y1),
];
