import subprocess
import sys
from unittest.mock import Mock

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from composight.errors import ConfigError, DeviceError, ModelError, UnavailableError
from composight.model import sessions as runtime
from composight.model.sessions import open_session
from composight.parallel import cpu_count, single_threaded_blas
from composight_training.backbones.siglip.graph_builder import Graph

without_gpu_build = pytest.mark.skipif(runtime.has_cuda_provider(), reason="needs the cpu extra")


@pytest.fixture
def doubling(tmp_path):
    graph = Graph("x", np.float32, [3])
    graph.save(tmp_path / "double.onnx", graph.op("Mul", "x", 2.0), "y", 3)
    return tmp_path / "double.onnx"


def python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    return done.stdout + done.stderr


def test_a_session_runs_and_reports_its_device(doubling):
    session = open_session(doubling)
    assert session.device == "cpu"
    assert session.run(x=np.ones((1, 3), np.float32))[0].tolist() == [[2, 2, 2]]


@without_gpu_build
def test_cuda_is_refused_by_the_cpu_build(doubling):
    assert open_session(doubling, "auto").device == "cpu"
    with pytest.raises(DeviceError, match=r"composight\[gpu\]"):
        open_session(doubling, "cuda")


@without_gpu_build
@pytest.mark.filterwarnings("ignore:Specified provider 'CUDAExecutionProvider' is not in available")
def test_a_silent_fall_back_to_the_cpu_is_noticed(doubling, monkeypatch):
    monkeypatch.setattr(runtime, "has_cuda_provider", lambda: True)
    assert open_session(doubling, "auto").device == "cpu"
    with pytest.raises(DeviceError, match="no usable CUDA GPU"):
        open_session(doubling, "cuda")


def test_a_cuda_failure_is_told_without_the_source_lines_around_it(doubling, monkeypatch):
    cause = "CUDA failure 35: CUDA driver version is insufficient for CUDA runtime version"

    def fail():
        raise RuntimeError(f"cuda_call.cc:122 [with bool THRW = true; ...] {cause} ; GPU=-1\n\n")

    monkeypatch.setattr(runtime, "has_cuda_provider", lambda: True)
    monkeypatch.setattr(runtime, "_preload_cuda", fail)
    with pytest.raises(DeviceError, match=rf"GPU \({cause}\)\. Check the driver"):
        open_session(doubling, "cuda")


def test_a_full_card_is_an_outage_and_other_faults_are_not(doubling, monkeypatch):
    session = open_session(doubling)
    session.device = "cuda"
    faults = [RuntimeError("Failed to allocate memory for requested buffer"), ValueError("shape")]
    monkeypatch.setattr(session._session, "run", Mock(side_effect=faults))
    with pytest.raises(UnavailableError, match="GPU is out of memory"):
        session.run()
    with pytest.raises(ValueError, match="shape"):
        session.run()


def test_a_missing_or_damaged_graph_is_named(doubling):
    doubling.write_bytes(doubling.read_bytes()[:40])
    with pytest.raises(ModelError, match=r"double\.onnx is damaged"):
        open_session(doubling, "auto")
    doubling.unlink()
    with pytest.raises(ModelError, match=r"double\.onnx is missing"):
        open_session(doubling)


def test_an_unknown_device_is_refused(doubling):
    with pytest.raises(ConfigError, match="'tpu'"):
        open_session(doubling, "tpu")


def test_without_onnx_runtime_the_error_names_the_extra(doubling):
    output = python(
        "import sys; sys.modules['onnxruntime'] = None\n"
        f"from composight.model.sessions import open_session; open_session({str(doubling)!r})"
    )
    assert "MissingExtraError" in output
    assert "composight[cpu]" in output


def test_telemetry_is_off_before_onnx_runtime_is_imported(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    output = python(
        "import os, sys, composight.model.sessions\n"
        "print(os.environ['ORT_DISABLE_TELEMETRY'], 'onnxruntime' in sys.modules)"
    )
    assert output == "1 False\n"


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 64),
        ({"cpu.max": "max 100000\n"}, 64),
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu.max": "50000 100000\n"}, 1),
        ({"cpu.max": "9900000 100000\n"}, 64),
        ({"cpu/cpu.cfs_quota_us": "400000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 4),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 64),
    ],
)
def test_cores_come_from_the_containers_quota(files, cores, tmp_path, monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    (tmp_path / "cpu").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    assert cpu_count(tmp_path) == cores


def test_blas_gets_its_threads_back_in_whatever_order_two_builds_end():
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    first, second = single_threaded_blas(), single_threaded_blas()
    with threadpool_limits(2, "blas"):
        before = threads()
        first.__enter__()
        with second:
            assert threads() == {1}
            first.__exit__(None, None, None)
        assert threads() == before
        assert 2 in before
