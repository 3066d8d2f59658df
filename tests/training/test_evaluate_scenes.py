import csv
import json
import re
import shutil
from collections import defaultdict
from statistics import fmean

import pytest

from composight import Recognizer
from composight.images.boxes import WHOLE, parse_box
from composight.recognition.object_finder import Region
from composight.vocabulary.composition import Composition, Instance
from composight_index import Gallery, Upload
from composight_training.datasets import read_dataset
from composight_training.evaluation import evaluate
from composight_training.evaluation.scenes.pairing import pair_up
from composight_training.evaluation.scenes.queries import SceneLabels


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def edited(scenes, folder, edit):
    shutil.copytree(scenes / "images", folder / "images")
    (folder / "labels.csv").write_text(edit((scenes / "labels.csv").read_text()), "utf-8")
    return folder


@pytest.fixture
def in_tiny_words(shape_scenes, tmp_path):
    """The scenes, with labels that `tiny_model` can read."""
    return edited(shape_scenes, tmp_path / "scenes", lambda t: t.replace(",ring,", ",circle,"))


@pytest.mark.parametrize("world", [{}, {"open_world": True, "min_feasibility": 1}], ids=str)
def test_the_objects_named_are_the_served_models(shape_scenes, scene_model, tmp_path, world):
    figures = evaluate(shape_scenes, scene_model, predictions=tmp_path / "p.csv", **world)
    rows, recognizer = defaultdict(list), Recognizer.load(scene_model)
    for row in rows_of(tmp_path / "p.csv"):
        rows[shape_scenes / row["image"]].append(row)
    right = total = 0
    for image, instances in read_dataset(shape_scenes).photos("test").items():
        served = recognizer.recognize(image, regions=True, **world).regions
        written = [
            (
                " ".join([*row["predicted_attributes"].split(";"), name]).strip(),
                row["predicted_box"],
            )
            for row in rows[image]
            if (name := row["predicted_object"])
        ]
        assert sorted(written) == sorted(
            (each.label, " ".join(f"{edge:.4f}" for edge in each.box)) for each in served
        )
        assert sum(bool(row["object"]) for row in rows[image]) == len(instances)
        labelled, named = ({e.composition.object for e in each} for each in (instances, served))
        right, total = right + len(labelled & named), total + len(labelled) + len(named)
    assert 0 < figures.naming.f1 == pytest.approx(200 * right / total)
    assert dict(figures.summary())["Objects named, F1"] == figures.naming.f1


def test_searches_are_scored_on_a_gallerys_ranking(shape_scenes, scene_model, tmp_path):
    dataset = read_dataset(shape_scenes)
    photos = dataset.photos("train")
    labels = SceneLabels(photos.values(), dataset.vocabulary)
    figures = json.loads(evaluate(shape_scenes, scene_model, split="train").model_dump_json())
    assert (figures["scenes"], figures["regions"], figures["images"]) == (True, True, len(photos))
    with Gallery.open(tmp_path, scene_model) as gallery:
        gallery.add_many([Upload(str(row), path.read_bytes()) for row, path in enumerate(photos)])
        for kind in ("object", "phrase", "two_phrases"):
            precisions = []
            for query in labels.queries(kind):
                rows = [int(hit.image.id) for hit in gallery.search(query.text, top_k=1000).hits]
                hits = [query.relevant[row] for row in rows if query.judged[row]]
                precisions.append(fmean(fmean(hits[: at + 1]) for at, x in enumerate(hits) if x))
            assert figures["search"][kind]["map"] == pytest.approx(100 * fmean(precisions), abs=0.5)


def test_a_model_without_regions_is_scored_on_whole_photos(in_tiny_words, tiny_model, tmp_path):
    path = tmp_path / "p.csv"
    figures = evaluate(in_tiny_words, tiny_model, predictions=path)
    assert not figures.regions
    assert any("scored on whole photos" in note for note in figures.notes)
    boxes = [parse_box(row["predicted_box"]) for row in rows_of(path) if row["predicted_box"]]
    recognizer, photos = Recognizer.load(tiny_model), read_dataset(in_tiny_words).photos("test")
    named = [recognizer.recognize(path).predictions[0].composition.object for path in photos]
    # An object that the labels never name is not judged.
    assert boxes == [WHOLE for name in named if name in ("square", "circle")] != []
    assert figures.search["object"].map > 0


def test_either_kind_of_result_is_written_over_by_the_other(
    shapes, in_tiny_words, tiny_model, tmp_path
):
    files = {"predictions": tmp_path / "p.csv", "report": tmp_path / "r.html"}
    for dataset in (in_tiny_words, shapes, in_tiny_words):
        evaluate(dataset, tiny_model, **files)
        assert ("box" in rows_of(files["predictions"])[0]) == (dataset == in_tiny_words)


def test_aliases_score_the_same(shape_scenes, scene_model, tmp_path):
    plain, aliased = (
        evaluate(edited(shape_scenes, tmp_path / name, edit), scene_model)
        for name, edit in (("plain", str), ("aliased", lambda t: t.replace(",red", ",crimson", 20)))
    )
    assert plain.model_dump(exclude={"notes"}) == aliased.model_dump(exclude={"notes"})


def test_the_report_draws_boxes_and_users_words_stay_text(shape_scenes, scene_model, tmp_path):
    name = "=<script>x</script>"
    dataset = edited(shape_scenes, tmp_path, lambda text: text.replace(",ring,", f",{name},"))
    files = {"predictions": tmp_path / "p.csv", "report": tmp_path / "r.html"}
    figures = evaluate(dataset, scene_model, **files)
    assert figures.objects[name].recall == 0
    assert figures.notes[-1].endswith(f"count as wrong, as do searches for it: {name}.")
    assert f"'{name}" in {row["object"] for row in rows_of(files["predictions"])}
    page = files["report"].read_text("utf-8")
    assert "<script" not in page
    assert "=&lt;script&gt;x&lt;/script&gt; → missed" in page
    assert all(link.startswith("data:") for link in re.findall(r'(?:src|href)="([^"]*)', page))
    for part in page.split("<h2>Objects found")[1].split("<h2>Search"):
        assert re.search(r'class="box" style="left: [\d.]+%[^"]*"><span>\w', part)
        assert 'class="box label"' in part


def test_labels_and_answers_pair_by_box_and_without_boxes_by_their_words():
    red, blue, hat = (
        Composition(("red",), "bag"),
        Composition(("blue",), "bag"),
        Composition((), "hat"),
    )
    left, right = (0, 0, 0.5, 1), (0.5, 0, 1, 1)
    answers = [Region(blue, 0.9, left), Region(red, 0.8, right), Region(red, 0.7, WHOLE)]
    boxed = pair_up([Instance(red, left), Instance(hat), Instance(blue, right)], answers)
    assert [(each.answer, each.overlap, each.correct) for each in boxed] == [
        (answers[0], 1, False),
        (None, None, False),
        (answers[1], 1, False),
        (answers[2], None, False),
    ]
    loose = pair_up([Instance(red), Instance(blue)], answers[:2])
    assert [(each.answer, each.correct) for each in loose] == [(answers[1], 1), (answers[0], 1)]
