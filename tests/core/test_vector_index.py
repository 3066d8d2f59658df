import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import faiss
import numpy as np
import pytest

from composight.errors import DeviceError, MissingExtraError
from composight.vectors import gpu_index
from composight.vectors.flat_index import FlatIndex
from tests import gpu_stand_in
from tests.index.galleries import count_calls


@pytest.fixture(params=["cpu", "stand-in", pytest.param("gpu", marks=pytest.mark.gpu)])
def device(request, monkeypatch):
    monkeypatch.setattr(gpu_index, "BLOCK_BYTES", 2200 * 12 * 4)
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


def test_products_are_exact_for_sparse_and_dense_queries_as_rows_are_added():
    random = np.random.default_rng(0)
    vectors, queries = (random.integers(-4, 5, (n, 96)).astype(np.float32) for n in (60, 3))
    queries[0, 2:], queries[1] = 0, 0
    index = FlatIndex(96, "cpu")
    for start in (0, 30):
        index.add(start + np.arange(30), vectors[start : start + 30])
        rows = random.permutation(len(index))[:20]
        assert np.array_equal(index.products(queries, rows), vectors[rows] @ queries.T)
    assert index.products(queries, rows[:0]).shape == (0, 3)
    with pytest.raises(IndexError, match="only 60 rows"):
        index.products(queries, np.array([60]))


def test_equal_rows_tie_wherever_they_are():
    vector, query = np.random.default_rng(0).standard_normal((2, 937)).astype(np.float32)
    index = FlatIndex(937, "cpu")
    index.add(np.arange(23), np.tile(vector, (23, 1)))
    assert len(np.unique(index.products(query[None], np.arange(23)))) == 1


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


@pytest.mark.parametrize(("driver", "cause"), [("absent", "none"), ("mismatched", "error 803")])
def test_cuda_is_refused_without_a_gpu_and_auto_takes_the_cpu(monkeypatch, driver, cause):
    gpu_stand_in.install(monkeypatch, driver=driver)
    assert FlatIndex(3, "auto").device == "cpu"
    with pytest.raises(DeviceError, match=f"sees no CUDA GPU.*{cause}"):
        FlatIndex(3, "cuda")


def test_the_gpu_is_tried_once_and_only_by_a_gpu_build_that_may_use_it(monkeypatch):
    gpu_stand_in.install(monkeypatch, driver="sound")
    children = count_calls(monkeypatch, subprocess, "run")
    assert FlatIndex(3, "cpu").device == "cpu"
    with monkeypatch.context() as cpu_build:
        cpu_build.delattr(faiss, "GpuIndexFlatIP")
        assert FlatIndex(3, "auto").device == "cpu"
        with pytest.raises(DeviceError, match=r"composight\[gpu\]"):
            FlatIndex(3, "cuda")
    assert not children
    assert [FlatIndex(3, device).device for device in ("auto", "cuda")] == ["cuda", "cuda"]
    assert len(children) == 1


def test_a_card_without_room_for_scratch_is_refused_until_it_has_a_little(monkeypatch):
    card = gpu_stand_in.install(monkeypatch, memory=1 << 20)
    assert FlatIndex(3, "auto").device == "cpu"
    with pytest.raises(DeviceError, match="out of memory"):
        FlatIndex(3, "cuda")
    card.memory = 100 << 20
    assert filled("cuda")[0].device == "cuda"


def test_an_add_copies_one_block_at_most_so_the_card_can_be_filled(monkeypatch):
    monkeypatch.setattr(gpu_index, "BLOCK_BYTES", block := 100 * 12 * 4)
    card = gpu_stand_in.install(monkeypatch, gpu_index.SCRATCH_BYTES + 52 * block)
    index, vectors = filled("cuda", 5050)
    card.copied = 0
    index.add(np.array([1]), 9 * vectors[:1])
    assert 0 < card.copied <= block
    assert index.search(vectors[0], 1)[0].tolist() == [1]
    assert index.device == "cuda"


@pytest.mark.parametrize("during", ["add", "search"])
def test_a_full_card_is_given_up_for_the_cpu(monkeypatch, caplog, during):
    card = gpu_stand_in.install(monkeypatch)
    (index, vectors), (reference, _) = filled("cuda"), filled("cpu")
    card.memory = card.used
    if during == "add":
        for each in (index, reference):
            each.add(np.array([1]), 9 * vectors[:1])

    assert np.array_equal(index.search(vectors[0], 20), reference.search(vectors[0], 20))
    assert (index.device, card.used, card.misuses) == ("cpu", gpu_index.SCRATCH_BYTES, [])
    assert "out of memory" in caplog.text


def test_indexes_are_freed_under_the_lock_even_in_the_midst_of_a_search(monkeypatch):
    card = gpu_stand_in.install(monkeypatch)
    index, vectors = filled("cuda")
    used, others, take = card.used, [filled("cuda"), filled("cuda")], card.take
    others.pop()
    assert card.used == used + vectors.nbytes
    monkeypatch.setattr(card, "take", lambda size: (others.clear(), take(size)))
    index.search(vectors[0], 5)
    assert (card.used, card.misuses) == (used, [])


def test_missing_faiss_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "faiss", None)
    with pytest.raises(MissingExtraError, match=r"composight\[cpu\]"):
        FlatIndex(3)
