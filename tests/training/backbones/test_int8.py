import numpy as np
import onnx
import pytest

from composight.model.sessions import open_session
from composight_training.backbones.siglip.graph_builder import Graph
from composight_training.backbones.siglip.int8 import int8_linear


def run(path, x, weight, bias):
    graph = Graph("x", np.float32, list(x.shape))
    y = graph.op("Reshape", int8_linear(graph, "x", weight, bias), [0, -1])
    graph.save(path, y, "y", len(x) * len(bias))
    return open_session(path).run(x=x[None].astype(np.float32))[0].reshape(len(x), -1)


def stored_weights(path):
    arrays = map(onnx.numpy_helper.to_array, onnx.load(path).graph.initializer)
    (weights,) = (array.astype(int) for array in arrays if array.dtype == np.int8)
    return weights


@pytest.mark.parametrize("inputs", [256, 48, 51])
def test_a_huge_token_does_not_drown_the_others(inputs, tmp_path):
    random = np.random.default_rng(0)
    x, weight = random.standard_normal((20, inputs)), random.standard_normal((inputs, 64))
    x[0, 5] = 2000
    x[1] = 0
    x[2] = -np.abs(x[2])
    x[3] = -1
    bias = random.standard_normal(64)
    expected = x @ weight + bias
    error = np.linalg.norm(run(tmp_path / "g.onnx", x, weight, bias) - expected, axis=1)
    assert (error < 0.03 * np.linalg.norm(expected, axis=1)).all()


def test_this_cpu_gives_the_exact_integer_sums_that_vnni_does(tmp_path):
    random = np.random.default_rng(2)
    run(tmp_path / "g.onnx", np.ones((1, 256)), random.standard_normal((256, 64)), np.zeros(64))
    weights = stored_weights(tmp_path / "g.onnx")
    # For each output, the bytes that drive its sums highest, and those that drive them lowest.
    x = 255 * np.concatenate([weights.T > 0, weights.T < 0, np.ones((1, 256))])
    graph = Graph("x", np.float32, [256])
    y = graph.op("DynamicQuantizeMatMul", "x", weights.astype(np.int8), np.ones(64))
    graph.save(tmp_path / "bare.onnx", y, "y", 64)
    sums = open_session(tmp_path / "bare.onnx").run(x=x.astype(np.float32))[0]
    assert np.array_equal(sums, x @ weights)


def test_neighbouring_weights_cannot_saturate_16_bits(tmp_path):
    random = np.random.default_rng(1)
    run(tmp_path / "g.onnx", np.ones((1, 256)), random.standard_normal((256, 512)), np.zeros(512))
    weights = stored_weights(tmp_path / "g.onnx")
    assert 255 * np.abs(weights[::2] + weights[1::2]).max() < 2**15
    assert np.abs(weights).max() > 64  # More than the usual 7 bits.
