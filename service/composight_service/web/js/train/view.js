/** Training from the confirmed labels, and the choice between the gallery's models. */

import { api } from "../server/api.js";
import { mayWrite, refreshModel, server } from "../server/status.js";
import { link } from "../state/location.js";
import { button, fill, h, latest, sleep } from "../ui/dom.js";
import { count, moment, sentence } from "../ui/format.js";
import { heading, overallProgress, progress } from "../ui/parts.js";
import { load, notice, skeleton } from "../ui/states.js";
import { acting, toast } from "../ui/toasts.js";
import { comparisonPanel } from "./comparison.js";

const MODELS_LISTED = 6;

export function trainView(lifetime) {
  const next = latest(lifetime);
  const content = h("div.loads");

  function refresh() {
    const signal = next();
    return load(content, signal, skeleton("div.stack.blocks", 2), async () => {
      const [training, { kept }] = await Promise.all([
        api("GET", "/v1/training", { signal }),
        api("GET", "/v1/models", { signal }),
      ]);
      const running = training.task?.state === "running";
      return h(
        "div.stack",
        running ? watching(training.task, signal) : starting(training),
        !running &&
          training.comparison &&
          comparisonPanel(training.comparison, kept, switchTo, { earlier: training.unfinished }),
        models(kept),
      );
    });
  }

  const command = (method) =>
    acting(async () => {
      await api(method, "/v1/training");
      await refresh();
    });

  const switchTo = (model) =>
    acting(async () => {
      let status = await api("POST", "/v1/model/switch", { json: { model } });
      while (status.switching.state === "running") {
        await refreshModel();
        await sleep(1);
        status = server.model;
      }
      if (status.switching.error) throw new Error(status.switching.error);
      await refreshModel();
      toast(`The gallery now uses model ${model}.`);
    });

  function starting({ confirmed, min_labels, task, comparison, unfinished }) {
    const enough = confirmed >= min_labels;
    const start = button(
      comparison ? "" : ".primary",
      command("POST"),
      comparison ? "Train again" : "Start training",
    );
    start.disabled = !mayWrite();
    start.dataset.place = "training";
    return h(
      "section.panel.stack",
      h(
        "div.row.apart",
        h(
          "div",
          h(
            "h2",
            enough
              ? `${count(confirmed, "confirmed label")} to learn from`
              : "Label some photos first",
          ),
          h(
            "p.muted",
            enough
              ? "You see how the new model compares, and nothing changes until you switch."
              : `Training needs ${min_labels} confirmed labels: ${min_labels - confirmed} to go.`,
          ),
        ),
        h(
          "div.row",
          h(
            `a.button${enough ? "" : ".primary"}`,
            { href: link({ view: "label" }) },
            enough ? "Label more" : "Label photos",
          ),
          enough && start,
        ),
      ),
      !enough && progress("Confirmed labels", confirmed, min_labels),
      !mayWrite() &&
        notice("This key may only read. Sign in with a write key to train or to switch models."),
      unfinished &&
        !["cancelled", "failed"].includes(task?.state) &&
        notice(
          `The training that began on ${moment(unfinished)} has not finished. `,
          "If the server was stopped meanwhile, start the training again.",
        ),
      task?.state === "cancelled" &&
        notice("The training was cancelled. The gallery's model is unchanged."),
      task?.state === "failed" &&
        h("p.fault", { role: "alert" }, `The training failed. ${task.error}`),
    );
  }

  function watching(task, signal) {
    const stage = h("div");
    (async () => {
      while (task?.state === "running") {
        fill(stage, overallProgress(sentence(task.stage), task.progress));
        await sleep(1);
        // On a failure, the refresh below shows it.
        ({ task } = await api("GET", "/v1/training", { signal, patience: 60 }).catch(() => ({})));
      }
      if (!signal.aborted) refresh();
    })();
    const cancel = button("", command("DELETE"), "Cancel");
    cancel.dataset.place = "training";
    return h(
      "section.panel.stack",
      h(
        "div.row.apart",
        h(
          "div",
          h("h2", "Training a new model"),
          h("p.muted", "You can leave this page. Search goes on with the current model."),
        ),
        mayWrite() && cancel,
      ),
      stage,
    );
  }

  function models(kept) {
    const row = ({ id, method, activated }, place) =>
      h(
        "li.row.apart",
        h(
          "div",
          h("b", method === "zero-shot" ? "Made from words alone" : "Trained on labels"),
          h(
            "p.muted",
            h("code", id),
            ` · ${place ? "was in use from" : "since"} ${moment(activated)}`,
          ),
        ),
        place === 0
          ? h("span.badge.seen", "In use")
          : mayWrite() &&
              button(".small", switchTo(id), place === 1 ? "Switch back" : "Use this one"),
      );
    return h(
      "section.panel.stack.tight",
      { "aria-label": "Models" },
      h("h2.caption", "Models"),
      h("ul.models", kept.slice(0, MODELS_LISTED).map(row)),
    );
  }

  for (const type of ["settled", "back"])
    server.addEventListener(type, refresh, { signal: lifetime });
  const node = h(
    "div.narrow",
    heading("Train", "Teach the model your labels. It keeps what it knows already."),
    content,
  );
  return { node, show: refresh };
}
