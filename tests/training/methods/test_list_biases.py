"""A list in which each object has only some of the sets of attributes that its words allow."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from composight import Composition, Recognizer, Vocabulary
from composight.vocabulary import AttributeGroup
from composight.vocabulary.customisation import AddedWord, Customisation
from composight_training.backbones import Backbone
from composight_training.datasets import Dataset, Sample
from composight_training.datasets.training_data import TrainingData
from composight_training.engine.run import Run
from composight_training.export import export_model
from composight_training.methods.default import fit_default

COLOURS = ("red", "green", "blue")
WORDS = Vocabulary(
    attribute_groups={
        "colour": AttributeGroup(pick="one", values=COLOURS),
        "detail": AttributeGroup(pick="any", values=("small",)),
    },
    object_groups={"shapes": ("circle", "bar")},
)
# Size cannot be seen, and follows from neither word alone: green circles and red bars are small.
COUNTS = {Composition((colour,), name): 40 for colour in COLOURS for name in WORDS.objects}
for colour, name in (("green", "circle"), ("red", "bar")):
    COUNTS |= {Composition((colour,), name): 4, Composition((colour, "small"), name): 30}


@pytest.fixture(scope="module")
def backbone(tiny_backbone):
    return Backbone.prepare(tiny_backbone)


def problem(backbone, **splits):
    """Each split is given as its count of each composition."""
    rng, width = np.random.default_rng(0), backbone.recipe.width
    rows = [
        (each, split) for split, counts in splits.items() for each in Counter(counts).elements()
    ]
    looks = {name: rng.normal(size=width) for name in (*COLOURS, *WORDS.objects)}
    features = np.array([looks[each.attributes[0]] + looks[each.object] for each, _ in rows])
    samples = tuple(Sample(Path(f"{row}.png"), *each, row) for row, each in enumerate(rows))
    dataset = Dataset(Path(), samples, WORDS, tuple(COUNTS), frozenset(splits["train"]))
    return TrainingData(dataset, (features + 3 * rng.normal(size=features.shape)).astype("f"))


def trained(data, backbone, out, earlier=None):
    fitted = fit_default(data, backbone, Run(), earlier=earlier)
    return export_model(fitted, data, backbone, out, method="default", seed=0)


@pytest.fixture(scope="module")
def data(backbone):
    return problem(backbone, train=COUNTS, val=COUNTS)


@pytest.fixture(scope="module")
def model(data, backbone, tmp_path_factory):
    return trained(data, backbone, tmp_path_factory.mktemp("models") / "listed")


def firsts(recognizer, features, **options):
    return [recognizer.recognize_features(each, **options).predictions[0] for each in features]


def test_the_list_makes_more_tags_right_and_changes_no_object(data, model):
    truth = [each.composition for each in data.dataset.split("val")]
    closed, opened = (
        [each.composition for each in firsts(Recognizer(model), data.val.features, open_world=flag)]
        for flag in (False, True)
    )
    closed_right, open_right = (sum(map(Composition.__eq__, x, truth)) for x in (closed, opened))
    assert closed_right > open_right
    assert [each.object for each in closed] == [each.object for each in opened]


def test_evaluation_scores_the_list_as_the_server_does(data, model):
    joint, vectors = model.closed_world(model.image_vectors(data.val.features), model.declared)
    scores, served = joint @ vectors.T, firsts(Recognizer(model), data.val.features)
    assert [each.composition for each in served] == [model.declared[i] for i in scores.argmax(1)]
    assert [each.score for each in served] == pytest.approx(scores.max(axis=1), abs=1e-3)


def test_an_added_word_leaves_the_list_s_answers_as_they_were(data, model):
    added = Recognizer(model, Customisation(words=(AddedWord("flat", "attribute"),)))
    before, after = (firsts(each, data.val.features) for each in (Recognizer(model), added))
    assert [each.composition for each in before] == [each.composition for each in after]


def test_training_without_val_keeps_the_earlier_biases_and_makes_none(backbone, model, tmp_path):
    data = problem(backbone, train=COUNTS)
    assert trained(data, backbone, tmp_path / "new").list_biases == {}
    assert model.list_biases
    assert trained(data, backbone, tmp_path / "next", model).list_biases == model.list_biases


def test_val_says_whether_a_composition_without_labels_beats_one_that_looks_the_same(
    backbone, tmp_path
):
    new = Composition(("green", "small"), "circle")
    seen = {each: 40 for each in COUNTS if each != new}

    def share_tagged_new(name, val):
        data = problem(backbone, train=seen, test={new: 100}, val=val)
        recognizer = Recognizer(trained(data, backbone, tmp_path / name))
        answers = firsts(recognizer, data.split("test").features)
        return np.mean([each.composition == new for each in answers])

    assert share_tagged_new("like-training", seen) < 0.2
    assert share_tagged_new("rich", seen | {new: 200}) > 0.6
