import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from composight.errors import InvalidInputError, QueryError
from composight.images.boxes import overlap
from composight.model.encoder import ImageEncoder
from composight.search.region_terms import LEAST_MATCH
from composight_index import Filter, Upload
from composight_index.engines import region_index
from composight_index.models import indexer
from composight_index.search.rankers import scenes as scene_ranker
from composight_index.storage.tables.feature_rows import FeatureRows
from tests.index.galleries import count_calls, ids, only, settle
from tests.scenes import QUARTERS, draw_scene, random_labels
from tests.shapes import draw

LABELS = {f"{seed}.png": random_labels(seed) for seed in range(2000, 2060)}
PHOTOS = {id: draw_scene(*labels, seed=id) for id, labels in LABELS.items()}


@pytest.fixture
def gallery(open_gallery, scene_model, monkeypatch):
    monkeypatch.setattr(region_index, "SEGMENT_ROWS", 16)
    monkeypatch.setattr(scene_ranker, "_FIRST_SCORED", 2)
    gallery = open_gallery(scene_model)
    gallery.add_many([Upload(id, data, {"odd": id[3] in "13579"}) for id, data in PHOTOS.items()])
    settle(gallery)
    return gallery


def having(*labels):
    return {id for id, own in LABELS.items() if set(labels) <= set(own)}


def exact(gallery, text):
    """The matches, best first, computed from the pixels."""
    recognizer, model = gallery.recognizer, gallery.recognizer.model
    scenes = model.scenes(*model.extract(np.stack([*map(model.encoder.prepare, PHOTOS.values())])))
    scores = recognizer.planner.plan_scene(recognizer.parser.parse(text)).match(scenes).log_scores
    least = LEAST_MATCH + np.log(len(text.split(" or "))) + 0.01  # One alternative must match.
    return [list(PHOTOS)[i] for i in np.argsort(-scores) if scores[i] > least]


@only("embedded", "compressed", "scaled")
def test_every_engine_ranks_as_exact_search_does(gallery, open_gallery, scene_model, monkeypatch):
    text = "red ring and blue square"
    for each in (
        text,
        "green square",
        "ring without a square",
        "blue",
        "shiny ring",
        "red ring or square",
    ):
        expected = exact(gallery, each)
        assert ids(gallery.search(each, top_k=3)) == expected[:3]
        assert ids(gallery.search(each, top_k=100))[: len(expected)] == expected

    result = gallery.search(text, top_k=len(wanted := having("red ring", "blue square")))
    assert set(ids(result)) == wanted
    assert [each.label for each in result.phrases] == ["red ring", "blue square"]
    for hit in result.hits:
        assert [match.label for match in hit.matches] == ["red ring", "blue square"]
        assert hit.score == pytest.approx(np.prod([m.score for m in hit.matches]), rel=1e-3)
        for match in hit.matches:
            assert overlap(match.box, QUARTERS[LABELS[hit.image.id].index(match.label)]) > 0.3

    odd = [id for id in exact(gallery, text) if id[3] in "13579"]
    assert ids(gallery.search(text, top_k=3, filter=Filter(metadata={"odd": True}))) == odd[:3]

    best, *rest = exact(gallery, text)
    gallery.delete(best)
    gallery.close()
    fetched = count_calls(monkeypatch, FeatureRows, "by_keys")
    assert ids(open_gallery(scene_model).search(text, top_k=2)) == rest[:2]
    assert sum(len(keys) for _, keys in fetched) < len(PHOTOS) / 3


@only("embedded")
def test_pages_give_each_photo_once_with_falling_scores(gallery):
    gallery.put("copy.png", PHOTOS[first := exact(gallery, "red ring, blue square")[0]])
    for text in ("red ring, blue square", "star", "not red", "without a ring"):
        pages = (gallery.search(text, top_k=7, offset=offset) for offset in range(0, 63, 7))
        hits = [hit for page in pages for hit in page.hits]
        assert sorted(hit.image.id for hit in hits) == [*PHOTOS, "copy.png"]
        assert (np.diff([hit.score for hit in hits]) <= 1e-6).all()
    assert ids(gallery.search("red ring, blue square", top_k=2)) == [first, "copy.png"]


@only("embedded")
def test_facets_and_filters_count_every_object(gallery):
    facets = gallery.facets()
    for name, count in facets.objects.items():
        assert count == pytest.approx(sum(name in str(own) for own in LABELS.values()), abs=3)
        kept = gallery.search("red", top_k=100, filter=Filter(objects=[name]))
        assert len(kept.hits) == count
    assert sum(facets.objects.values()) > 1.5 * facets.images


@only("embedded")
def test_no_word_is_dropped_unreported(gallery):
    result = gallery.search("shiny red ring and a star not blue", explain=True)
    assert result.query.other_words == ("shiny", "star")
    assert set(result.suggestions) == {"shiny", "star"}
    assert [(part.name, part.excluded) for part in result.hits[0].parts] == [
        *(("red", False), ("ring", False), ("shiny", False)),
        *(("star", False), ("blue", True)),
    ]


@only("embedded")
def test_a_box_finds_its_object_in_other_photos(gallery, monkeypatch):
    source = min(having("red ring", "blue square"))
    decoded = count_calls(monkeypatch, ImageEncoder, "prepare")
    for label in ("red ring", "blue square"):
        box = QUARTERS[LABELS[source].index(label)]
        result = gallery.search(like=source, box=box)
        assert set(ids(result)) <= having(label) - {source}
        for hit in result.hits:
            assert overlap(hit.matches[0].box, QUARTERS[LABELS[hit.image.id].index(label)]) > 0.3
    assert set(ids(gallery.search("green", like=source, box=box))) <= having("green square")
    assert {r.label for r in gallery.images.objects(source)} == {"red ring", "blue square"}
    assert not decoded

    outside = draw_scene(None, None, "green ring", "red square")
    assert set(ids(gallery.search(like=outside, box=QUARTERS[2]))) <= having("green ring")
    with pytest.raises(QueryError, match="give that photo"):
        gallery.search("ring", box=box)
    with pytest.raises(InvalidInputError, match="is not a box"):
        gallery.search(like=source, box=(10, 10, 50, 50))


@only("embedded")
def test_without_regions_a_box_is_a_crop(open_gallery):
    gallery = open_gallery()
    gallery.put("scene", draw_scene("red square", "blue square"))
    gallery.add_many([Upload(colour, draw(colour, "circle")) for colour in ("red", "blue")])
    for box, colour in zip(QUARTERS, ("red", "blue"), strict=False):
        result = gallery.search(like="scene", box=box, top_k=1)
        assert (ids(result), result.phrases, result.hits[0].matches) == ([colour], (), ())


@only("embedded")
def test_only_a_model_with_regions_pays_for_them(
    open_gallery, scene_model, tiny_model, monkeypatch
):
    gallery = open_gallery(tiny_model)
    gallery.add_many([Upload(id, PHOTOS[id]) for id in list(PHOTOS)[:5]])
    decoded = count_calls(monkeypatch, ImageEncoder, "prepare")
    gallery.switch(scene_model)
    assert len(decoded) == 5
    gallery.put("later", draw_scene("green ring"))
    gallery.switch_back()
    gallery.switch_back()
    assert len(decoded) == 6
    assert "later" in ids(gallery.search("green ring", top_k=2))


def test_indexing_one_photo_wakes_no_threads_of_blas(open_gallery, scene_model, monkeypatch):
    threads, terms = set(), indexer.region_terms

    def counting(scenes):
        pools = (each for each in threadpool_info() if each["user_api"] == "blas")
        threads.update(each["num_threads"] for each in pools if "numpy" in each["filepath"])
        return terms(scenes)

    monkeypatch.setattr(indexer, "region_terms", counting)
    gallery = open_gallery(scene_model)
    with threadpool_limits(2, "blas"):
        gallery.add_many([Upload("a.png", PHOTOS["2000.png"])])
    assert threads == {1}
