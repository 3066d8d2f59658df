/** What the model sees in one photo, and what the feasibility mask keeps it from saying. */

import { api } from "../api.js";
import { button, fill, h, latest } from "../dom.js";
import { acceptFiles, IMAGE_TYPES, preview } from "../dropping.js";
import { signed } from "../format.js";
import { icon } from "../icons.js";
import { go, link } from "../location.js";
import { foundObjects } from "../objects/found.js";
import { frameIn } from "../objects/outlines.js";
import { keepPhoto, ownPhoto } from "../own-photos.js";
import { heading, picker } from "../parts.js";
import { server } from "../server.js";
import { empty, load, skeleton } from "../states.js";
import { compositions, confidences, objectPanel } from "./answer.js";

const TOP_K = 5;

export function recogniseView(lifetime) {
  const next = latest(lifetime);
  const [photo, content] = [h("div.stack"), h("div.loads", { "aria-live": "polite" })];
  const words = h("div.pair");
  const world = worldControls(() => image && recognise());
  let key, image, frame, unmasked;

  const ask = (query, signal) =>
    api("POST", "/v1/recognize", { query: { top_k: TOP_K, ...query }, image, signal });

  function recognise() {
    const [signal, chosen] = [next(), world.chosen()];
    load(content, signal, skeleton("div.stack.lines", TOP_K), async () => {
      fill(frame);
      const found = await ask({ ...chosen, regions: server.model.regions || null }, signal);
      const { outlines, list } = foundObjects(found.regions ?? [], { photo: key });
      const answer = (removed) =>
        h("div.stack", server.model.regions && objectPanel(list), compositions(found, removed));
      fill(frame, outlines);
      fill(words, confidences(found));
      if (found.open_world && !chosen.open_world) world.lockOpen();
      if (!found.open_world) return answer();
      unmasked ??= await ask({ open_world: true, min_feasibility: -1, top_k: 2 * TOP_K }, signal);
      const threshold = chosen.min_feasibility ?? found.feasibility_threshold;
      const kept = new Set(found.predictions.map(({ label }) => label));
      const removed = unmasked.predictions.filter(
        (p) => p.feasibility < threshold && !kept.has(p.label),
      );
      return answer(removed.slice(0, TOP_K));
    });
  }

  // Through the URL, so that Back from a search for one object returns to the others.
  const take = ([file]) => go(link({ view: "recognise", photo: keepPhoto(file) }));

  function show(params) {
    key = params.get("photo");
    [image, unmasked] = [ownPhoto(key), null];
    fill(words);
    if (image) showPhoto();
    else invite();
  }

  function showPhoto() {
    const stage = h(`div.stage${server.model.regions ? ".scene" : ""}`, preview(image));
    frame = frameIn(stage);
    fill(
      photo,
      stage,
      h(
        "div.row",
        picker("", { accept: IMAGE_TYPES }, take, icon("camera"), "Another photo"),
        button("", () => go(link({ photo: key })), icon("search"), "Find similar"),
      ),
    );
    fill(content);
    recognise();
  }

  function invite() {
    next();
    const choose = picker(".primary", { accept: IMAGE_TYPES }, take, "Choose a photo");
    const text = key ? "The last one was not kept over the reload." : "It is not stored.";
    fill(photo, h("div.dropzone.tall", empty("camera", "Drop or paste a photo", text, choose)));
    fill(content, h("p.panel.muted", "The best compositions for your photo will appear here."));
    content.ariaBusy = null;
  }

  acceptFiles(lifetime, ({ files }) => take(files));
  const node = h(
    "div",
    heading("Recognise", "See which compositions the model finds in a photo, and how sure it is."),
    h("div.columns.recognition", h("div.stack", photo, words), h("div.stack", world.node, content)),
  );
  return { node, show };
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
