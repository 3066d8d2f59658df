import csv
from pathlib import Path

from composight import Recognizer
from composight.images.boxes import overlap, parse_box
from composight.model.manifest import read_manifest
from composight.vocabulary.composition import Composition, Instance
from composight_index import Gallery
from composight_training.pipeline.zero_shot import init_model
from tests.scenes import QUARTERS, draw_scene, random_labels


def test_tag_gives_a_line_or_a_row_for_each_object(run, scene_model, tiny_model):
    Path("a.png").write_bytes(draw_scene(None, "green square", "red ring"))
    printed = run("tag", "a.png", "--regions", "--model", scene_model).out
    boxes = {label: box for _, label, _, box in (line.split("\t") for line in printed.splitlines())}
    found = Recognizer.load(scene_model).recognize(Path("a.png"), regions=True).regions
    assert list(boxes) == [each.label for each in found]
    assert boxes.keys() >= {"green square", "red ring"}
    assert overlap(parse_box(boxes["red ring"]), QUARTERS[2]) > 0.3

    for options in ([], ["--regions"]):  # One replaces the other.
        run("tag", "a.png", "lost.png", *options, "--model", scene_model, "--out", "tags.csv")
    *rows, lost = csv.DictReader(Path("tags.csv").read_text().splitlines())
    assert {row["label"]: row["box"] for row in rows} == boxes
    assert (lost["image"], lost["box"], bool(lost["error"])) == ("lost.png", "", True)
    assert "add-regions" in run("tag", "a.png", "--regions", "--model", tiny_model).err


def test_only_the_default_method_and_siglip_learn_scenes(
    run, shape_scenes, tiny_backbone, other_backbone_model
):
    train = "train", shape_scenes, "--out", "model"
    assert (
        "method default" in run(*train, "--backbone", tiny_backbone, "--method", "cge", code=1).err
    )
    assert "has no regions" in run(*train, "--inherit", other_backbone_model, code=1).err
    refusal = run("add-regions", "--model", other_backbone_model, "--out", "model", code=1)
    assert "cannot find regions" in refusal.err


def test_a_model_that_the_first_release_cannot_serve_says_so(scene_model, tiny_model):
    assert [read_manifest(each).format_version for each in (tiny_model, scene_model)] == [2, 2]


def test_labels_of_several_objects_teach_the_regions(shape_scenes, tiny_backbone, tmp_path):
    init_model(tmp_path / "model", shape_scenes / "vocabulary.yaml", backbone=tiny_backbone)

    def instances(seed):
        labels = zip(random_labels(seed), QUARTERS, strict=True)
        words = [(label.split(), box) for label, box in labels if label]
        return [Instance(Composition((colour,), shape), box) for (colour, shape), box in words]

    def right(recognizer):
        return sum(
            {each.composition for each in instances(seed)}
            == {
                each.composition
                for each in recognizer.recognize(
                    draw_scene(*random_labels(seed)), regions=True
                ).regions
            }
            for seed in range(500, 530)
        )

    with Gallery.open(tmp_path / "data", tmp_path / "model") as gallery:
        for seed in range(120):
            gallery.put(str(seed), draw_scene(*random_labels(seed), seed=seed))
            gallery.labels.set_instances(str(seed), instances(seed))
        before = right(gallery.recognizer)
        retraining = gallery.retraining
        new = retraining.train(retraining.examples(), "cpu", lambda *_: None).new.model
        gallery.switch(retraining.offered()[new])
        assert right(gallery.recognizer) >= max(before + 10, 15)
