"""The two pathways as ONNX graphs, checked against PyTorch."""

import logging
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from composight.errors import ModelError
from composight.model.sessions import open_session

_OPSET = 20


def export_graph(module: nn.Module, path: Path, **inputs: NDArray[Any]) -> None:
    """Any input may grow along its first axis, and `attributes` along its second as well.

    The graph is traced on two rows and checked on all of them. TorchScript's exporter takes
    milliseconds where Dynamo's takes seconds, but it is deprecated, so nothing depends on it.
    """
    module.eval()
    examples = {name: torch.from_numpy(array[:2]) for name, array in inputs.items()}
    with suppress(Exception):  # How a later PyTorch will refuse is not known.
        _export_with_torchscript(module, path, examples)
        _check(module, path, inputs)
        return
    _export_with_dynamo(module, path, examples)
    _check(module, path, inputs)


def _growing_axes(name: str) -> dict[int, str]:
    return {0: "rows", 1: "longest"} if name == "attributes" else {0: "rows"}


def _export_with_torchscript(module: nn.Module, path: Path, examples: dict[str, Tensor]) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # As Dynamo writes them. ONNX Runtime fuses the usual forms, which changes the last bit.
        register = torch.onnx.register_custom_op_symbolic  # type: ignore[attr-defined]
        register("aten::rsqrt", _rsqrt, _OPSET)
        register("aten::linear", _linear, _OPSET)
        # The tracer warns when it takes a size or a value for a constant.
        warnings.simplefilter("error", torch.jit.TracerWarning)  # type: ignore[attr-defined]
        torch.onnx.export(
            module,
            tuple(examples.values()),
            path,
            input_names=list(examples),
            output_names=["vectors"],
            dynamic_axes={name: _growing_axes(name) for name in (*examples, "vectors")},
            opset_version=_OPSET,
            dynamo=False,
        )


def _rsqrt(graph: Any, value: Any) -> Any:
    return graph.op("Reciprocal", graph.op("Sqrt", value))


def _linear(graph: Any, rows: Any, weight: Any, bias: Any) -> Any:
    return graph.op("Gemm", rows, weight, *([] if bias.node().mustBeNone() else [bias]), transB_i=1)


def _export_with_dynamo(module: nn.Module, path: Path, examples: dict[str, Tensor]) -> None:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"`isinstance\(treespec, LeafSpec\)` is deprecated")
        warnings.filterwarnings("ignore", r"# The axis name: rows will not be used")
        torch.onnx.export(
            module,
            tuple(examples.values()),
            path,
            input_names=list(examples),
            output_names=["vectors"],
            dynamic_shapes=tuple(map(_growing_axes, examples)),
            external_data=False,
            verbose=False,
        )
    _strip_source_paths(path)


def _strip_source_paths(path: Path) -> None:
    """Dynamo notes a stack trace on each node, which would publish the user's paths."""
    model = onnx.load(path)
    for node in model.graph.node:
        del node.metadata_props[:]
    onnx.save(model, path)


def _check(module: nn.Module, path: Path, inputs: dict[str, NDArray[Any]]) -> None:
    expected = module(*map(torch.from_numpy, inputs.values())).detach().numpy()
    error = np.abs(open_session(path, threads=1).run(**inputs)[0] - expected).max()
    if not error <= 1e-3 * max(np.abs(expected).max(), 1):
        raise ModelError(f"{path.name} differs from the trained model by {error:.2g}.")
