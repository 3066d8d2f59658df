"""The large gallery's index, at a size where it skips most rows."""

import numpy as np
import pytest

from composight.query import Query
from composight.recognizer import Recognizer
from composight_index.compressed_index import CompressedIndex
from composight_index.row_file import RowFile
from tests.index.galleries import count_calls

ROWS = 24_000


@pytest.fixture(scope="module")
def large(tiny_model, shapes, tmp_path_factory):
    recognizer, random = Recognizer.load(tiny_model), np.random.default_rng(0)
    model = recognizer.model
    pixels = [model.encoder.prepare(path) for path in sorted(shapes.rglob("*.png"))[::3]]
    real = model.encoder.encode(np.stack(pixels))
    noise = 0.3 * real.std(axis=0) * random.standard_normal((ROWS, real.shape[1]))
    vectors = model.image_vectors(random.choice(real, ROWS) + noise)
    path = tmp_path_factory.mktemp("large") / "index.rows"
    index = CompressedIndex.fit(path, model, vectors[:2000], ROWS)
    for start in range(0, ROWS, 5000):
        index.add(1 + 2 * np.arange(ROWS)[start : start + 5000], vectors[start : start + 5000])
    return recognizer, vectors, index


@pytest.mark.parametrize("kept", [None, 0.9, 0.01])
def test_it_finds_what_exact_search_finds_from_few_exact_rows(large, kept, monkeypatch):
    recognizer, vectors, index = large
    vocabulary = recognizer.vocabulary
    plans = [
        *(
            recognizer.plan(Query(each.attributes, each.object))
            for each in recognizer.compositions[:8]
        ),
        recognizer.plan(Query(vocabulary.attributes[:1])),
        recognizer.plan(Query(object=vocabulary.objects[0], excluded=vocabulary.attributes[:1])),
        recognizer.plan(Query(object=vocabulary.objects[0], other_words=("shiny",))),
        recognizer.plan(Query(), like=vectors[5]),
        recognizer.plan(Query(vocabulary.attributes[:1]), like=vectors[5]),
    ]
    keep = None if kept is None else np.random.default_rng(1).random(ROWS) < kept
    reads = count_calls(monkeypatch, RowFile, "read")
    for plan in plans:
        exact = np.where(True if keep is None else keep, vectors @ plan.vector, -np.inf)
        keys, scores = index.search(plan.vector, 5, keep)
        assert len(set(keys)) == 5
        assert exact[keys // 2] == pytest.approx(np.sort(exact)[::-1][:5], abs=1e-4)
        assert scores == pytest.approx(exact[keys // 2], abs=1e-4)
    assert sum(len(keys) for _, keys in reads) < len(plans) * ROWS / 20
