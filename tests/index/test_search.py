import shutil
from collections import Counter

import numpy as np
import pytest

from composight.errors import InvalidInputError, NotFoundError, QueryError, UnknownWordError
from composight.model import Model
from composight.search.query import Query
from composight_index import Filter, Upload
from composight_index.engines import compressed_ranking
from composight_index.engines.row_file import RowFile
from tests.index.galleries import (
    brute_force,
    count_calls,
    everything,
    fill,
    ids,
    only,
    picture,
    some_query,
    vectors_of,
)


def test_ranking_pages_and_min_score_agree_with_brute_force(gallery, request):
    pictures = fill(gallery)
    gallery.delete("3.png")
    del pictures["3.png"]
    query = some_query(gallery)

    whole = gallery.search(query, top_k=1000)
    pages = [gallery.search(query, top_k=4, offset=offset) for offset in (0, 4, 8, 12)]

    assert (gallery.index_kind, gallery.index_device) == {
        "embedded": ("flat", "cpu"),
        "compressed": ("compressed", "cpu"),
        "scaled": ("milvus", "milvus"),
    }.get(request.node.callspec.id, ("flat", "cuda"))
    assert ids(whole) == brute_force(gallery, pictures)
    assert [id for page in pages for id in ids(page)] == ids(whole)
    assert [page.more for page in pages] == [True, True, False, False]
    assert everything(gallery, min_score=whole.hits[2].score) == ids(whole)[:3]
    assert everything(gallery, min_score=1.1) == []


def test_metadata_filters(gallery):
    fill(gallery)
    gallery.put("odd", picture(99), {'"] or key > 0': "' OR 1=1", "n": "4"})

    def found(metadata):
        return sorted(
            id.removesuffix(".png") for id in everything(gallery, filter=Filter(metadata=metadata))
        )

    assert found({"n": 4.0}) == ["4"]
    assert found({"n": "4"}) == found({'"] or key > 0': "' OR 1=1"}) == ["odd"]
    assert found({"n": [1, 2, 77]}) == ["1", "2"]
    assert found({"shops": "b1", "even": True}) == ["10", "4"]
    assert found({"even": 1}) == found({"nothing": None}) == []
    gallery.put("4.png", picture(4), {"n": 5})
    assert (found({"n": 4}), found({"n": 5})) == ([], ["4", "5"])


def test_facets_and_word_filters_follow_the_models_tags(gallery):
    pictures = fill(gallery)
    model = gallery.recognizer.model
    attributes, objects = model.tags(vectors_of(gallery, pictures))
    tags = {
        id: model.vocabulary.decode(row.nonzero()[0], object_id)
        for id, row, object_id in zip(pictures, attributes, objects, strict=True)
    }

    def facets_of(some):
        counted = Counter(name for id in some for name in tags[id].attributes)
        return len(some), counted, Counter(tags[id].object for id in some)

    def as_tuple(facets):
        return facets.images, facets.attributes, facets.objects

    example = max(tags.values(), key=lambda tag: len(tag.attributes))
    filter = Filter(example.attributes[:1], [example.object])
    passing = [
        id
        for id, tag in tags.items()
        if example.attributes[0] in tag.attributes and tag.object == example.object
    ]
    assert sorted(everything(gallery, filter=filter)) == sorted(passing)
    assert as_tuple(gallery.facets()) == facets_of(tags)
    assert as_tuple(gallery.facets(filter)) == facets_of(passing)
    evens = gallery.search(
        some_query(gallery), min_score=0, filter=Filter(metadata={"even": True}), facets=True
    )
    assert as_tuple(evens.facets) == facets_of(list(tags)[::2])


def test_like_finds_a_twin_first_and_never_the_image_itself(gallery):
    pictures = fill(gallery)
    gallery.put("twin", picture(5))

    alone = ids(gallery.search(like="5.png", top_k=100))
    changed = ids(gallery.search(Query(some_query(gallery).attributes), like="5.png", top_k=100))

    assert alone[0] == "twin"
    assert set(alone) == set(changed) == {*pictures, "twin"} - {"5.png"}
    assert ids(gallery.search(like=picture(7), top_k=1)) == ["7.png"]


@only("compressed")
def test_estimates_find_the_best_of_hundreds_from_few_rows(gallery, monkeypatch):
    pictures = fill(gallery, 300)
    names, vectors = np.array(list(pictures)), vectors_of(gallery, pictures)
    recognizer, known = gallery.recognizer, some_query(gallery)
    words = [*recognizer.vocabulary.attributes, *recognizer.vocabulary.objects]
    searches = [
        *((Query(each.attributes, each.object), None) for each in recognizer.model.declared[:6]),
        *((Query(other_words=(word,)), None) for word in ("shiny", *words)),
        (Query(object=known.object, other_words=("shiny",)), None),
        *((Query(change), like) for change in ((), known.attributes) for like in range(4)),
    ]
    estimated = count_calls(monkeypatch, compressed_ranking._Stage, "add_to")
    reads = count_calls(monkeypatch, RowFile, "read")

    found = []
    for step, filter in ((1, Filter()), (2, Filter(metadata={"even": True}))):
        for query, like in searches:
            example, id = (None, None) if like is None else (vectors[like], f"{like}.png")
            scores = vectors[::step] @ recognizer.plan(query, like=example).vector
            best = [name for name in names[::step][np.argsort(-scores)] if name != id][:3]
            found.append(np.isin(best, ids(gallery.search(query, like=id, top_k=3, filter=filter))))

    assert np.mean(found) >= 0.9
    # A search has 24 candidates or more, and stops scoring them exactly once it is sure.
    assert sum(len(keys) for _, keys in reads) < 16 * len(found)
    refined = [products.shape[1] for stage, products, _ in estimated if stage.number > 1]
    assert 0 < np.median(refined) < len(pictures) / 8


@only("embedded", "compressed", "gpu-stand-in")
def test_pages_of_copies_keep_their_order_when_the_index_is_rebuilt(
    open_gallery, tmp_path, monkeypatch
):
    gallery = open_gallery()
    query, compute = some_query(gallery), Model.image_vectors
    random = np.random.default_rng(0)

    def rounded_otherwise(model, features):
        """As a matrix product is from one size of batch to the next, on some processors."""
        errors = random.integers(-4, 5, (len(features), 1)) * np.finfo(np.float32).eps
        return compute(model, features) * (1 + errors).astype(np.float32)

    monkeypatch.setattr(Model, "image_vectors", rounded_otherwise)
    pictures = {f"{i}.png": picture(i) for i in range(4)}
    copies = [f"copy {i}" for i in range(30)]
    gallery.add_many([Upload(id, data) for id, data in pictures.items()])
    gallery.add_many([Upload(id, picture(0)) for id in copies])
    expected = brute_force(gallery, pictures)
    after = expected.index("0.png") + 1
    expected[after:after] = copies

    hits = []
    for offset in range(0, len(expected), 3):
        if offset == 15:
            gallery.close()
            shutil.rmtree(tmp_path / "data/indexes", ignore_errors=True)
            gallery = open_gallery()
        hits += gallery.search(query, top_k=3, offset=offset).hits
    assert [hit.image.id for hit in hits] == everything(gallery) == expected
    whole = gallery.search(query, top_k=100).hits
    assert len({hit.score for hit in whole}) == len(pictures)


@only("embedded")
def test_text_is_parsed_explained_and_its_unknown_words_get_suggestions(gallery):
    pictures = fill(gallery, 3)
    query = some_query(gallery)
    typo = f"{query.object}x"

    result = gallery.search(" ".join([*query.attributes, query.object]).upper(), explain=True)

    assert (result.query, result.origin) == (query, "seen")
    model, best = gallery.recognizer.model, result.hits[0]
    _, objects = model.probabilities(vectors_of(gallery, {"best": pictures[best.image.id]}))
    parts = {part.name: part.probability for part in best.parts}
    assert list(parts) == [*query.attributes, query.object]
    assert parts[query.object] == pytest.approx(
        objects[0, model.vocabulary.object_ids[query.object]], abs=1e-3
    )
    assert (
        query.object
        in gallery.search(Query(query.attributes, other_words=(typo,))).suggestions[typo]
    )


def test_alternatives_and_parents_rank_as_their_exact_scores(gallery):
    pictures = fill(gallery, 24)
    vectors, planner = vectors_of(gallery, pictures), gallery.recognizer.planner
    for text in ("red or blue circle", "green shapes not bar", "shiny bar or cross"):
        expected = np.sort(planner.plan(planner.parse(text)).scores(vectors))[::-1]

        scores = [hit.score for hit in gallery.search(text, top_k=5).hits]

        assert scores == pytest.approx(expected[:5], abs=0.01)


@only("embedded")
def test_a_bad_search_says_why(gallery):
    query = some_query(gallery)
    for options, error, words in [
        ({"top_k": 0}, InvalidInputError, "top_k"),
        ({"top_k": 1001}, InvalidInputError, "1000"),
        ({"offset": 10_000}, InvalidInputError, "offset"),
        ({"min_score": float("nan")}, InvalidInputError, "min_score"),
        ({"like": "nobody"}, NotFoundError, "nobody"),
        ({"filter": Filter(["zzz"])}, UnknownWordError, "zzz"),
        ({"filter": Filter(metadata={"n": {"above": 1}})}, InvalidInputError, "'n'"),
        ({"filter": Filter(metadata={"n": []})}, InvalidInputError, "'n'"),
    ]:
        with pytest.raises(error, match=words):
            gallery.search(query, **options)
    with pytest.raises(QueryError):
        gallery.search("")
