"""Linear layers in int8 that survive a transformer's outliers, with no calibration data.

A few tokens, and a few channels of every token, are up to a thousand times larger than the rest,
and one int8 scale for all would round the rest to zero. So each token gets its own scale, and
channels are mixed by an orthogonal matrix whose inverse is folded into the weights.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from composight_training.backbones.siglip.graph_builder import Graph

_MIXED_CHANNELS = 32  # More at a time cost more, and were no more accurate.


def int8_linear(graph: Graph, x: str, weight: NDArray[Any], bias: NDArray[Any]) -> str:
    """`x @ weight + bias` for x [N, T, K], with integer products."""
    x, integers, scales = _mixed(graph, x, weight)
    # The operator has one scale for all tokens, so they are brought to one size around it.
    highest, lowest = graph.op("ReduceMax", x, [-1]), graph.op("ReduceMin", x, [-1])
    size = graph.op("Max", highest, graph.op("Neg", lowest), 1e-6)
    y = graph.op("DynamicQuantizeMatMul", graph.op("Div", x, size), integers, scales)
    return graph.op("Add", graph.op("Mul", y, size), bias)


def _mixed(graph: Graph, x: str, weight: NDArray[Any]) -> tuple[str, NDArray[Any], NDArray[Any]]:
    inputs, outputs = weight.shape
    block = math.gcd(inputs, _MIXED_CHANNELS)
    signs = np.ones((1, 1))
    while len(signs) < block:
        signs = np.block([[signs, signs], [signs, -signs]])  # Hadamard's matrix.
    x = graph.op("MatMul", graph.op("Reshape", x, [0, -1, block]), signs / block)
    # Sums of 32 float32 values are all but exact in float64, so every machine gets these integers.
    mixed = (signs @ weight.reshape(-1, block, outputs)).reshape(inputs, outputs)
    return graph.op("Reshape", x, [0, -1, inputs]), *_quantise(mixed)


def _quantise(weight: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Without VNNI, x86 adds the products of two neighbouring rows in 16 bits, which saturate.

    They cannot if those two weights sum to at most 128: a looser bound than the usual 7 bits each.
    """
    peak = np.maximum(np.abs(weight).max(0), np.abs(weight[:-1:2] + weight[1::2]).max(0))
    scales = np.maximum(peak, 1e-12) / 127
    return np.rint(weight / scales).astype(np.int8), scales
