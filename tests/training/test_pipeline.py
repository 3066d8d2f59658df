import re
import shutil

import numpy as np
import pytest
import torch

from composight import Recognizer
from composight.errors import ConfigError, InvalidInputError
from composight.model.manifest import read_manifest
from composight.model.sessions import open_session
from composight.vocabulary.composition import Composition
from composight.vocabulary.customisation import Customisation
from composight_training.backbones import Backbone
from composight_training.config import TrainingConfig
from composight_training.datasets import read_dataset
from composight_training.datasets.training_data import TrainingData
from composight_training.engine.layers import Rescale
from composight_training.engine.run import Run
from composight_training.evaluation import evaluate
from composight_training.evaluation.outcome import Outcome
from composight_training.evaluation.trial import Trial
from composight_training.export import export_model
from composight_training.export.graphs import export_graph
from composight_training.methods.registry import train_method
from composight_training.pipeline import train
from tests.needs import shared_data

SMALL = TrainingConfig(epochs=10, batch_size=32, embedding={"width": 16, "graph_width": 32})


@pytest.mark.parametrize("method", ["compcos", "co-cge"])
def test_a_method_exports_a_model_that_serves_new_compositions(
    method, shapes, tiny_model, tmp_path
):
    model = train(shapes, tmp_path / "model", method=method, config=SMALL, inherit=tiny_model)
    assert (model.manifest.method, model.fingerprint) == (
        method,
        read_manifest(tiny_model).fingerprint,
    )
    assert evaluate(shapes, model.path).seen > 60
    saved = Composition(("red", "blue", "small"), "bar")
    recognizer = Recognizer(model, Customisation(compositions=(saved,)))
    answers = recognizer.recognize(shapes / "images/red-bar-0.png", top_k=25).predictions
    assert {each.composition: each.origin for each in answers}[saved] == "new"


def test_a_killed_run_reports_bad_rows_resumes_and_cleans_up(
    shapes, tiny_model, tmp_path, monkeypatch
):
    monkeypatch.setenv("COMPOSIGHT_CACHE", str(tmp_path / "cache"))
    dataset = shutil.copytree(shapes, tmp_path / "data")
    (dataset / "images" / "red-circle-0.png").unlink()
    (tmp_path / "words.txt").write_text("red 1 0 0\ngreen 0 1 0\nblue 0 0 1\ncircle 1 1 0\n")
    config = tmp_path / "config.yaml"
    config.write_text("method: graph\nepochs: 5\nwords: {source: file, path: words.txt}")
    arguments, notes = {"config": config, "inherit": tiny_model, "seed": 7}, []

    def stop(stage, done, total):
        if (stage, done) == ("Training", 3):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(dataset, tmp_path / "model", on_progress=stop, **arguments)
    assert not (tmp_path / "model").exists()
    model = train(dataset, tmp_path / "model", on_note=notes.append, **arguments)
    assert re.match(r"Row 2: .*red-circle-0\.png is left out", notes[0])
    assert "Resuming after epoch 3 of 5." in notes
    assert "no vector for: bar, cross, small, yellow" in " ".join(model.manifest.notes)
    assert model.manifest.seed == 7
    assert not list((tmp_path / "cache" / "runs").iterdir())


def test_labels_without_attributes_or_val_images_still_train(shapes, tiny_model, tmp_path):
    rows = [f"{shapes}/images/red-{shape}-0.png,,{shape},train\n" for shape in ("bar", "circle")]
    (tmp_path / "labels.csv").write_text("image,attributes,object,split\n" + "".join(rows))
    model = train(tmp_path, tmp_path / "model", method="cge", config=SMALL, inherit=tiny_model)
    figures = evaluate(tmp_path, model.path, split="train", report=tmp_path / "report.html")
    assert figures.accuracy == 100


def test_an_all_zero_vector_stays_zero_once_exported(tmp_path):
    features = np.array([[3, 4], [0, 0], [0, 1]], np.float32)
    export_graph(Rescale(5), tmp_path / "graph.onnx", features=features)
    vectors = open_session(tmp_path / "graph.onnx").run(features=features)[0]
    np.testing.assert_allclose(vectors, [[3, 4], [0, 0], [0, 5]], rtol=1e-6)


def test_what_would_fail_late_is_refused_before_any_work(tmp_path):
    (tmp_path / "photo.jpg").write_text("mine")
    with pytest.raises(InvalidInputError, match="not a model folder"):
        train(tmp_path / "absent", tmp_path)
    config = TrainingConfig(words={"source": "file", "path": tmp_path / "glove.txt"})
    with pytest.raises(ConfigError, match=r"glove\.txt"):
        train(tmp_path / "absent", tmp_path / "model", config=config)


def test_the_graph_method_reaches_its_targets_on_the_catalogue_and_is_served_as_trained(tmp_path):
    """On the features that come with the data, as extracting them would take minutes."""
    folder = shared_data("catalogue")
    dataset, features = read_dataset(folder), np.load(folder / "features-resnet18.npy")
    data = TrainingData(dataset, features.astype(np.float32))
    backbone = Backbone.prepare("timm/resnet18.a1_in1k")
    pathways = train_method("graph", data, backbone, TrainingConfig(), Run())
    model = export_model(pathways, data, backbone, tmp_path / "model", method="graph", seed=0)
    test = data.features[[sample.split == "test" for sample in dataset.samples]]
    figures = Outcome.of(Trial(model, dataset, "test", model.image_vectors(test)), None).figures()
    assert model.manifest.format_version == 1  # The first release can serve it.
    assert figures.auc >= 10
    assert figures.retrieval["unseen"].map >= 35

    with torch.no_grad():
        vectors = pathways.composer(*map(torch.tensor, dataset.vocabulary.encode(dataset.declared)))
        scores = (pathways.visual(torch.tensor(test[::10])) @ vectors.T).numpy()
    scores += model.manifest.bias * np.array([x not in dataset.seen for x in dataset.declared])
    recognizer = Recognizer(model)
    served = [recognizer.recognize_features(row).predictions[0].composition for row in test[::10]]
    assert served == [dataset.declared[column] for column in scores.argmax(axis=1)]
