"""Fits small convex models to convergence, where epochs and learning rates would only add noise."""

from collections.abc import Callable, Iterable

import torch
from torch import Tensor


def minimise(
    parameters: list[Tensor], terms: Callable[[], Iterable[Tensor]], steps: int = 60
) -> None:
    """Minimise the sum of `terms()` in place. Only one term's graph is in memory at a time."""
    optimiser = torch.optim.LBFGS(
        parameters, max_iter=steps, history_size=10, line_search_fn="strong_wolfe"
    )

    def total() -> float:
        optimiser.zero_grad()
        loss = 0.0
        for term in terms():
            torch.autograd.backward(term)
            loss += term.item()
        return loss

    for parameter in parameters:
        parameter.requires_grad_(True)
    with torch.enable_grad():
        optimiser.step(total)  # type: ignore[no-untyped-call]
    for parameter in parameters:
        parameter.requires_grad_(False)
