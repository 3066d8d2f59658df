/** The switch to the open world, and the slider for how feasible its answers must be. */

import { server } from "../server/status.js";
import { button, h } from "../ui/dom.js";
import { signed } from "../ui/format.js";

export function readWorld(params) {
  const threshold = parseFloat(params.get("threshold"));
  const isOpen = params.get("world") === "open";
  return {
    open_world: isOpen,
    min_feasibility: isOpen && Math.abs(threshold) <= 1 ? threshold : null,
  };
}

/** `onChange` gets the values for the URL. */
export function worldControls(onChange) {
  const choose = (threshold) => onChange(toggle.checked ? { world: "open", threshold } : {});
  const toggle = h("input.switch", { type: "checkbox", role: "switch", onchange: () => choose() });
  const slider = h("input", {
    type: "range",
    id: "threshold",
    min: -1,
    max: 1,
    step: 0.01,
    oninput: () => (value.textContent = signed(slider.valueAsNumber)),
    onchange: () => choose(slider.value),
  });
  const value = h("output", { for: "threshold" });
  const reset = button(".quiet.small", () => choose(), "Reset");
  const explanation = h("small.muted");
  const mask = h(
    "div.mask",
    h("label", { for: "threshold" }, "Feasibility threshold"),
    value,
    slider,
    reset,
    h(
      "small.muted",
      "Feasibility is how plausible the words are together, whatever the photo. " +
        "Answers below the threshold are removed.",
    ),
  );

  /** A model without a list of compositions is `alwaysOpen`. */
  function show({ open_world, min_feasibility }, alwaysOpen = false) {
    const threshold = min_feasibility ?? server.model.feasibility_threshold;
    [toggle.checked, toggle.disabled] = [open_world || alwaysOpen, alwaysOpen];
    [slider.value, value.textContent] = [threshold, signed(threshold)];
    mask.hidden = !toggle.checked;
    reset.disabled = min_feasibility === null;
    explanation.textContent = alwaysOpen
      ? "This model always answers with any plausible combination of its words."
      : "Answer with any plausible combination of words, not only those on the model's list.";
  }

  const title = h("span", h("b", "Open world"), explanation);
  return { node: h("div.panel.stack.tight.world", h("label.toggle", title, toggle), mask), show };
}
