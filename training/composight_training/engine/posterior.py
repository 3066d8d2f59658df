"""Fits small smooth models to convergence, in NumPy."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from composight.arrays import Floats

Loss = Callable[..., tuple[float, list[Floats]]]

_STEPS = 60
_HISTORY = 6
_TOLERANCE = 1e-5  # Of the loss, as a share. float32 cannot tell much less.


def most_probable(loss: Loss, shapes: Sequence[tuple[int, ...]]) -> list[Floats]:
    """The arrays of these shapes that are likeliest, if each entry has a unit Gaussian prior.

    `loss` takes the arrays, and gives their negative log-likelihood with its gradients.
    """
    ends = np.cumsum([math.prod(shape) for shape in shapes])

    def arrays(flat: NDArray[np.float64]) -> list[Floats]:
        parts = np.split(flat.astype(np.float32), ends[:-1])
        return [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]

    def objective(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        total, gradients = loss(*arrays(flat))
        return total + float(flat @ flat) / 2, flat + np.concatenate([*map(np.ravel, gradients)])

    start = np.zeros(ends[-1])
    options = {"maxiter": _STEPS, "maxcor": _HISTORY, "ftol": _TOLERANCE}
    if not len(start):
        return arrays(start)
    return arrays(minimize(objective, start, method="L-BFGS-B", jac=True, options=options).x)
