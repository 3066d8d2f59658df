"""SigLIP's towers as ONNX graphs, written from their weights.

Writing them directly takes seconds where tracing takes minutes, and fixes which operators run.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

from composight.arrays import Floats
from composight.model.recipe import FeatureRecipe
from composight_training.backbones.siglip.graph_builder import Graph, Value
from composight_training.backbones.siglip.parameters import Module
from composight_training.backbones.siglip.small_input import (
    cut_positions,
    interpolate_positions,
    softening,
)

Linear = Callable[[Graph, str, NDArray[Any], NDArray[Any]], str]
"""Adds `x @ weight + bias` to a graph."""


def float_linear(graph: Graph, x: str, weight: NDArray[Any], bias: NDArray[Any]) -> str:
    return graph.op("Add", graph.op("MatMul", x, weight), bias)


def half_linear(graph: Graph, x: str, weight: NDArray[Any], bias: NDArray[Any]) -> str:
    """In float16, as is all that follows until the residual sum."""
    x = graph.op("Cast", x, to=TensorProto.FLOAT16)
    return float_linear(graph, x, weight.astype(np.float16), bias.astype(np.float16))


def image_tower(vision: Module, recipe: FeatureRecipe, linear: Linear) -> tuple[Graph, str]:
    """From `pixels`, uint8 [N, S, S, 3], to features [N, 4 D].

    The pooled output says little of colour and pattern, so three means of earlier tokens follow
    it: over the whole image, over its centre, and over where the pooling head looks.
    """
    graph = Graph("pixels", np.uint8, [recipe.size, recipe.size, 3])
    side, trained_side = (
        size // vision.config.patch_size for size in (recipe.size, vision.config.image_size)
    )
    query_scale = softening(trained_side, side) if recipe.positions == "cut" else 1
    states = [_patches(graph, vision, recipe)]
    for layer in vision.layers:
        states.append(_block(graph, states[-1], layer, linear, query_scale))
    tokens = _norm(graph, states[-1], vision / "post_layernorm")
    pooled, attention = _attention_pool(graph, tokens, vision / "head")
    attention = graph.op("ReduceMean", attention, [1])
    if recipe.regions:
        graph.add_output(tokens, "tokens", side**2, vision.config.hidden_size)
        graph.add_output(graph.op("Squeeze", attention, [1]), "attention", side**2)
    regions: list[Value] = [*fixed_regions(side), attention]
    blocks = [pooled]
    for depth, region in zip(tapped_depths(len(states) - 1), regions, strict=True):
        plain = graph.op("LayerNormalization", states[depth], np.ones(vision.config.hidden_size))
        blocks.append(graph.op("Squeeze", graph.op("MatMul", region, plain), [1]))
    return graph, graph.op("Concat", *blocks, axis=1)


def region_head(head: Module, linear: Linear) -> tuple[Graph, str]:
    """From `tokens` [N, 1, D] to vectors [N, D]: the pooling head, attending to that token alone.

    Its attention is linear in the tokens, so a mean of tokens stands for a mask over them.
    """
    attention, width = head / "attention", head.config.hidden_size
    to_value, value_bias = (
        attention["in_proj_weight"][-width:].T,
        attention["in_proj_bias"][-width:],
    )
    weight, bias = _weights(attention / "out_proj")
    graph = Graph("tokens", np.float32, [1, width])
    x = linear(graph, "tokens", to_value @ weight, value_bias @ weight + bias)
    return graph, graph.op("Squeeze", _mlp(graph, x, head / "layernorm", head / "mlp", linear), [1])


def position_embeddings(vision: Module, recipe: FeatureRecipe) -> Floats:
    """[T, D], for the recipe's input size."""
    table = vision["embeddings.position_embedding.weight"]
    side, trained_side = recipe.size // vision.config.patch_size, math.isqrt(len(table))
    if side == trained_side:
        return table
    fit = cut_positions if recipe.positions == "cut" else interpolate_positions
    return fit(table.reshape(trained_side, trained_side, -1), side)


def tapped_depths(layers: int) -> list[int]:
    """After how many layers each of the three means is taken."""
    return [layers * quarter // 4 for quarter in (1, 2, 3)]


def fixed_regions(side: int) -> list[NDArray[Any]]:
    """Weights [1, T] of the tokens: all of them, and the central 60% of each side."""
    margin = round(0.2 * side)
    masks = np.ones((side, side)), np.pad(np.ones((side - 2 * margin,) * 2), margin)
    return [mask.reshape(1, -1) / mask.sum() for mask in masks]


def text_tower(text: Module, linear: Linear) -> tuple[Graph, str]:
    """From `tokens`, embeddings [N, T, D] at `places` [N, T], to vectors [N, E].

    The last token stands for all. `Abridgement` explains the other inputs, and is fitted to the
    output `states` [N, L, T, 3 D]: each layer's queries, keys and values.
    """
    width, layers = text.config.hidden_size, text.layers
    graph = Graph("tokens", np.float32, ["T", width])
    graph.add_input("places", np.int64, ["T"])
    graph.add_input("context", np.float32, [len(layers), "C", 2 * width])
    graph.add_input("mixing", np.float32, [len(layers), "C", "T"])
    positions = graph.op("Gather", text["embeddings.position_embedding.weight"], "places")
    x, states = graph.op("Add", "tokens", positions), []
    for depth, layer in enumerate(layers):
        packed = _queries_keys_values(graph, x, layer, linear)
        query, own = graph.ops("Split", 2, packed, [width, 2 * width], axis=-1)
        states.append(graph.op("Unsqueeze", packed, [1]))
        context, mixing = (
            graph.op("Gather", name, np.array(depth), axis=1) for name in ("context", "mixing")
        )
        others = graph.op("Add", context, graph.op("MatMul", mixing, own))
        both = graph.op("Concat", own, others, axis=1)
        if depth == len(layers) - 1:
            x, query = (graph.op("Gather", each, [-1], axis=1) for each in (x, query))
        keys_values = graph.ops("Split", 2, both, axis=-1, num_outputs=2)
        x = _attend(graph, x, [query, *keys_values], layer, linear)
    graph.add_output(graph.op("Concat", *states, axis=1), "states", len(layers), "T", 3 * width)
    last = _norm(graph, graph.op("Squeeze", x, [1]), text / "final_layer_norm")
    return graph, float_linear(graph, last, *_weights(text / "head"))


def _patches(graph: Graph, vision: Module, recipe: FeatureRecipe) -> str:
    """The strided convolution as one matrix product, with the pixel scaling folded in."""
    convolution = vision / "embeddings.patch_embedding"
    width, _, patch, _ = convolution.shape("weight")
    side = recipe.size // patch
    weight = convolution["weight"].transpose(2, 3, 1, 0) / np.array(recipe.std)[:, None] / 255
    x = graph.op("Reshape", "pixels", [0, side, patch, side, patch * 3])
    x = graph.op("Reshape", graph.op("Transpose", x, perm=[0, 1, 3, 2, 4]), [0, side * side, -1])
    x = graph.op(
        "Sub", graph.op("Cast", x, to=TensorProto.FLOAT), np.tile(recipe.mean, patch * patch) * 255
    )
    x = graph.op("MatMul", x, weight.reshape(-1, width))
    return graph.op("Add", x, position_embeddings(vision, recipe) + convolution["bias"])


def _block(graph: Graph, x: str, layer: Module, linear: Linear, query_scale: float) -> str:
    packed = _queries_keys_values(graph, x, layer, linear, query_scale)
    return _attend(graph, x, graph.ops("Split", 3, packed, axis=-1, num_outputs=3), layer, linear)


def _queries_keys_values(
    graph: Graph, x: str, layer: Module, linear: Linear, query_scale: float = 1
) -> str:
    weight, bias = _weights(*(layer / f"self_attn.{each}_proj" for each in "qkv"))
    weight[:, : layer.config.hidden_size] *= query_scale
    bias[: layer.config.hidden_size] *= query_scale
    return linear(graph, _norm(graph, x, layer / "layer_norm1"), weight, bias)


def _attend(graph: Graph, x: str, inputs: list[str], layer: Module, linear: Linear) -> str:
    """The rest of a layer, from its queries, keys and values."""
    mixed = graph.op("MultiHeadAttention", *inputs, num_heads=layer.config.num_attention_heads)
    x = _residual(graph, x, linear(graph, mixed, *_weights(layer / "self_attn.out_proj")))
    return _mlp(graph, x, layer / "layer_norm2", layer / "mlp", linear)


def _mlp(graph: Graph, x: str, norm: Module, mlp: Module, linear: Linear) -> str:
    hidden = graph.op("FastGelu", linear(graph, _norm(graph, x, norm), *_weights(mlp / "fc1")))
    return _residual(graph, x, linear(graph, hidden, *_weights(mlp / "fc2")))


def _residual(graph: Graph, x: str, branch: str) -> str:
    """Always in float32: the largest tokens would overflow float16 in the next normalisation."""
    return graph.op("Add", x, graph.op("Cast", branch, to=TensorProto.FLOAT))


def _norm(graph: Graph, x: str, norm: Module) -> str:
    epsilon = norm.config.layer_norm_eps
    return graph.op("LayerNormalization", x, norm["weight"], norm["bias"], epsilon=epsilon)


def _attention_pool(graph: Graph, tokens: str, head: Module) -> tuple[str, str]:
    """The pooled output, and the attention weights [N, H, T].

    The query is a constant, so it folds into the keys, and tokens are pooled before projection.
    That leaves two thin products where the plain form projects every token twice.
    """
    attention = head / "attention"
    heads, width = head.config.num_attention_heads, head.config.hidden_size
    to_query, to_key, to_value = attention["in_proj_weight"].reshape(3, heads, -1, width)
    query_bias, _, value_bias = attention["in_proj_bias"].reshape(3, heads, -1)
    query = (to_query @ head["probe"].ravel() + query_bias) / np.sqrt(width / heads)
    logits = graph.op("MatMul", tokens, np.einsum("hd,hdw->wh", query, to_key))
    weights = graph.op("Softmax", graph.op("Transpose", logits, perm=[0, 2, 1]))  # [N, H, T]
    pooled = graph.op("Unsqueeze", graph.op("MatMul", weights, tokens), [2])  # [N, H, 1, D]
    values = graph.op("Reshape", graph.op("MatMul", pooled, to_value.transpose(0, 2, 1)), [0, -1])
    x = float_linear(
        graph, graph.op("Add", values, value_bias.ravel()), *_weights(attention / "out_proj")
    )
    return _mlp(graph, x, head / "layernorm", head / "mlp", float_linear), weights


def _weights(*layers: Module) -> tuple[NDArray[Any], NDArray[Any]]:
    """Weight [in, out] and bias [out] of linear layers that share an input, side by side."""
    weight = np.concatenate([layer["weight"] for layer in layers]).T
    return weight, np.concatenate([layer["bias"] for layer in layers])
