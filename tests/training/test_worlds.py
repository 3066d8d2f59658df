from itertools import combinations

import numpy as np
import pytest

from composight.vocabulary import AttributeGroup, Vocabulary
from composight.vocabulary.composition import Composition
from composight_training.datasets.worlds import CompositionIds, World
from composight_training.evaluation.candidates import MAX_LISTED, Candidates
from composight_training.evaluation.operating_point import choose_operating_point
from composight_training.metrics.curve import Curve
from composight_training.metrics.standings import Standings
from tests.synthetic import VOCABULARY, listed, synthetic_data


def random_vocabulary(rng):
    groups = {
        f"g{g}": AttributeGroup(
            pick=str(rng.choice(["one", "at-most-one", "any"])),
            values=tuple(f"a{g}{n}" for n in range(rng.integers(4))),
            applies_to=("near",) if rng.random() < 0.3 else None,
        )
        for g in range(rng.integers(4))
    }
    return Vocabulary(attribute_groups=groups, object_groups={"near": ("x", "y"), "far": ("z",)})


def obeys_rules(vocabulary, attributes, home):
    for group in vocabulary.attribute_groups.values():
        taken = len(set(attributes) & set(group.values))
        if not group.values or home not in (group.applies_to or [home]):
            allowed = [0]
        else:
            allowed = {"one": [1], "at-most-one": [0, 1], "any": range(9)}[group.pick]
        if taken not in allowed:
            return False
    return True


def additive(vocabulary, width, rng):
    """A composer that sums a random vector for each word."""
    attributes = rng.normal(size=(len(vocabulary.attributes) + 1, width)).astype(np.float32)
    objects = rng.normal(size=(len(vocabulary.objects), width)).astype(np.float32)
    attributes[-1] = 0
    return lambda a, o: attributes[a].sum(axis=1) + objects[o]


def test_the_world_is_counted_listed_and_sampled_by_the_vocabularys_rules():
    rng = np.random.default_rng(0)
    for _ in range(150):
        vocabulary, most = random_vocabulary(rng), int(rng.integers(4))
        expected = {
            Composition(attributes, name)
            for home, names in vocabulary.object_groups.items()
            for name in names
            for n in range(most + 1)
            for attributes in combinations(vocabulary.attributes, n)
            if obeys_rules(vocabulary, attributes, home)
        }
        world = World(vocabulary, most)
        assert world.size == len(world.everything()) == len(expected)
        assert set(listed(vocabulary, world.everything())) == expected
        drawn = listed(vocabulary, world.sample(6, rng))
        assert len(drawn) == len(set(drawn)) <= 6
        assert set(drawn) <= expected


def test_rows_are_found_whatever_their_order_and_padding():
    ids = CompositionIds(np.array([[0, 2], [1, -1]]), np.array([0, 1]))
    others = CompositionIds(np.array([[-1, 1, -1], [2, 0, -1], [0, 2, -1]]), np.array([1, 0, 1]))
    assert ids.find(others).tolist() == [1, 0, -1]
    assert len(CompositionIds.join([ids, others])) == 3


def test_a_world_too_large_to_list_is_searched():
    rng = np.random.default_rng(0)
    group = AttributeGroup(pick="any", values=tuple(f"a{n}" for n in range(60)))
    vocabulary = Vocabulary(attribute_groups={"g": group}, object_groups={"o": tuple("vwxyz")})
    world, compose = World(vocabulary, 5), additive(vocabulary, 16, rng)
    assert world.size > MAX_LISTED
    joint = rng.normal(size=(4, 16)).astype(np.float32)
    nothing = Candidates(CompositionIds.of([], vocabulary), joint[:0], compose)
    found = nothing.opened(world, joint, np.ones((60, 5), np.float32), [-1])
    best = found.leaders(joint, np.ones(len(found.ids), bool)).scores[:, 0]
    bare = joint @ compose(np.full((5, 1), -1), np.arange(5)).T
    gains = joint @ compose(np.arange(60)[:, None], np.zeros(60, int)).T - bare[:, :1]
    np.testing.assert_allclose(best, bare.max(axis=1) + np.sort(gains)[:, -5:].sum(axis=1), 1e-4)


def test_the_threshold_is_the_best_of_fifty_masks_tried_one_by_one():
    data, rng = synthetic_data(), np.random.default_rng(1)
    val, compose, world = data.val, additive(VOCABULARY, 12, rng), World(VOCABULARY, 3)
    everything = world.everything()
    truth = everything.find(val.ids)[val.truth]
    vectors = compose(everything.attributes, everything.objects)
    joint = vectors[truth] + rng.normal(size=(len(truth), 12)).astype(np.float32)
    seen = data.train.ids.find(everything) >= 0
    feasibility = rng.uniform(-0.5, 0.9, data.seen_pairs.shape).astype(np.float32)
    feasibility[:4] = feasibility[:4].clip(min=0.6)
    estimates = everything.feasibility(feasibility)

    def curve(threshold):
        scores = np.where(seen | (estimates >= threshold), joint @ vectors.T, -np.inf)
        return Curve(Standings.of(scores.astype(np.float32), truth, seen))

    declared = compose(*VOCABULARY.encode(data.dataset.declared))
    arguments = (joint, declared, compose, data, feasibility)
    point = choose_operating_point(*arguments, max_attributes=3)
    tried = np.linspace(estimates[~seen].min(), estimates[~seen].max(), 50).astype(np.float32)
    areas = [curve(threshold).area() for threshold in tried]
    assert max(areas) > areas[0]
    assert point.feasibility_threshold == tried[np.argmax(areas)]
    assert point.open_bias == pytest.approx(
        curve(point.feasibility_threshold).best_bias(), abs=1e-3
    )
    assert choose_operating_point(*arguments, threshold=0.25).feasibility_threshold == 0.25


@pytest.mark.parametrize("val", [(), ("seen",), ("unseen",)])
def test_a_one_sided_val_split_gives_no_bias_and_no_mask(val):
    data, compose = synthetic_data(val), additive(VOCABULARY, 24, np.random.default_rng(0))
    declared = compose(*VOCABULARY.encode(data.dataset.declared))
    feasibility = data.seen_pairs.astype(np.float32)
    point = choose_operating_point(data.val.features, declared, compose, data, feasibility)
    assert (point.bias, point.open_bias, point.feasibility_threshold) == (0, 0, -1)
