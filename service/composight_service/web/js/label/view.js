/** Labelling: a pass over the photos that the model is least sure of, and a review pass. */

import { rooted } from "../server/root.js";
import { mayWrite, server } from "../server/status.js";
import { link, remembered } from "../state/location.js";
import { isSaving } from "../state/unsaved-labels.js";
import { fill, h, latest } from "../ui/dom.js";
import { count, number } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { heading, progress } from "../ui/parts.js";
import { empty, load, noPhotos, skeleton } from "../ui/states.js";
import { desk } from "./desk.js";
import { Queue } from "./queues.js";
import { addedWords } from "./words/added.js";

const HOME = {
  label: link({ view: "label" }),
  review: link({ view: "label", pass: "review" }),
  words: link({ view: "label", pass: "words" }),
};

export function labelView(lifetime) {
  const next = latest(lifetime);
  const [tabs, standing, content] = [
    h("nav.tabs", { "aria-label": "Passes" }),
    h("div.standing"),
    h("div.loads"),
  ];
  const exporter = h(
    "a.button",
    { href: rooted("/v1/label-export"), download: "labels.zip", hidden: true },
    icon("download"),
    "Export",
  );
  let queue, params, opened;

  function showCounts() {
    const { images, confirmed, reviewed } = queue.counts;
    const tab = (mode, title, left) =>
      h(
        "a",
        { href: HOME[mode], "aria-current": mode === queue.mode && "page" },
        title,
        left !== undefined && h("small", number(left)),
      );
    fill(
      tabs,
      tab("label", "To label", images - confirmed),
      tab("review", "To review", confirmed - reviewed),
      tab("words", "Words"),
    );
    const reviewing = queue.mode === "review";
    const [done, total] = reviewing ? [reviewed, confirmed] : [confirmed, images];
    fill(standing, total > 1 && progress(reviewing ? "Reviewed" : "Confirmed", done, total));
    exporter.hidden = !confirmed;
    opened?.onCounts();
  }

  async function show(given) {
    params = given;
    if (!mayWrite())
      return fill(
        content,
        empty("key", "This key may only read", "Sign in with a write key to label photos."),
      );
    const signal = next();
    const mode = Object.hasOwn(HOME, params.get("pass")) ? params.get("pass") : "label";
    opened = null;
    fill(content);
    await load(content, signal, skeleton("div.columns", 2), async () => {
      const own = (queue = new Queue(mode, signal));
      if (mode === "words") await own.recount();
      else {
        // Back and a reload return to the photo that was on show, unless that is gone.
        const { photo } = remembered();
        if (photo) await own.startWith(photo).catch(() => {});
        else if (params.has("id")) await own.startWith(params.get("id"));
        opened = await desk(own, (back) => ending(own, back));
      }
      showCounts();
      return opened?.node ?? addedWords();
    });
    opened?.focus();
  }

  const recount = () => queue?.counts && queue.recount().then(showCounts, () => {});
  const onSettled = () => opened && !queue.current && show(params);
  server.addEventListener("photos", recount, { signal: lifetime });
  server.addEventListener("settled", onSettled, { signal: lifetime });
  const node = h(
    "div",
    heading(
      "Label",
      "Accept or correct the model's guesses. The least certain come first.",
      exporter,
    ),
    h("div.stack", h("div.row.apart", tabs, standing), content),
  );
  return { node, show };
}

function ending({ mode, counts: { images, confirmed, reviewed } }, back) {
  if (!images) return noPhotos();
  if (isSaving())
    return empty("label", "That was the last one", "Your labels are being saved.", back);
  const action = (classes, href, text) => h(`a.button${classes}`, { href }, text);
  if (!confirmed && mode === "review") {
    const text = "Labels that you confirm come here for a second look.";
    return empty(
      "label",
      "Nothing to review yet",
      text,
      action(".primary", HOME.label, "Label photos"),
    );
  }
  const train = confirmed && action(".primary", link({ view: "train" }), "Go on to training");
  const skipped = mode === "review" ? confirmed - reviewed : images - confirmed;
  if (skipped) {
    const text = `${count(skipped, "photo")} skipped.`;
    return empty(
      "check",
      "That was the last one",
      text,
      back,
      action("", HOME[mode], "Go through them again"),
      train,
    );
  }
  return mode === "review"
    ? empty("check", "Every label is reviewed", "They are ready to train on.", back, train)
    : empty(
        "check",
        "Every photo has a label",
        "A second look catches slips.",
        back,
        action("", HOME.review, "Review them"),
        train,
      );
}
