import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from composight.errors import DeviceError, MissingExtraError
from composight.vector_index import FlatIndex
from tests import gpu_stand_in


@pytest.fixture(params=["cpu", "stand-in", pytest.param("gpu", marks=pytest.mark.gpu)])
def device(request, monkeypatch):
    if request.param == "stand-in":
        gpu_stand_in.install(monkeypatch)
    elif request.param == "gpu":
        gpu_stand_in.need_real_gpu()
    return "cpu" if request.param == "cpu" else "cuda"


def filled(device, rows=5000):
    # Small whole numbers: the products are exact, and ties are many.
    vectors = np.random.default_rng(0).integers(-4, 5, (rows, 12)).astype(np.float32)
    index = FlatIndex(12, device)
    index.add(np.arange(rows // 2) + 100, vectors[: rows // 2])
    index.add(np.arange(rows // 2, rows) + 100, vectors[rows // 2 :])
    return index, vectors


@pytest.mark.parametrize("k", [1, 5, 150, 2048, 3000, 9000])
@pytest.mark.parametrize("kept", [None, 0.9, 0.01, 0])
def test_search_equals_brute_force_for_any_k_and_filter(device, k, kept):
    index, vectors = filled(device)
    keep = None if kept is None else np.random.default_rng(1).random(len(vectors)) < kept
    scores = vectors @ vectors[7]
    expected = [row for row in np.argsort(-scores, kind="stable") if keep is None or keep[row]][:k]

    ids, found = index.search(vectors[7], k, keep)

    assert index.device == device
    assert (ids - 100).tolist() == expected
    assert found.tolist() == scores[expected].tolist()


def test_an_empty_index_finds_nothing(device):
    ids, scores = FlatIndex(3, device).search(np.ones(3), 5)
    assert len(ids) == len(scores) == 0


def test_threads_may_search_while_others_add(device):
    index, vectors = filled(device)
    expected = index.search(vectors[0], 5)[0].tolist()

    def work(i):
        index.add(np.array([10_000 + i]), np.zeros((1, 12)))
        return index.search(vectors[0], 5)[0].tolist()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(100))) == [expected] * 100
    assert len(index) == len(vectors) + 100


def test_cuda_is_refused_without_a_gpu_and_auto_takes_the_cpu(monkeypatch):
    monkeypatch.setattr("faiss.get_num_gpus", lambda: 0)
    assert FlatIndex(3, "auto").device == "cpu"
    with pytest.raises(DeviceError, match="sees no CUDA GPU"):
        FlatIndex(3, "cuda")


def test_missing_faiss_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "faiss", None)
    with pytest.raises(MissingExtraError, match=r"composight\[cpu\]"):
        FlatIndex(3)
