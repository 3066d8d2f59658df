/** What the model sees in one photo, and what the feasibility mask keeps it from saying. */

import { api } from "../api.js";
import { button, fill, h, latest } from "../dom.js";
import { acceptFiles, IMAGE_TYPES, preview } from "../dropping.js";
import { signed } from "../format.js";
import { icon } from "../icons.js";
import { heading, picker } from "../parts.js";
import { searchByPhoto } from "../search/view.js";
import { server } from "../server.js";
import { empty, load, skeleton } from "../states.js";
import { compositions, confidences } from "./answer.js";

const TOP_K = 5;

export function recogniseView(lifetime) {
  const next = latest(lifetime);
  const [photo, content] = [h("div.stack"), h("div.loads", { "aria-live": "polite" })];
  const words = h("div.pair");
  const world = worldControls(() => image && recognise());
  let image, unmasked;

  const ask = (query, signal) =>
    api("POST", "/v1/recognize", { query: { top_k: TOP_K, ...query }, image, signal });

  function recognise() {
    const [signal, chosen] = [next(), world.chosen()];
    load(content, signal, skeleton("div.stack.lines", TOP_K), async () => {
      const found = await ask(chosen, signal);
      fill(words, confidences(found));
      if (found.open_world && !chosen.open_world) world.lockOpen();
      if (!found.open_world) return compositions(found);
      unmasked ??= await ask({ open_world: true, min_feasibility: -1, top_k: 2 * TOP_K }, signal);
      const threshold = chosen.min_feasibility ?? found.feasibility_threshold;
      const kept = new Set(found.predictions.map(({ label }) => label));
      const removed = unmasked.predictions.filter(
        (p) => p.feasibility < threshold && !kept.has(p.label),
      );
      return compositions(found, removed.slice(0, TOP_K));
    });
  }

  function take([file]) {
    [image, unmasked] = [file, null];
    fill(
      photo,
      h("div.stage", preview(file)),
      h(
        "div.row",
        picker("", { accept: IMAGE_TYPES }, take, icon("camera"), "Another photo"),
        button("", () => searchByPhoto(file), icon("search"), "Find similar"),
      ),
    );
    fill(content);
    fill(words);
    recognise();
  }

  fill(
    photo,
    h(
      "div.dropzone.tall",
      empty(
        "camera",
        "Drop or paste a photo",
        "It is not stored.",
        picker(".primary", { accept: IMAGE_TYPES }, take, "Choose a photo"),
      ),
    ),
  );
  fill(content, h("p.panel.muted", "The best compositions for your photo will appear here."));
  acceptFiles(lifetime, ({ files }) => take(files));
  const node = h(
    "div",
    heading("Recognise", "See which compositions the model finds in a photo, and how sure it is."),
    h("div.columns.recognition", h("div.stack", photo, words), h("div.stack", world.node, content)),
  );
  return { node, show() {} };
}

function worldControls(onchange) {
  const own = server.model.feasibility_threshold;
  const open = h("input.switch", { type: "checkbox", role: "switch", onchange: changed });
  const slider = h("input", {
    type: "range",
    id: "threshold",
    min: -1,
    max: 1,
    step: 0.01,
    value: own,
    oninput: () => set(slider.valueAsNumber),
    onchange,
  });
  const value = h("output", { for: "threshold" });
  const reset = button(
    ".quiet.small",
    () => {
      set(null);
      onchange();
    },
    "Reset",
  );
  const explanation = h(
    "small.muted",
    "Choose from every feasible combination, not only the known ones.",
  );
  const mask = h(
    "div.mask",
    { hidden: true },
    h("label", { for: "threshold" }, "Feasibility threshold"),
    value,
    slider,
    reset,
  );
  let threshold = null;

  function set(chosen) {
    threshold = chosen;
    slider.value = chosen ?? own;
    value.textContent = signed(chosen ?? own);
    reset.disabled = chosen === null;
  }
  function changed() {
    mask.hidden = !open.checked;
    onchange();
  }
  set(null);
  return {
    node: h(
      "div.panel.stack",
      h("label.toggle", h("span", h("b", "Open world"), explanation), open),
      mask,
    ),
    chosen: () => ({ open_world: open.checked, min_feasibility: open.checked ? threshold : null }),
    lockOpen() {
      [open.checked, open.disabled, mask.hidden] = [true, true, false];
      explanation.textContent = "This model always chooses from every feasible combination.";
    },
  };
}
