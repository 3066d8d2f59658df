from copy import copy
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from composight import AddedWord, Customisation, PairRule, Query, Recognizer
from composight.errors import QueryError
from composight.images.boxes import WHOLE, overlap
from composight.model.regions.features import Regions
from composight.model.regions.instances import find_instances
from composight.search.region_terms import LEAST_MATCH, highest_score
from composight.search.scene_ranking import _assign
from tests.region_bounds import bounds_and_scores
from tests.scenes import QUARTERS, draw_scene, random_labels

NEW = range(1000, 1060)


@pytest.fixture(scope="module")
def recognizer(scene_model):
    return Recognizer.load(scene_model, "cpu")


@pytest.fixture(scope="module")
def scenes(recognizer):
    model = recognizer.model
    pixels = [model.encoder.prepare(draw_scene(*random_labels(seed), seed=seed)) for seed in NEW]
    return model.scenes(*model.extract(np.stack(pixels)))


def match(recognizer, scenes, text):
    return recognizer.planner.plan_scene(recognizer.parser.parse(text)).match(scenes)


def test_each_object_is_named_once_with_its_own_colour_and_box(recognizer):
    right, seeds = 0, range(1000, 1240)  # Nine in ten are right, which 60 photos may not show.
    for seed in seeds:
        labels = random_labels(seed)
        found = recognizer.recognize(draw_scene(*labels, seed=seed), regions=True).regions
        assert [r.probability for r in found] == sorted(r.probability for r in found)[::-1]
        right += sorted(r.label for r in found) == sorted(filter(None, labels)) and all(
            overlap(r.box, QUARTERS[labels.index(r.label)]) > 0.3 for r in found
        )
    assert right >= 0.85 * len(seeds)


def test_regions_change_nothing_of_the_whole_photo(recognizer):
    photo = draw_scene("red ring", "blue square")
    plain, full = recognizer.recognize(photo), recognizer.recognize(photo, regions=True)
    assert plain.regions is None
    assert (plain.predictions, plain.objects) == (full.predictions, full.objects)


@pytest.mark.parametrize("open_world", [False, True])
def test_a_forbidden_pair_is_not_named_in_either_world(recognizer, open_world):
    photo = draw_scene("red ring", "red square")
    ruled = recognizer.customised(Customisation(rules=(PairRule("red", "ring", allowed=False),)))
    found = [
        {r.label for r in each.recognize(photo, regions=True, open_world=open_world).regions}
        for each in (recognizer, ruled)
    ]
    assert found[0] == {"red ring", "red square"}
    assert found[1] in ({"green ring", "red square"}, {"blue ring", "red square"})


def test_a_model_without_regions_answers_with_the_whole_photo(tiny_model):
    recognizer = Recognizer.load(tiny_model, "cpu")
    answer = recognizer.recognize(draw_scene("red ring"), regions=True)
    assert [(r.label, r.box) for r in answer.regions] == [(answer.predictions[0].label, WHOLE)]
    assert "region_encoder" not in vars(recognizer.model)
    with pytest.raises(QueryError, match="has no regions"):
        recognizer.planner.parse(Query.of_phrases([Query(object="bar"), Query(object="cross")]))


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("red ring", lambda has: "red ring" in has),
        ("red ring and blue square", lambda has: has == {"red ring", "blue square"}),
        ("blue ring and red square", lambda has: has == {"blue ring", "red square"}),
        ("green", lambda has: any("green" in each for each in has)),
        ("ring not red", lambda has: bool(has & {"green ring", "blue ring"})),
        ("ring without a square", lambda has: len(has) == 1 and "ring" in min(has)),
        ("ring without a red square", lambda has: "ring" in str(has) and "red square" not in has),
    ],
)
def test_words_bind_to_their_own_object(recognizer, scenes, text, wanted):
    right = np.array([wanted(set(filter(None, random_labels(seed)))) for seed in NEW])
    scores = match(recognizer, scenes, text).scores
    assert 0 < right.sum() < len(right)
    assert (scores[right][:, None] > scores[~right]).mean() > 0.97


def test_two_phrases_never_share_a_region(recognizer, scenes):
    twice = match(recognizer, scenes, "a ring and a ring")
    best, second = np.sort(scenes.object(1), axis=1)[:, :-3:-1].T
    clear = (second > scenes.whole_objects[:, 1]) & (second < best - 0.01)
    assert clear.any()
    most = highest_score(scenes, scenes.whole_objects[:, 1:2], best[:, None])[:, 0]
    expected = np.minimum(best, most) + np.minimum(second, most)
    assert twice.log_scores[clear] == pytest.approx(expected[clear], abs=1e-4)


@given(arrays(np.float32, (3, 3, 5), elements=st.integers(-9, 0)))
def test_phrases_get_the_best_distinct_regions(scores):
    for photo, chosen in zip(scores, _assign(scores), strict=True):
        assert len(set(chosen)) == 3
        best = max(photo[[0, 1, 2], each].sum() for each in permutations(range(5), 3))
        assert photo[[0, 1, 2], chosen].sum() == best


def test_an_added_word_and_an_unknown_one_are_read_in_each_region(recognizer, scenes):
    added = recognizer.customised(Customisation(words=(AddedWord("star", "object"),)))
    regions = scenes.new_object(recognizer.model.read(["a photo of a star."])[0])
    assert np.ptp(regions, axis=1).min() > 0.1
    for each in (recognizer, added):
        [phrase] = each.planner.plan_scene(each.parser.parse("star"))._phrases
        assert phrase.scores(scenes)[:, 1:] == pytest.approx(regions, abs=1e-4)
    assert match(added, scenes, "ring").scores == pytest.approx(
        match(recognizer, scenes, "ring").scores
    )


def test_too_many_things_are_refused(recognizer):
    with pytest.raises(QueryError, match="6 things; the limit is 5"):
        recognizer.planner.plan_scene(recognizer.parser.parse(", ".join(["a ring"] * 6)))


@pytest.fixture
def doubtful(scenes):
    """The same photos, each of which may or may not be a product shot."""
    own = copy(scenes)
    vars(own).pop("whole_objects", None)
    own.product_shot = np.linspace(0, 0.5, len(own), dtype=np.float32)
    own.single = own.product_shot / 10
    return own


@pytest.mark.parametrize(
    "text", ["ring", "red", "red ring not blue", "red ring and blue square", "red or blue ring"]
)
def test_the_terms_bound_the_score(recognizer, scenes, doubtful, text):
    bounds, scores = bounds_and_scores(recognizer, scenes, text)
    assert (bounds >= scores - 1e-4).all()
    assert np.median((bounds - scores)[scores > LEAST_MATCH]) < 0.5
    bounds, scores = bounds_and_scores(recognizer, doubtful, text)
    assert (bounds >= scores - 1e-4).all()


def test_a_lone_phrase_is_bounded_closely_in_what_may_be_a_product_shot(recognizer, doubtful):
    """A search scores photos until their bounds fall short, so a loose one costs it hundreds."""
    bounds, scores = bounds_and_scores(recognizer, doubtful, "ring")
    assert (bounds - scores)[scores > np.log(0.3)].max() < 0.01


def test_stored_regions_read_back_and_cover_each_patch_once(scenes):
    again = Regions.unpack([bytes(row) for row in scenes.regions.pack()])
    assert (again.embeddings == scenes.regions.embeddings).all()
    assert (again.masks.sum(axis=1) == 1).all()
    assert again.masks.any(axis=2).all()


def columns(*objects, attributes=None, similarity=0.0):
    """A photo of eight upright stripes, each with its probabilities of two objects."""
    owners = np.tile(np.arange(8), 8)[None]
    regions = Regions.of(np.ones((1, 8, 4)), np.zeros((1, 8, 64)), owners, np.full((1, 64), 1 / 64))
    rows = np.log([[each or (0.01, 0.01) for each in objects]], dtype=np.float32)
    shown = np.log([attributes or [(0.5, 0.5)] * 8], dtype=np.float32)
    found = find_instances(regions, rows, shown, np.full((2, 2), similarity))
    return np.flatnonzero(found.named[0]).tolist()


def test_fragments_are_one_object_and_distant_ones_are_two():
    cat, rest = (0.9, 0.01), [None] * 5
    assert columns((0.6, 0.01), cat, (0.5, 0.01), *rest) == [1]
    assert columns(cat, (0.45, 0.5), None, *rest) == [0]
    assert columns(cat, (0.2, 0.5), None, *rest) == [0, 1]
    assert columns(cat, (0.2, 0.5), None, *rest, similarity=0.8) == [0]
    assert columns(cat, (0.01, 0.5), None, *rest) == [0, 1]
    assert columns(cat, None, *rest, cat) == [0, 7]
    colours = [(0.98, 0.02), (0.02, 0.98)] * 4
    assert columns(cat, cat, None, *rest, attributes=colours) == [0, 1]
