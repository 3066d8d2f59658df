import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from composight.model.factorisation import Factorisation, compose
from composight.model.probability import logsumexp
from composight.vocabulary import Vocabulary
from composight_training.datasets.cooccurrence import membership
from composight_training.datasets.worlds import World

VOCABULARY = Vocabulary(
    attribute_groups={
        "colour": {"pick": "one", "values": ["red", "green", "blue"]},
        "fit": {"pick": "at-most-one", "values": ["slim", "wide"], "applies_to": ["clothes"]},
        "detail": {"pick": "any", "values": ["striped", "worn"]},
    },
    object_groups={"clothes": ["shirt", "sock"], "fruit": ["apple"]},
)
WORLD = World(VOCABULARY, 4).everything()
POSSIBLE = VOCABULARY.applicable().T


def scored(seed):
    rng = np.random.default_rng(seed)
    logits, objects, biases = (
        (3 * rng.normal(size=shape)).astype(np.float32) for shape in ((4, 7), (4, 3), (3, 7))
    )
    factors, objects = Factorisation(VOCABULARY, biases, POSSIBLE, 4), objects - logsumexp(objects)
    joint, highest = factors.joint(logits, objects, POSSIBLE)
    scores = joint @ compose(biases, WORLD.attributes, WORLD.objects).T
    return scores, highest, objects, factors.attributes(logits, objects)


@given(st.integers(0, 10_000))
def test_the_best_composition_has_the_likeliest_object(seed):
    scores, highest, objects, _ = scored(seed)
    assert (WORLD.objects[scores.argmax(axis=1)] == objects.argmax(axis=1)).all()
    np.testing.assert_allclose(scores.max(axis=1), highest, atol=1e-4)


@given(st.integers(0, 10_000))
def test_an_objects_compositions_share_no_more_than_its_probability(seed):
    scores, _, objects, _ = scored(seed)
    shares = np.exp(scores) @ (WORLD.objects[:, None] == np.arange(3))
    assert (shares <= np.exp(objects) + 1e-4).all()
    np.testing.assert_allclose(shares.max(axis=1), np.exp(objects.max(axis=1)), atol=1e-4)


@given(st.integers(0, 10_000))
def test_an_attributes_probability_is_that_of_its_compositions(seed):
    scores, _, objects, attributes = scored(seed)
    words = membership(WORLD, VOCABULARY)
    having, owners = words[:, :7], words[:, 7:]
    for row, own, shown in zip(np.exp(scores.astype(float)), objects, attributes, strict=True):
        chances = row * (owners @ (np.exp(own) / (row @ owners)))
        expected = chances @ having / (np.exp(own) @ POSSIBLE)
        assert np.exp(shown) == pytest.approx(expected, abs=1e-3)
