"""A data folder of format 1, with a tiny model of format 1 inside. Never write it again."""

import json
import os
import shutil

import pytest

from composight import Recognizer
from composight.errors import ModelError
from composight.vocabulary.composition import Composition
from composight.vocabulary.customisation import AddedWord, Customisation, PairRule
from composight_cli.main import main
from composight_index import Gallery, restore
from tests.accidents import invert
from tests.servers import environment, wait_until
from tests.stored.scores import picture_score

ARCHIVE = "format-1.tar.xz"


def test_the_data_folder_opens_whole(data):
    with Gallery.open(data) as gallery:
        assert gallery.count() == 4
        assert gallery.get("red-bar.png").metadata == {"colour": "red"}
        assert gallery.labels.get("green-circle.png").composition.label == "green circle"
        assert gallery.customisation == Customisation(
            (Composition(("small",), "circle"),),
            (AddedWord("star", "object"),),
            (PairRule("yellow", "bar", allowed=False),),
        )
        assert gallery.search("blue cross").hits[0].image.id == "blue-cross.png"
        assert picture_score(gallery, "blue-cross.png", "blue cross") == pytest.approx(0.8987, 1e-3)


def test_the_model_gives_the_answer_that_it_gave(data):
    with Gallery.open(data) as gallery:
        photo = gallery.file("green-circle.png").data
    recognizer = Recognizer.load(data / "models" / "65cacfbe64ca")
    best = recognizer.recognize(photo).predictions[0]
    assert recognizer.model.fingerprint == "3f226dbd5af8e4e4"
    assert (best.label, best.score) == ("green circle", pytest.approx(11.57, abs=0.2))


def test_it_is_restored_as_a_backup_without_being_changed(data, tmp_path_factory):
    before = (data / "gallery.db").read_bytes()
    restored = tmp_path_factory.mktemp("restored")
    assert restore(data, restored) == 4
    assert (data / "gallery.db").read_bytes() == before
    with Gallery.open(restored) as gallery:
        assert gallery.labels.get("green-circle.png").composition.label == "green circle"


def test_its_model_is_parted_from_the_users_links_and_given_checksums(data, tmp_path_factory):
    kept = data / "models" / "65cacfbe64ca"
    mine = shutil.copytree(kept, tmp_path_factory.mktemp("mine") / "model", copy_function=os.link)
    Gallery.open(data).close()
    assert {path.stat().st_nlink for path in kept.rglob("*.*")} == {1}

    invert(kept / "backbone/image.onnx")
    with pytest.raises(ModelError, match="damaged"):
        Gallery.open(data)
    Gallery.open(data, mine).close()
    assert (kept / "backbone/image.onnx").read_bytes() == (
        mine / "backbone/image.onnx"
    ).read_bytes()


def test_its_comparison_of_a_retrained_model_is_read(data):
    scores = {"compositions": 0.5, "objects": 1, "attributes": 0.75}
    difference = {"id": "a", "thumbnail_url": "/v1/thumbnails/a"}
    difference |= {"label": "red bar", "current": "bar", "new": "red bar"}
    stored = {"trained_on": 16, "held_out": 4, "differences": [difference], "notes": []}
    stored |= {name: {"model": name, **scores} for name in ("current", "new")}
    (data / "training").mkdir()
    (data / "training/comparison.json").write_text(json.dumps(stored))
    with Gallery.open(data) as gallery:
        assert gallery.retraining.comparison().differences[0].new == "red bar"
        assert list(gallery.retraining.offered()) == ["new"]


def test_one_command_gives_it_regions_and_changes_nothing_else(data, tiny_backbone, monkeypatch):
    monkeypatch.setattr("os.environ", environment())
    with Gallery.open(data) as serving:
        old, photo = serving.recognizer, serving.file("green-circle.png").data
        with pytest.raises(SystemExit, match="0"):
            main(["add-regions", "--data", str(data), "--backbone", str(tiny_backbone)])
        wait_until(lambda: serving.recognizer.model.regions)

        new = serving.recognizer
        assert new.model.fingerprint == old.model.fingerprint
        assert new.customisation == old.customisation
        before, after = (each.recognize(photo).predictions[0] for each in (old, new))
        assert (after.label, after.score) == (before.label, pytest.approx(before.score, abs=1e-3))
        assert serving.labels.get("green-circle.png").composition.label == "green circle"
        hits = serving.search("a bar and a cross").hits
        assert [len(hit.matches) for hit in hits] == [2] * 4
        assert serving.switch_back().id == old.model.id
