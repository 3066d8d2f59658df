"""A small builder of ONNX graphs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

Value = str | NDArray[Any] | list[int] | float
"""The name of a node's output, or a constant. The empty name leaves an optional input out."""

_MICROSOFT = "com.microsoft"  # ONNX Runtime's fused operators.
_FUSED = {"DynamicQuantizeMatMul", "FastGelu", "MultiHeadAttention"}


class Graph:
    def __init__(self, name: str, dtype: type[np.generic], shape: Sequence[int | str]) -> None:
        """The first input is a batch of arrays of this shape."""
        self._model = onnx.helper.make_model(
            onnx.GraphProto(name="composight"),
            ir_version=10,
            opset_imports=[onnx.helper.make_opsetid(*pair) for pair in (("", 21), (_MICROSOFT, 1))],
        )
        self._graph = self._model.graph
        self.add_input(name, dtype, shape)

    def add_input(self, name: str, dtype: type[np.generic], shape: Sequence[int | str]) -> None:
        """A name in `shape` stands for a length that may vary."""
        element = onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._graph.input.append(onnx.helper.make_tensor_value_info(name, element, ["N", *shape]))

    def op(self, kind: str, *inputs: Value, **attributes: Any) -> str:
        return self.ops(kind, 1, *inputs, **attributes)[0]

    def ops(self, kind: str, outputs: int, *inputs: Value, **attributes: Any) -> list[str]:
        names = [f"{kind}_{len(self._graph.node)}_{i}" for i in range(outputs)]
        domain = _MICROSOFT if kind in _FUSED else None
        self._graph.node.append(
            onnx.helper.make_node(
                kind, list(map(self.name, inputs)), names, domain=domain, **attributes
            )
        )
        return names

    def name(self, value: Value) -> str:
        """Store a constant, with floats as float32 unless they are float16."""
        if isinstance(value, str):
            return value
        array = np.asarray(value)
        if array.dtype == np.float64:
            array = array.astype(np.float32)
        name = f"constant_{len(self._graph.initializer)}"
        self._graph.initializer.append(onnx.numpy_helper.from_array(array, name))
        return name

    def add_output(self, output: str, name: str, *shape: int | str) -> None:
        self._graph.node.append(onnx.helper.make_node("Identity", [output], [name]))
        self._graph.output.append(
            onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["N", *shape])
        )

    def save(self, path: Path, output: str, name: str, width: int) -> None:
        """`output` comes before any that were added."""
        self.add_output(output, name, width)
        self._graph.output.insert(0, self._graph.output.pop())
        path.write_bytes(self._model.SerializeToString())
