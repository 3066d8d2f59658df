/** Photos that are copies of each other, side by side. */

import { api } from "../server/api.js";
import { mayWrite } from "../server/status.js";
import { isDeleted } from "../state/deletions.js";
import { button, h } from "../ui/dom.js";
import { count, number } from "../ui/format.js";
import { empty } from "../ui/states.js";

/** The one to keep is one with a confirmed label, and otherwise the largest, which comes first. */
const copiesIn = (images) => {
  const best = images.find(({ label }) => label?.confirmed) ?? images[0];
  return images.filter((each) => each !== best);
};

export async function duplicates(cards, signal) {
  const answer = await api("GET", "/v1/duplicates", { signal, patience: 30 });
  const groups = answer.groups
    .map(({ images }) => images.filter(({ id }) => !isDeleted(id)))
    .filter(({ length }) => length > 1);
  const nodes = cards.of(groups.flat(), { sizes: true });
  if (!groups.length) {
    return empty(
      "check",
      "No duplicates",
      "Copies of one photo would show here, even resized or recompressed.",
    );
  }
  const copies = groups.flatMap(copiesIn);
  const group = (images) =>
    h(
      "li.panel",
      h(
        "ul.grid.dense",
        { "aria-label": `Copies of ${images[0].id}` },
        images.map(({ id }) => nodes.get(id)),
      ),
    );
  return h(
    "div.stack",
    h(
      "div.row.apart",
      h(
        "div",
        h("h2", `${answer.more ? "The first " : ""}${count(groups.length, "group")} of copies`),
        mayWrite() &&
          h(
            "p.muted",
            "The extra ones are all but one of each group: a labelled one, or else the largest.",
          ),
      ),
      mayWrite() &&
        button("", () => cards.select(copies), `Select the ${number(copies.length)} extra`),
    ),
    h("ul.copies", groups.map(group)),
  );
}
