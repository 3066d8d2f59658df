import csv
import hashlib

import numpy as np
import pytest

from composight.errors import ConflictError, NotFoundError, UnknownWordError
from composight_index import LabelCounts
from composight_training.datasets import read_dataset
from tests.index.galleries import fill, only, picture, some_query

pytestmark = only("embedded", "postgres")


def test_labels_record_who_vouched_for_them_and_go_with_their_image(gallery):
    fill(gallery, 4)
    query, labels = some_query(gallery), gallery.labels
    labels.set("0.png", query.attributes, query.object, confirmed=False)
    labels.set("1.png", query.attributes, query.object.upper())
    labels.set("2.png", [], query.object, reviewed=True)

    assert labels.counts() == LabelCounts(images=4, labelled=3, confirmed=2, reviewed=1)
    assert [label.id for label in labels.page(confirmed=True, reviewed=False).items] == ["1.png"]
    assert labels.page(after=labels.page(limit=2).next).items == (labels.get("2.png"),)
    with pytest.raises(UnknownWordError):
        labels.set("3.png", ["zzz"], query.object)
    with pytest.raises(NotFoundError):
        labels.set("nobody", [], query.object)

    gallery.put("2.png", picture(77))
    gallery.delete("1.png")
    labels.delete("0.png")
    assert labels.counts() == LabelCounts(images=3, labelled=1, confirmed=0, reviewed=0)


def test_the_queue_holds_unconfirmed_images_least_certain_first(gallery):
    pictures = fill(gallery, 8)
    name = some_query(gallery).object
    gallery.labels.set("0.png", [], name)
    draft = gallery.labels.set("1.png", [], name, confirmed=False)

    tasks = gallery.labels.queue()

    certainties = [task.certainty for task in tasks]
    assert certainties == sorted(set(certainties))
    assert {task.image.id for task in tasks} == set(pictures) - {"0.png"}
    assert [task.label for task in tasks if task.label] == [draft]
    recognition = gallery.recognizer.recognize(pictures[tasks[0].image.id], open_world=True)
    assert tasks[0].guess == recognition.predictions[0].composition
    assert gallery.labels.queue(2, offset=3) == tasks[3:5]


def test_an_objects_defaults_are_the_attributes_of_most_of_its_confirmed_images(gallery):
    fill(gallery, 5)
    vocabulary = gallery.recognizer.vocabulary
    usual, rare, name = *vocabulary.attributes[:2], vocabulary.objects[0]
    for i, (attribute, confirmed) in enumerate(
        [(usual, True), (usual, True), (rare, True), (rare, False), (rare, False)]
    ):
        gallery.labels.set(f"{i}.png", [attribute], name, confirmed=confirmed)
    assert gallery.labels.defaults(name) == gallery.labels.defaults(name, at_least=2) == (usual,)
    assert gallery.labels.defaults(name, at_least=3) == ()
    assert gallery.labels.defaults(vocabulary.objects[1]) == ()


def test_confirmed_labels_export_as_a_data_set_with_their_features(gallery, tmp_path):
    pictures = fill(gallery, 6)
    pictures["=cmd()"] = picture(50)
    gallery.put("=cmd()", pictures["=cmd()"])
    model = gallery.recognizer.model
    truth = dict(zip(list(pictures)[1:], model.manifest.seen * 6, strict=False))
    for id, each in truth.items():
        gallery.labels.set(id, each.attributes, each.object)
    gallery.labels.set("0.png", [], model.vocabulary.objects[0], confirmed=False)

    export = gallery.labels.export(tmp_path / "set")

    exported = {s.image.read_bytes(): s.composition for s in read_dataset(export.path).samples}
    assert exported == {pictures[id]: each for id, each in truth.items()}
    with (export.path / "labels.csv").open(newline="") as file:
        assert "'=cmd()" in [row["id"] for row in csv.DictReader(file)]
    hashes, features = gallery.labels.features()
    by_hash = {hashlib.sha256(pictures[id]).hexdigest(): pictures[id] for id in truth}
    assert sorted(hashes) == sorted(by_hash)
    pixels = np.stack([model.encoder.prepare(by_hash[sha256]) for sha256 in hashes])
    assert np.array_equal(features, model.encoder.encode(pixels))
    with pytest.raises(ConflictError, match="in use"):
        gallery.labels.export(tmp_path / "set")
