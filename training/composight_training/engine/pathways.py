"""What each of the papers' methods hands over for export."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from composight.arrays import Floats

if TYPE_CHECKING:
    from torch import nn


@dataclass(frozen=True)
class Pathways:
    """The two trained pathways; the inner product of their outputs is the score, in nats.

    visual: features [N, F] -> [N, D], with any temperature folded in.
    composer: attribute ids [C, L] padded with -1 and object ids [C] -> [C, D], with the graph
        already run. It must be finite for an empty attribute set.
    feasibility: [A, O], from -1 to 1.
    graph: [A + O, A + O] learned edge weights, for reports.
    declared: vectors for the data set's declared compositions, if the composer's are not exact.
    open_shift: [D], added to the visual pathway's output in the open world.
    threshold: the mask's threshold, if the method has a rule of its own for it.
    """

    visual: "nn.Module"
    composer: "nn.Module"
    feasibility: Floats
    graph: Floats | None = None
    declared: Floats | None = None
    open_shift: Floats | None = None
    threshold: float | None = None
