/** What the model sees in one photo, and what the feasibility threshold keeps it from saying. */

import { foundObjects } from "../photo/found.js";
import { frameIn } from "../photo/outlines.js";
import { preview } from "../photo/pictures.js";
import { api } from "../server/api.js";
import { server } from "../server/status.js";
import { go, here, link } from "../state/location.js";
import { keepPhoto, ownPhoto } from "../state/own-photos.js";
import { fill, h, latest } from "../ui/dom.js";
import { acceptFiles, IMAGE_TYPES } from "../ui/dropping.js";
import { icon } from "../ui/icons.js";
import { heading, picker } from "../ui/parts.js";
import { empty, load, lostPhoto, skeleton } from "../ui/states.js";
import { compositions, confidences, objectPanel } from "./answer.js";
import { readWorld, worldControls } from "./world.js";

const TOP_K = 5;

export function recogniseView(lifetime) {
  const next = latest(lifetime);
  const [photo, objects, words] = [h("div.stack"), h("div.stack"), h("div.pair")];
  const content = h("div.loads", { "aria-live": "polite" });
  const change = (values) =>
    go(link({ view: "recognise", photo: key, ...values }), { replace: true, stay: true });
  const world = worldControls(change);
  let key, chosen, shown;
  let alwaysOpen = false;

  // Through the URL, so that Back and a reload return to it.
  const take = ([file]) => go(link({ ...Object.fromEntries(here()), photo: keepPhoto(file) }));

  async function show(params) {
    const signal = next();
    [key, chosen] = [params.get("photo"), readWorld(params)];
    world.show(chosen, alwaysOpen);
    const image = await ownPhoto(key);
    if (signal.aborted) return;
    if (!image || image !== shown?.image) {
      for (const part of [objects, words, content]) fill(part);
      shown = image && { image, frame: showPhoto(image), answers: new Map() };
    }
    if (!image) return invite();
    await load(content, signal, skeleton("div.stack.lines", TOP_K), () => recognise(shown, signal));
  }

  async function recognise({ image, frame, answers }, signal) {
    const ask = (query) =>
      api("POST", "/v1/recognize", {
        query: { top_k: TOP_K, ...query },
        image,
        signal,
        patience: 10,
      });
    const found = await ask({ ...chosen, regions: server.model.regions || null });
    const { outlines, list } = foundObjects(found.regions ?? [], { photo: key });
    fill(frame, outlines);
    fill(objects, server.model.regions && objectPanel(list));
    fill(words, confidences(found));
    if (found.open_world && !chosen.open_world) world.show(chosen, (alwaysOpen = true));
    if (!found.open_world) return compositions(found, { open: () => change({ world: "open" }) });

    // Whatever has been an answer for this photo is listed once the threshold passes it.
    const others = answers.size ? [] : [-1, ...(chosen.min_feasibility === null ? [] : [null])];
    const earlier = await Promise.all(
      others.map((each) => ask({ open_world: true, min_feasibility: each })),
    );
    for (const each of [...earlier, found].flatMap(({ predictions }) => predictions))
      answers.set(each.label, each);
    const threshold = Math.fround(chosen.min_feasibility ?? found.feasibility_threshold);
    const removed = [...answers.values()].filter(
      ({ feasibility }) => Math.fround(feasibility) < threshold,
    );
    return compositions(found, { removed: removed.sort((a, b) => b.feasibility - a.feasibility) });
  }

  function showPhoto(image) {
    const stage = h(`div.stage${server.model.regions ? ".scene" : ""}`, preview(image));
    fill(
      photo,
      stage,
      h(
        "div.row",
        picker("", { accept: IMAGE_TYPES }, take, icon("camera"), "Another photo"),
        h("a.button", { href: link({ photo: key }) }, icon("search"), "Find similar"),
      ),
    );
    return frameIn(stage);
  }

  function invite() {
    const choose = picker(".primary", { accept: IMAGE_TYPES }, take, "Choose a photo");
    const text = "The server does not keep it.";
    const state = key ? lostPhoto(choose) : empty("camera", "Drop or paste a photo", text, choose);
    fill(photo, h("div.dropzone.tall", state));
    fill(content, h("p.panel.muted", "The best compositions for your photo will appear here."));
    content.ariaBusy = null;
  }

  function onSettled() {
    [shown, alwaysOpen] = [null, false];
    show(here());
  }

  acceptFiles(lifetime, ({ files }) => take(files));
  server.addEventListener("settled", onSettled, { signal: lifetime });
  const node = h(
    "div",
    heading("Recognise", "See which compositions the model finds in a photo, and how sure it is."),
    h(
      "div.columns.recognition",
      h("div.stack", photo, words),
      h("div.stack", objects, world.node, content),
    ),
  );
  return { node, show };
}
