"""Guessing, retraining and scoring where photos have several objects."""

from itertools import chain

import numpy as np
import pytest

from composight.model.regions.features import Regions
from composight.retraining_job import RetrainingJob
from composight.vocabulary.composition import Instance
from composight.vocabulary.vocabulary_file import read_vocabulary
from composight_index.curation.retraining.scoring import accuracy, judge
from composight_training.datasets import read_dataset
from tests.index.galleries import instance, only
from tests.scenes import QUARTERS, draw_scene, random_labels


@only("embedded")
def test_a_task_has_the_objects_found_only_if_the_model_has_regions(open_gallery, scene_model):
    gallery, photo = open_gallery(), draw_scene("red ring", None, None, "blue square")
    gallery.put("a.png", photo)
    assert [(task.regions, task.single) for task in gallery.labels.queue()] == [((), True)]

    gallery.switch(scene_model)
    [task] = gallery.labels.queue()
    assert {each.label for each in task.regions} == {"red ring", "blue square"}
    assert (task.single, gallery.labels.task("a.png")) == (False, task)
    label = gallery.labels.set("a.png", [], "ring")
    assert (gallery.labels.queue(), gallery.labels.task("a.png").label) == ((), label)


@pytest.mark.slow
@only("embedded")
def test_every_object_is_exported_trained_on_and_judged(open_gallery, scene_model, tmp_path):
    gallery, entered = open_gallery(scene_model), {}
    for seed in (seed for seed in range(300, 328) if seed % 4):
        id, drawn = f"{seed}.png", random_labels(seed)
        own = [instance(label, box) for label, box in zip(drawn, QUARTERS, strict=True) if label]
        gallery.put(id, draw_scene(*drawn, seed=seed))
        entered[id] = gallery.labels.set_instances(id, own).instances

    samples = read_dataset(gallery.labels.export(tmp_path / "set").path).samples
    assert [Instance(each.composition, each.box) for each in samples] == [*chain(*entered.values())]

    examples, handed = gallery.retraining.examples(), []

    def read_the_job(*_):
        if not handed:
            [path] = (tmp_path / "data" / "training").rglob("job.json")
            job = RetrainingJob.read(path.parent)
            handed.extend((job.instances, np.load(job.regions_file)))

    comparison = gallery.retraining.train(examples, "cpu", read_the_job)

    (instances, regions), model = handed, gallery.recognizer.model
    ids = [each.id for each in (*examples.training, *examples.held_out)]
    pixels = np.stack([model.encoder.prepare(gallery.file(id).data) for id in ids])
    assert instances == tuple(entered[id] for id in ids)
    assert Regions.unpack(regions).embeddings == pytest.approx(
        model.extract(pixels, regions=True)[1].embeddings, abs=0.02
    )
    # Naming one object of the two would score two thirds.
    assert min(comparison.current.compositions, comparison.new.compositions) > 0.8


@pytest.mark.parametrize(
    ("label", "answer", "scores"),
    [
        ("red ring, blue square", "blue square, red ring", (1, 1, 1)),
        ("red ring, blue square", "blue ring, red square", (0, 1, 0)),
        ("red ring, blue square", "red ring", (2 / 3, 2 / 3, 2 / 3)),
        ("red ring, red ring", "red ring, green square", (2 / 3, 2 / 3, 2 / 3)),
        ("red ring, square", "red ring, green square", (1, 1, 1)),
        ("red ring, blue square", "", (0, 0, 0)),
        ("red ring", "red square", (0, 0, 1)),
    ],
)
def test_an_answer_is_scored_by_its_objects(shape_scenes, label, answer, scores):
    vocabulary = read_vocabulary(shape_scenes / "vocabulary.yaml")
    named = [instance(words).composition for words in answer.split(",") if words]
    result = accuracy("model", [judge([*map(instance, label.split(","))], named, vocabulary)])
    assert (result.compositions, result.objects, result.attributes) == pytest.approx(scores)
