"""Every choice that Composight makes about ONNX Runtime."""

import importlib
import os
import re
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from typing import Any, Literal, Protocol, get_args

from numpy.typing import NDArray

from composight.errors import (
    ConfigError,
    DeviceError,
    MissingExtraError,
    ModelError,
    UnavailableError,
)
from composight.parallel import cpu_count

# Read once, when ONNX Runtime is imported, which torch's exporter may do before we need it.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

Device = Literal["auto", "cpu", "cuda"]

_CPU = "CPUExecutionProvider"
_CUDA = "CUDAExecutionProvider"
_CUDA_OPTIONS = {
    # TF32 keeps 10 bits of mantissa, and features made on a GPU must match those from a CPU.
    "use_tf32": "0",
    # The default benchmarks every convolution again for each new batch size.
    "cudnn_conv_algo_search": "HEURISTIC",
    "arena_extend_strategy": "kSameAsRequested",
}
# From ONNX Runtime's arena, from CUDA, and from cuBLAS or cuDNN.
_OUT_OF_MEMORY = re.compile("Failed to allocate memory|out of memory|STATUS_ALLOC_FAILED")


class Session(Protocol):
    """One loaded graph. `run` is thread-safe and releases the GIL."""

    device: Literal["cpu", "cuda"]

    def run(self, **inputs: NDArray[Any]) -> list[NDArray[Any]]: ...


class _OnnxSession:
    def __init__(self, graph: str | bytes, options: Any, providers: list[Any]) -> None:
        self._session = _onnxruntime().InferenceSession(
            graph, options, providers=providers, enable_fallback=False
        )
        # ONNX Runtime falls back to the CPU silently, so only the live session knows.
        on_cuda = _CUDA in self._session.get_providers()
        self.device: Literal["cpu", "cuda"] = "cuda" if on_cuda else "cpu"

    def run(self, **inputs: NDArray[Any]) -> list[NDArray[Any]]:
        try:
            outputs: list[NDArray[Any]] = self._session.run(None, inputs)
        except Exception as error:  # ONNX Runtime's errors share no base class, and have no codes.
            if self.device == "cuda" and _OUT_OF_MEMORY.search(str(error)):
                raise UnavailableError(
                    "The GPU is out of memory. Free some, or choose the device cpu."
                ) from error
            raise
        return outputs


def open_session(
    path: str | os.PathLike[str],
    device: Device = "cpu",
    *,
    threads: int | None = None,
    cuda_path: Path | None = None,
    for_cuda: Callable[[Path], str | bytes] = os.fspath,
) -> Session:
    """Load a graph, or on CUDA its twin: the one at `cuda_path`, or what `for_cuda` makes of it.

    `threads` work on each run, and default to the container's cores.
    """
    if device not in get_args(Device):
        raise ConfigError(f"The device must be auto, cpu or cuda, not {device!r}.")
    if not Path(path).is_file():
        raise ModelError(f"{path} is missing. Copy the whole model folder, or make it again.")
    options = _options(threads or cpu_count())
    if device != "cpu":
        try:
            return _open_on_cuda(Path(cuda_path or path), options, for_cuda)
        except DeviceError:
            if device == "cuda":
                raise
    return _open_on_cpu(path, options)


def require_runtime() -> None:
    _onnxruntime()


def has_cuda_provider() -> bool:
    """Whether this is the GPU build, which does not say that there is a GPU."""
    return _CUDA in _onnxruntime().get_available_providers()


@cache
def _onnxruntime() -> Any:
    try:
        module = importlib.import_module("onnxruntime")
    except ImportError as error:
        raise MissingExtraError(
            "ONNX Runtime is not installed. Run: pip install 'composight[cpu]' "
            "(or 'composight[gpu]' for CUDA, but not both)."
        ) from error
    module.disable_telemetry_events()
    return module


@cache
def _preload_cuda() -> None:
    with redirect_stdout(sys.stderr):  # It prints its failures, and stdout may be a command's JSON.
        _onnxruntime().preload_dlls()  # CUDA and cuDNN come in wheels, off the loader's path.


def _options(threads: int) -> Any:
    options = _onnxruntime().SessionOptions()
    options.intra_op_num_threads = threads
    options.inter_op_num_threads = 1
    options.log_severity_level = 4  # Failures reach the caller as exceptions.
    # An idle pool that spins takes cores from decoding, FAISS and the other sessions.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return options


def _open_on_cpu(path: str | os.PathLike[str], options: Any) -> Session:
    try:
        return _OnnxSession(os.fspath(path), options, [_CPU])
    except Exception as error:  # ONNX Runtime's errors share no base class.
        raise ModelError(
            f"{path} is damaged: ONNX Runtime cannot load it ({error}). Copy or make it again."
        ) from error


def _open_on_cuda(path: Path, options: Any, for_cuda: Callable[[Path], str | bytes]) -> Session:
    if not has_cuda_provider():
        raise DeviceError(
            "This ONNX Runtime has no CUDA support. Install 'composight[gpu]' in place of "
            "'composight[cpu]', or choose the device cpu."
        )
    try:
        _preload_cuda()
        session = _OnnxSession(for_cuda(path), options, [(_CUDA, _CUDA_OPTIONS), _CPU])
    except Exception as error:
        _open_on_cpu(path, options)  # Blames the file, if the file is at fault.
        # The cause stands in the middle of a thousand characters of C++ signatures.
        cause = re.search(r"\w+ failure \d+: [^;]*[^; ]", str(error))
        raise _no_gpu(cause[0] if cause else str(error).strip()) from error
    if session.device != "cuda":
        raise _no_gpu("it fell back to the CPU")
    return session


def _no_gpu(cause: str) -> DeviceError:
    return DeviceError(
        f"ONNX Runtime found no usable CUDA GPU ({cause}). Check the driver with nvidia-smi, "
        "or choose the device cpu."
    )
