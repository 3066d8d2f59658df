"""The two pathways as ONNX graphs, checked against PyTorch."""

import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from torch import nn

from composight.errors import ModelError
from composight.model.sessions import open_session


def export_graph(module: nn.Module, path: Path, **inputs: NDArray[Any]) -> None:
    """Any input may grow along its first axis, and `attributes` along its second as well.

    The graph is traced on two rows and checked on all of them.
    """
    rows, longest = torch.export.Dim("rows"), torch.export.Dim("longest")
    tensors = {name: torch.from_numpy(array) for name, array in inputs.items()}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"`isinstance\(treespec, LeafSpec\)` is deprecated")
        warnings.filterwarnings("ignore", r"# The axis name: rows will not be used")
        torch.onnx.export(
            module.eval(),
            tuple(tensor[:2] for tensor in tensors.values()),
            path,
            input_names=list(inputs),
            output_names=["vectors"],
            dynamic_shapes=tuple(
                {0: rows, 1: longest} if name == "attributes" else {0: rows} for name in inputs
            ),
            external_data=False,
            verbose=False,
        )
    _strip_source_paths(path)
    expected = module(*tensors.values()).detach().numpy()
    error = np.abs(open_session(path, threads=1).run(**inputs)[0] - expected).max()
    if not error <= 1e-3 * max(np.abs(expected).max(), 1):
        raise ModelError(f"{path.name} differs from the trained model by {error:.2g}.")


def _strip_source_paths(path: Path) -> None:
    """The exporter notes a stack trace on each node, which would publish the user's paths."""
    model = onnx.load(path)
    for node in model.graph.node:
        del node.metadata_props[:]
    onnx.save(model, path)
