"""The approximate indexes against exact search, at sizes where they skip most rows."""

from contextlib import closing

import numpy as np
import pytest

from composight.recognition.recognizer import Recognizer
from composight.search.query import Query
from composight_index import Engines
from composight_index.engines.compressed_index import CompressedIndex
from composight_index.engines.compressed_ranking import CompressedRanking
from composight_index.engines.filtering.filter_index import Entered
from composight_index.engines.image_index import Entries
from composight_index.engines.milvus_index import MilvusIndexes
from composight_index.engines.predicted_words import predicted_words
from composight_index.engines.ranking import Scoring
from composight_index.engines.row_file import RowFile
from composight_index.storage.database.transactions import Mark
from composight_index.storage.store import Store
from tests.index.galleries import count_calls

ROWS = 24_000


@pytest.fixture(scope="module")
def recognizer(tiny_model):
    return Recognizer.load(tiny_model)


@pytest.fixture(scope="module")
def vectors(recognizer, shapes):
    model, random = recognizer.model, np.random.default_rng(0)
    pixels = [model.encoder.prepare(path) for path in sorted(shapes.rglob("*.png"))[::3]]
    real = model.encoder.encode(np.stack(pixels))
    noise = 0.3 * real.std(axis=0) * random.standard_normal((ROWS, real.shape[1]))
    return model.image_vectors(random.choice(real, ROWS) + noise)


@pytest.fixture(scope="module")
def queries(recognizer, vectors):
    attribute, object = recognizer.vocabulary.attributes[:1], recognizer.vocabulary.objects[0]
    plans = [
        *(recognizer.plan(Query(c.attributes, c.object)) for c in recognizer.compositions[:8]),
        recognizer.plan(Query(attribute)),
        recognizer.plan(Query(object=object, excluded=attribute)),
        recognizer.plan(Query(object=object, other_words=("shiny",))),
        recognizer.plan(Query(), like=vectors[5]),
        recognizer.plan(Query(attribute), like=vectors[5]),
    ]
    return [plan.vector for plan in plans]


@pytest.mark.parametrize("kept", [1, 0.9, 0.01])
def test_the_compressed_index_finds_the_best_from_few_exact_rows(
    recognizer, vectors, queries, kept, tmp_path, monkeypatch
):
    index = CompressedIndex.fit(tmp_path / "index.rows", recognizer.model, vectors[:2000], ROWS)
    for rows in np.array_split(np.arange(ROWS), 3):
        index.add(1 + 2 * rows, vectors[rows])
    keep = np.random.default_rng(1).random(ROWS) < kept
    reads = count_calls(monkeypatch, RowFile, "read")
    for query in queries:
        exact = np.where(keep, vectors @ query, -np.inf)
        rows, scores = CompressedRanking(index, Scoring.of(query)).best(5, keep)
        assert len(set(rows)) == 5
        assert exact[rows] == pytest.approx(np.sort(exact)[::-1][:5], abs=1e-3)
        assert scores == pytest.approx(exact[rows], abs=1e-3)
    assert sum(len(keys) for _, keys in reads) < len(queries) * ROWS / 20

    for query in queries:
        least = np.quantile(exact := vectors @ query, 0.9)
        wanted = np.flatnonzero(keep & (exact >= least))
        fresh, after_a_page = (CompressedRanking(index, Scoring.of(query)) for _ in range(2))
        after_a_page.best(5, keep)
        for found in (each.matching(least, keep, True) for each in (fresh, after_a_page)):
            wrong = len(np.setxor1d(found.rows, wanted))
            assert wrong <= 1 + len(wanted) / (200 if found.exact else 20)


def test_words_far_from_every_image_find_their_best(recognizer, vectors, tmp_path):
    model, random = recognizer.model, np.random.default_rng(2)
    index = CompressedIndex.fit(tmp_path / "index.rows", model, vectors[:2000], ROWS)
    index.add(1 + np.arange(ROWS), vectors)
    embeddings = model.layout.embedding_of(vectors)
    _, directions = np.linalg.eigh(np.cov(embeddings.T))
    # Like a text, a query lies mostly along the directions in which the images vary least.
    weights = random.standard_normal((20, len(directions))) * np.geomspace(8, 1, len(directions))
    queries = np.zeros((len(weights), model.width), np.float32)
    queries[:, model.layout.embedding_columns()] = weights @ directions.T
    best = (CompressedRanking(index, Scoring.of(q)).best(5, np.ones(ROWS, bool)) for q in queries)
    found = [
        np.isin(np.argsort(-vectors @ query)[:5], rows)
        for query, (rows, _) in zip(queries, best, strict=True)
    ]
    assert np.mean(found) >= 0.95


def test_milvus_finds_the_best_once_it_has_built_its_index(
    recognizer, vectors, queries, milvus, tmp_path
):
    keys = np.arange(1, 3001)
    entries = Entries(keys, own := vectors[: len(keys)], predicted_words(recognizer.model, own))
    with (
        Store(tmp_path, Engines()) as store,
        closing(MilvusIndexes(milvus.uri, store.database, tmp_path)) as engine,
    ):
        index = engine.load(recognizer.model)
        index.apply(entries, keys[:0], Mark(1, 1))
        for step in ("flush", "release_collection", "load_collection"):
            engine.call(step, index.name)

        index.list_images(len(keys))
        index.filters.enter([Entered(key, f"{key:x}", "{}", ()) for key in keys.tolist()])
        rows = index.filters.rows()

        for keep in (keys % 100 == 7, keys % 100 != 7, keys > 0):
            found = []
            for query in queries:
                exact = entries.vectors @ query
                bar = np.sort(exact[keep])[-5] - 1e-4
                hits, _ = index.rank(Scoring.of(query), rows).best(5, keep)
                assert np.count_nonzero(rows.flags(hits) & keep) == 5
                found += list(exact[hits] >= bar)
            assert np.mean(found) >= 0.9
        assert len(index.rank(Scoring.of(queries[0]), rows).best(2900, keep)[0]) == 2900
