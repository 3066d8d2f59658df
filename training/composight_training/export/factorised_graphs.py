"""The default method's two pathways, written as ONNX graphs without PyTorch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from composight.arrays import Floats
from composight_training.methods.default.word_heads import WordHeads

_OPSET = 18
_INHERITED = "inherited/"

_VISUAL = """
visual (float[rows, {features}] features) => (float[rows, {words}] vectors) {{
    pooled = Slice(features, zero, pooled_width, one)
    length = ReduceL2(pooled, one)
    divisor = Max(length, tiny)
    unit = Div(pooled, divisor)
    rest = Slice(features, pooled_width, width, one)
    inputs = Concat<axis = 1>(unit, rest{inherited})
    vectors = Gemm(inputs, weights, biases)
}}"""

_COMPOSER = """
composer (int64[rows, longest] attributes, int64[rows] objects) => (float[rows, {width}] vectors) {{
    shifted = Add(objects, first_object)
    column = Unsqueeze(shifted, one)
    words = Concat<axis = 1>(attributes, column)
    places = Unsqueeze(words, two)
    matches = Equal(places, ids)
    ones = Cast<to = 1>(matches)
    members = ReduceSum<keepdims = 0>(ones, one)
    own = Gather(pair_biases, objects)
    terms = Mul(members, own)
    bias = ReduceSum(terms, one)
    vectors = Concat<axis = 1>(members, bias)
}}"""


def visual_graph(heads: WordHeads, features: int) -> onnx.ModelProto:
    """`heads.logits`, for rows of so many `features`."""
    inputs = heads.inputs
    inherited = inputs.inherited and onnx.compose.add_prefix(
        inputs.inherited, _INHERITED, rename_inputs=False
    )
    text = _VISUAL.format(
        features=features,
        words=len(heads.biases),
        inherited=f', "{inherited.graph.output[0].name}"' if inherited else "",
    )
    constants: dict[str, NDArray[Any]] = {
        "zero": np.array([0]),
        "one": np.array([1]),
        "pooled_width": np.array([inputs.pooled]),
        "width": np.array([inputs.width]),
        "tiny": np.array(1e-6, np.float32),
        "weights": heads.weights.astype(np.float32),
        "biases": heads.biases.astype(np.float32),
    }
    model = _model(text, constants)
    if inherited:
        graph = inherited.graph
        graph.node.extend(model.graph.node)
        graph.initializer.extend(model.graph.initializer)
        graph.output[0].CopyFrom(model.graph.output[0])
    return inherited or model


def composer_graph(pair_biases: Floats) -> onnx.ModelProto:
    """`composight.model.factorisation.compose`."""
    objects, attributes = pair_biases.shape
    constants: dict[str, NDArray[Any]] = {
        "one": np.array([1]),
        "two": np.array([2]),
        "first_object": np.array(attributes),
        "ids": np.arange(attributes + objects),
        "pair_biases": np.pad(pair_biases, ((0, 0), (0, objects))).astype(np.float32),
    }
    return _model(_COMPOSER.format(width=attributes + objects + 1), constants)


def _model(text: str, constants: Mapping[str, NDArray[Any]]) -> onnx.ModelProto:
    graph = onnx.parser.parse_graph(text)
    graph.initializer.extend(
        onnx.numpy_helper.from_array(array, name) for name, array in constants.items()
    )
    opsets = [onnx.helper.make_opsetid("", _OPSET)]
    return onnx.helper.make_model(graph, ir_version=10, opset_imports=opsets)
