import copy
import itertools

import numpy as np
import pytest

from composight import AddedWord, Customisation, Query, Recognizer, Vocabulary
from composight.errors import QueryError, UnknownWordError
from composight.model.lexicon import Lexicon
from composight.search.planner import QueryPlanner
from tests.shapes import COLOURS, OBJECTS, UNSEEN, draw

PICTURES = list(itertools.product(COLOURS, OBJECTS, (False, True)))


@pytest.fixture(scope="module")
def recognizer(tiny_model):
    return Recognizer.load(tiny_model)


@pytest.fixture(scope="module")
def vectors(recognizer):
    encoder = recognizer.model.encoder
    pixels = np.stack([encoder.prepare(draw(*picture, seed=60)) for picture in PICTURES])
    return recognizer.model.image_vectors(encoder.encode(pixels))


def best(plan, vectors, k):
    return {PICTURES[i] for i in np.argsort(-plan.scores(vectors))[:k]}


@pytest.mark.parametrize(
    ("text", "origin", "wanted"),
    [
        ("small green circle", "seen", lambda *p: p == ("green", "circle", True)),
        ("red cross", "unseen", lambda colour, shape, _: (colour, shape) == ("red", "cross")),
        ("small bar", "new", lambda _, shape, small: shape == "bar" and small),
        ("green", None, lambda colour, *_: colour == "green"),
        ("green not small", None, lambda colour, _, small: colour == "green" and not small),
        ("green -circle", None, lambda colour, shape, _: colour == "green" and shape != "circle"),
    ],
)
def test_the_matching_images_rank_first(recognizer, vectors, text, origin, wanted):
    matches = {picture for picture in PICTURES if wanted(*picture)}
    plan = recognizer.plan(recognizer.parser.parse(text))

    assert plan.origin == origin
    assert best(plan, vectors, len(matches)) == matches
    products = np.sort(vectors @ plan.vector)
    scores = plan.probability(products)
    assert np.all(np.diff(scores) >= 0)
    assert 0 <= scores[0] < 0.05
    assert 0.5 < scores[-1] <= 1


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("red or green circle", lambda c, shape, _: c in ("red", "green") and shape == "circle"),
        ("red circle or bar", lambda c, shape, _: c == "red" and shape in ("circle", "bar")),
        ("red circle or green bar", lambda *p: p[:2] in (("red", "circle"), ("green", "bar"))),
        ("small or red bar", lambda c, shape, small: shape == "bar" and (small or c == "red")),
        ("red circle or bar -small", lambda c, s, small: c == "red" and s != "cross" and not small),
    ],
)
def test_any_alternative_will_do(recognizer, vectors, text, wanted):
    plan = recognizer.plan(recognizer.parser.parse(text))

    matches = {picture for picture in PICTURES if wanted(*picture)}

    assert best(plan, vectors, len(matches)) == matches
    assert np.median(np.sort(plan.scores(vectors))[-len(matches) :]) > 0.5


@pytest.mark.parametrize(("colour", "shape"), UNSEEN)
def test_an_object_is_known_in_a_colour_that_it_never_had(recognizer, vectors, colour, shape):
    _, objects = recognizer.model.probabilities(vectors)
    rows = [PICTURES.index((colour, shape, small)) for small in (False, True)]

    assert objects[rows, recognizer.vocabulary.objects.index(shape)].mean() > 0.5


@pytest.fixture(scope="module")
def nested(recognizer):
    model = copy.copy(recognizer.model)
    nesting = {"bright": ("red", "green"), "bar": ("cross",)}
    model.vocabulary = Vocabulary(**model.vocabulary.model_dump(), nesting=nesting)
    return QueryPlanner(Lexicon(model))


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("bright circle", lambda c, shape, _: c in ("red", "green") and shape == "circle"),
        ("green bar", lambda c, shape, _: c == "green" and shape in ("bar", "cross")),
        ("circle not bright", lambda c, shape, _: c not in ("red", "green") and shape == "circle"),
        ("red bar -cross", lambda *p: p[:2] == ("red", "bar")),
    ],
)
def test_a_parent_matches_its_children(nested, vectors, text, wanted):
    plan = nested.plan(nested.parse(text))
    matches = {picture for picture in PICTURES if wanted(*picture)}

    assert best(plan, vectors, len(matches)) == matches
    pooled = np.argsort(-(plan.vectors @ vectors.T))[:, : len(matches)]
    assert matches <= {PICTURES[i] for i in pooled.ravel()}


def test_two_colours_score_highest_where_they_are_equally_likely(other_backbone_model):
    recognizer = Recognizer.load(other_backbone_model)
    layout, ids = recognizer.model.layout, recognizer.vocabulary.attribute_ids
    red, green = (layout.word("attribute", ids[name]) for name in ("red", "green"))
    shares = np.log([[0.5, 0.5], [0.98, 0.02], [0.02, 0.02]])

    scores = recognizer.plan(Query(("red", "green"))).scores(shares @ [red, green])

    assert scores[0] == pytest.approx(1)
    assert scores[0] > scores[1] > 0.3 > scores[2]


def test_a_hit_is_explained_word_by_word(recognizer, vectors):
    plan = recognizer.plan(Query(("red",), "circle", excluded=("small",)))

    parts = plan.explain(vectors[PICTURES.index(("green", "circle", True))])

    assert [(p.name, p.excluded, p.probability > 0.5) for p in parts] == [
        ("red", False, False),
        ("circle", False, True),
        ("small", True, True),
    ]


def test_like_finds_the_image_itself_or_its_twin_in_another_colour(recognizer, vectors):
    picture = ("red", "circle", True)
    like = vectors[PICTURES.index(picture)]

    assert best(recognizer.plan(Query(), like), vectors, 1) == {picture}
    assert best(recognizer.plan(Query(("green",)), like), vectors, 1) == {("green", "circle", True)}
    scores = recognizer.plan(Query(("green",)), like).scores(vectors)
    assert scores.max() > 0.3 > scores[PICTURES.index(picture)]


def test_an_unknown_word_moves_scores_one_way_and_its_exclusion_the_other(recognizer, vectors):
    plain, wanted, unwanted = (
        vectors @ recognizer.plan(Query(object="bar", **words)).vector
        for words in ({}, {"other_words": ("dotted",)}, {"excluded": ("dotted",)})
    )

    assert np.ptp(wanted - plain) > 0.01
    np.testing.assert_allclose(wanted - plain, plain - unwanted, atol=1e-3)


def test_an_added_word_is_searched_as_a_known_one(recognizer, vectors):
    wider = recognizer.customised(Customisation(words=(AddedWord("star", "object"),)))

    plan = wider.plan(wider.parser.parse("red stars"))

    assert (plan.query, plan.origin) == (Query(("red",), "star"), "new")
    assert {colour for colour, *_ in best(plan, vectors, 3)} == {"red"}


def test_without_a_text_tower_unknown_words_are_reported(other_backbone_model):
    recognizer = Recognizer.load(other_backbone_model)

    assert recognizer.plan(recognizer.parser.parse("dotted bar")).ignored == ("dotted",)
    with pytest.raises(QueryError, match=r"cirlce.*nearest are: circle"):
        recognizer.plan(Query(other_words=("cirlce",)))


def test_a_query_needs_something_to_ask_for(recognizer):
    with pytest.raises(QueryError, match="asks for nothing"):
        recognizer.plan(Query())
    with pytest.raises(UnknownWordError, match="nearest are: green"):
        recognizer.plan(Query(("gren",)))


def test_a_query_may_exclude_only_so_many_unknown_words(recognizer):
    unknown = tuple(f"word{number}" for number in range(13))
    assert recognizer.plan(Query(("red",), excluded=(*unknown[:12], "Word0", "small", "bar")))
    with pytest.raises(QueryError, match=r"excludes 13 words .* limit is 12"):
        recognizer.plan(Query(("red",), excluded=unknown))
