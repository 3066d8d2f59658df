import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from composight.recognition.open_world import OpenWorld
from composight.vocabulary import Vocabulary


def vocabulary_of(picks, size, objects):
    groups = {
        f"group {g}": {"pick": pick, "values": [f"a{g}-{i}" for i in range(size)]}
        for g, pick in enumerate(picks)
    }
    names = [f"o{i}" for i in range(objects)]
    return Vocabulary(attribute_groups=groups, object_groups={"things": names})


def gated_composer(vocabulary, rng):
    """The paper's composer with random tables, so that scores do not add up word by word."""
    gates = np.vstack([rng.normal(size=(len(vocabulary.attributes), 16)), np.zeros(16)])
    things = rng.normal(size=(len(vocabulary.objects), 16))

    def compose(attributes, objects):
        vectors = things[objects] * (1 + 1 / (1 + np.exp(-gates[attributes].sum(axis=1))))
        return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)

    return compose


def brute_force(vocabulary, longest, allowed):
    for name, size in itertools.product(vocabulary.objects, range(longest + 1)):
        for ids in itertools.combinations(range(len(vocabulary.attributes)), size):
            each = vocabulary.decode(ids, vocabulary.object_ids[name])
            counts = [
                (group.pick, len(set(group.values) & set(each.attributes)))
                for group in vocabulary.attribute_groups.values()
            ]
            lawful = all(n == 1 if pick == "one" else n <= 1 or pick == "any" for pick, n in counts)
            if lawful and allowed[list(ids), vocabulary.object_ids[name]].all():
                yield each


def search(vocabulary, longest, image, compose, allowed, k):
    attributes, objects, scores = OpenWorld(vocabulary, longest).search(image, compose, allowed, k)
    return list(map(vocabulary.decode, attributes, objects)), scores


@given(
    picks=st.lists(st.sampled_from(["one", "at-most-one", "any"]), max_size=3),
    longest=st.integers(1, 4),
    share=st.sampled_from([0.3, 0.8, 1.0]),
    seed=st.integers(0, 1000),
)
def test_a_wide_search_lists_exactly_the_lawful_feasible_sets(picks, longest, share, seed):
    rng, vocabulary = np.random.default_rng(seed), vocabulary_of(picks, 2, 3)
    allowed = rng.random((len(vocabulary.attributes), 3)) < share
    image, compose = rng.normal(size=16).astype(np.float32), gated_composer(vocabulary, rng)

    found, scores = search(vocabulary, longest, image, compose, allowed, 1000)

    assert len(found) == len(set(found))
    assert set(found) == set(brute_force(vocabulary, longest, allowed))
    assert np.all(np.diff(scores) <= 0)
    np.testing.assert_allclose(scores, compose(*vocabulary.encode(found)) @ image, atol=1e-5)


def test_the_usual_beam_finds_the_best_set_of_brute_force():
    rng, vocabulary = np.random.default_rng(0), vocabulary_of(["one", "at-most-one", "any"], 4, 8)
    allowed, compose = rng.random((12, 8)) < 0.9, gated_composer(vocabulary, rng)
    world = list(brute_force(vocabulary, 4, allowed))
    vectors = compose(*vocabulary.encode(world))
    images = rng.normal(size=(100, 16)).astype(np.float32)

    hits = [
        search(vocabulary, 4, image, compose, allowed, 5)[0][0] == world[np.argmax(vectors @ image)]
        for image in images
    ]

    assert sum(hits) >= 97


def test_a_huge_world_is_searched_by_scoring_a_few_thousand_sets():
    rng, vocabulary = np.random.default_rng(0), vocabulary_of(["any"], 158, 309)
    words = np.vstack([rng.normal(-2, 0.5, size=(158, 1)), [[0]]]).astype(np.float32)
    wanted = rng.choice(158, 8, replace=False)
    words[wanted] = 1
    scored = []

    def compose(attributes, objects):
        scored.append(len(objects))
        return words[attributes].sum(axis=1) + np.float32(3) * (objects == 200)[:, None]

    found, _ = search(vocabulary, 8, np.ones(1, np.float32), compose, np.ones((158, 309), bool), 5)

    assert found[0] == vocabulary.decode(wanted, 200)
    assert sum(scored) < 2500
