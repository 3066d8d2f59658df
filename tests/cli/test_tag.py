import csv
import json
import os
from dataclasses import replace
from pathlib import Path

import pytest

from composight.model.encoder import ImageEncoder
from composight.recognition.recognizer import Recognizer
from tests.index.galleries import count_calls


def test_tag_prints_the_best_composition_of_each_image(run, photos, tiny_model):
    recognizer = Recognizer.load(tiny_model)
    lines = [
        line.split("\t") for line in run("tag", photos, "--model", tiny_model).out.splitlines()
    ]
    assert [Path(path).name for path, *_ in lines] == ["a.png", "b.png", "c.png"]
    assert all(recognizer.recognize(path).predictions[0].label == label for path, label, _ in lines)
    assert not Path("composight-data").exists()


def test_a_csv_has_a_row_for_every_file_and_no_formula(run, photos, tiny_model):
    names = ["=cmd.png", os.fsdecode(b"\xff.png")]
    for name in names:
        Path(name).write_bytes((photos / "a.png").read_bytes())
    result = run("tag", *names, "missing.png", "--model", tiny_model, "--out", "new/tags.csv")
    assert "Skipped missing.png" in result.err
    with Path("new/tags.csv").open(encoding="utf-8", newline="") as file:
        formula, undecodable, missing = csv.DictReader(file)
    assert formula["image"] == "'=cmd.png"
    assert formula["label"] == " ".join([*formula["attributes"].split(";"), formula["object"]])
    assert undecodable["label"] == formula["label"]
    assert (missing["label"], bool(missing["error"])) == ("", True)


def test_json_lines_hold_the_whole_answer_of_the_gallerys_model(run, photos, tiny_model):
    run("index", photos, "--model", tiny_model)
    run("tag", photos / "a.png", "--open-world", "--top-k", 2, "--out", "tags.jsonl")
    answer = json.loads(Path("tags.jsonl").read_text())
    assert (answer["open_world"], len(answer["predictions"])) == (True, 2)


def test_a_failed_run_keeps_the_earlier_file(run, photos, tiny_model):
    run("tag", photos, "--model", tiny_model, "--out", "tags.csv")
    earlier = Path("tags.csv").read_text()
    assert "No image" in run("tag", "x.png", "--model", tiny_model, "--out", "tags.csv", code=1).err
    assert Path("tags.csv").read_text() == earlier
    assert ".csv or .jsonl" in run("tag", photos, "--out", "tags.txt", code=1).err


@pytest.mark.parametrize(
    ("name", "theirs"),
    [("out.csv", "image,attributes,object\na.png,red,bag\n"), ("out.jsonl", '{"image": "a"}\n')],
)
def test_only_earlier_tags_are_written_over(run, photos, tiny_model, name, theirs):
    command = "--model", tiny_model, "--out", name
    run("tag", "missing.png", photos, *command)
    run("tag", photos, *command)
    run("tag", photos / "a.png", *command)
    assert Path(name).read_text().count(".png") == 1

    Path(name).write_text(theirs)
    assert "not an earlier result" in run("tag", photos, *command, code=1).err
    assert Path(name).read_text() == theirs
    assert sorted(path.name for path in Path().iterdir()) == [name, "photos"]


def test_photos_of_the_gallery_are_tagged_from_their_stored_features(
    run, photos, scene_model, monkeypatch
):
    commands = [("tag", photos, "--model", scene_model, *more) for more in ((), ("--regions",))]
    afresh = [run(*command).out for command in commands]
    run("index", photos, "--model", scene_model, "--exclude", "a.png")
    decoded = count_calls(monkeypatch, ImageEncoder, "prepare")
    assert [run(*command).out for command in commands] == afresh
    assert [data for _, data in decoded] == [(photos / "a.png").read_bytes()] * 2


def test_a_photo_that_its_answer_does_not_fit_gets_a_warning(run, photos, tiny_model, monkeypatch):
    answer = Recognizer.load(tiny_model).recognize(photos / "a.png")
    best = answer.predictions[0]

    def warnings(*paths, **changes):
        found = replace(answer, **{"none": 0, "outside": None, **changes})
        monkeypatch.setattr(Recognizer, "recognize_features", lambda *_, **__: found)
        result = run("tag", *paths, "--model", tiny_model)
        assert result.out.count(best.label) == len(paths)
        return [line for line in result.err.splitlines() if "arning" in line]

    assert warnings("photos/a.png", none=0.5) == []
    [warning] = warnings("photos/a.png", outside=best)
    assert f"photos/a.png looks more like {best.label!r}" in warning
    *shown, rest = warnings(*["photos/a.png"] * 23, none=0.6)
    assert (
        shown == ["Warning: photos/a.png probably shows none of the model's objects (0.60)."] * 20
    )
    assert rest.startswith("3 more")
