import csv
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch

from composight import Composition, Recognizer, Vocabulary
from composight.errors import ConfigError, ModelError
from composight.model.factorisation import compose
from composight.model.sessions import open_session
from composight_training.backbones import Backbone
from composight_training.config import TrainingConfig
from composight_training.datasets import read_dataset
from composight_training.datasets.cooccurrence import Cooccurrence
from composight_training.datasets.training_data import TrainingData
from composight_training.engine.layers import Rescale
from composight_training.engine.run import Run
from composight_training.export import export_model
from composight_training.export.graphs import export_graph
from composight_training.methods.default import train_blend
from composight_training.methods.default.plausibility import THRESHOLD, plausibility
from composight_training.methods.default.text_prior import text_heads
from composight_training.pipeline.audit import audit
from composight_training.pipeline.zero_shot import init_model


@pytest.fixture(scope="module")
def backbone(tiny_backbone):
    return Backbone.prepare(tiny_backbone)


def test_one_image_a_composition_and_no_val_export_what_was_trained(shapes, backbone, tmp_path):
    dataset = read_dataset(shapes)
    samples = tuple({each.composition: each for each in dataset.split("train")}.values())
    data = TrainingData(
        replace(dataset, samples=samples), backbone.features([each.image for each in samples])
    )
    pathways = train_blend(data, backbone, TrainingConfig(epochs=2), Run())

    model = export_model(pathways, data, backbone, tmp_path / "m", method="default", seed=0)

    heads, recognizer = pathways.heads, Recognizer(model)
    attributes, objects = heads.logits(data.features)
    served = model.layout.joint_of(model.image_vectors(data.features))[:, :-1]
    np.testing.assert_allclose(served, attributes, atol=1e-3)
    for features, id in zip(data.features, objects.argmax(axis=1), strict=True):
        best = recognizer.recognize_features(features, open_world=True).predictions[0]
        assert best.composition.object == data.vocabulary.objects[id]
    ids = data.vocabulary.encode(model.declared)
    np.testing.assert_allclose(model.compose_ids(*ids), compose(heads.pair_biases, *ids), atol=1e-5)
    assert model.manifest.calibrated


def test_a_trained_model_names_what_it_saw_and_what_it_did_not(shapes, tiny_model):
    recognizer, dataset = Recognizer.load(tiny_model), read_dataset(shapes)
    right = {True: [], False: []}
    for sample in dataset.split("test"):
        best = recognizer.recognize(sample.image).predictions[0]
        right[sample.composition in dataset.seen].append(best.composition == sample.composition)
    assert np.mean(right[True]) > 0.95
    assert np.mean(right[False]) >= 0.5  # Of 24 compositions, from a backbone of random weights.


def test_a_graph_that_differs_from_its_module_is_refused(tmp_path):
    class Fickle(torch.nn.Module):
        def forward(self, features):
            return features + (1 if torch.onnx.is_in_onnx_export() else 2)

    with pytest.raises(ModelError, match="differs from the trained model"):
        export_graph(Fickle(), tmp_path / "v.onnx", features=np.ones((3, 4), np.float32))


def test_an_all_zero_vector_stays_finite_in_onnx(tmp_path):
    features = np.zeros((3, 4), np.float32)

    export_graph(Rescale(), tmp_path / "v.onnx", features=features)

    assert not open_session(tmp_path / "v.onnx").run(features=features)[0].any()


def test_the_built_in_model_has_a_graded_mask(tiny_backbone, tmp_path):
    recognizer = Recognizer(init_model(tmp_path / "m", backbone=tiny_backbone))

    assert len(np.unique(recognizer.model.feasibility.round(1))) > 10
    threshold = recognizer.model.manifest.feasibility_threshold
    assert recognizer.feasibility(Composition(("ripe",), "dog")) == -1
    assert recognizer.feasibility(Composition(("ripe",), "banana")) > threshold


def test_init_takes_only_names_from_a_data_set(shapes, tiny_backbone, tmp_path):
    for name in ("labels.csv", "vocabulary.yaml"):
        shutil.copy(shapes / name, tmp_path)

    model = init_model(tmp_path / "m", tmp_path, backbone=tiny_backbone)

    assert (len(model.manifest.seen), len(model.manifest.unseen)) == (0, 24)
    assert not model.manifest.calibrated
    assert "No held-out labels calibrated" in (model.path / "README.md").read_text()
    assert init_model(tmp_path / "again", tmp_path, backbone=tiny_backbone).id == model.id


def test_an_object_listed_more_often_is_likelier_and_one_left_out_is_average(backbone):
    colours = ["red", "green", "blue", "black"]
    vocabulary = Vocabulary(
        attribute_groups={"colour": {"pick": "one", "values": colours}},
        object_groups={"goods": ["shirt", "wallet", "hat"]},
    )
    shirts = [Composition((colour,), "shirt") for colour in colours]

    def biases(listed):
        heads = text_heads(vocabulary, listed, backbone, None)
        return dict(zip(vocabulary.objects, heads.biases[len(colours) :], strict=True))

    found = biases([*shirts, Composition(("black",), "wallet")])
    assert found["shirt"] > found["hat"] > found["wallet"]
    assert np.exp(found["shirt"] - found["wallet"]) < 2
    assert set(biases([]).values()) == set(biases(shirts).values()) == {0}


def test_init_never_replaces_a_folder_of_other_files(tiny_backbone, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(ConfigError, match="not a model folder"):
        init_model(tmp_path, backbone=tiny_backbone)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_the_mask_removes_a_pair_only_when_enough_labels_speak_against_it(backbone):
    vocabulary = Vocabulary(
        attribute_groups={
            "colour": {"pick": "one", "values": ["red", "green", "blue"]},
            "material": {"values": ["leather"]},
        },
        object_groups={"fruit": ["apple", "banana"], "goods": ["wallet", "shirt"]},
    )
    labels = ["red apple", "green apple", "green banana", "blue leather wallet", "blue shirt"]
    labels = [vocabulary.composition(each.split()[:-1], each.split()[-1]) for each in labels]

    def kept(copies, attribute, name):
        table = plausibility(Cooccurrence.of(labels * copies, vocabulary), backbone)
        return table[vocabulary.attribute_ids[attribute], vocabulary.object_ids[name]] >= THRESHOLD

    assert kept(50, "blue", "apple")
    assert not kept(50, "leather", "apple")
    assert kept(1, "leather", "apple")


@pytest.mark.parametrize("own_model", [False, True])
def test_audit_puts_wrong_labels_first(shapes, tiny_backbone, tiny_model, tmp_path, own_model):
    folder = shutil.copytree(shapes, tmp_path / "shapes")
    rows = list(csv.reader((folder / "labels.csv").read_text().splitlines()))
    assert [rows[3][1:3], rows[5][1:3]] == [["red", "circle"]] * 2
    rows[3][1], rows[5][2] = "blue", "bar"
    (folder / "labels.csv").write_text("\n".join(map(",".join, rows)))

    suspects = audit(
        folder, model=tiny_model if own_model else None, backbone=tiny_backbone, limit=2
    )

    assert {(each.row, each.suggestion.label) for each in suspects} == {
        (4, "red circle"),
        (6, "red circle"),
    }
