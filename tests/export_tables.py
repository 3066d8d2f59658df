"""Importing this makes torch keep the tables that it builds anew for each export to ONNX.

They take half of an export's time, and change only for a program that defines operators.
"""

from functools import cache

from torch._export import utils
from torch.onnx._internal.exporter._registration import ONNXRegistry

ONNXRegistry.from_torchlib = staticmethod(cache(ONNXRegistry.from_torchlib))
ONNXRegistry.from_torchlib()
if hasattr(utils, "_materialize_cpp_cia_ops"):
    utils._materialize_cpp_cia_ops = cache(utils._materialize_cpp_cia_ops)
