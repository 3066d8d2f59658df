import csv
import json
import re
import shutil
from statistics import fmean

import pytest

from composight import Recognizer
from composight.errors import DatasetError, InvalidInputError
from composight.search.query import Query
from composight_training.backbones import Backbone
from composight_training.datasets import read_dataset
from composight_training.evaluation import evaluate


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def edited(shapes, folder, edit):
    """A copy of the data set, without its vocabulary file and with its labels' text changed."""
    shutil.copytree(shapes / "images", folder / "images")
    (folder / "labels.csv").write_text(edit((shapes / "labels.csv").read_text()), "utf-8")
    return folder


def test_the_json_has_the_protocols_figures_in_percent(shapes, tiny_model):
    evaluation = evaluate(shapes, tiny_model)
    figures = json.loads(evaluation.model_dump_json())
    assert all(20 < figures[key] <= 100 for key in ("auc", "seen", "unseen", "hm", "hard", "soft"))
    assert (figures["images"], figures["candidates"], figures["notes"]) == (52, 22, [])
    assert figures["top_k"]["3"]["unseen"] >= figures["top_k"]["1"]["unseen"] == figures["unseen"]
    assert dict(evaluation.summary())["Hard"] == figures["hard"]
    assert sum(word["images"] for word in figures["objects"].values()) == 52


@pytest.mark.parametrize(
    "world",
    [{}, {"open_world": True}, *({"open_world": True, "min_feasibility": x} for x in (-1, 1))],
    ids=str,
)
def test_the_predictions_are_the_served_models(shapes, other_backbone_model, tmp_path, world):
    figures = evaluate(shapes, other_backbone_model, predictions=tmp_path / "new/p.csv", **world)
    rows, recognizer = rows_of(tmp_path / "new/p.csv"), Recognizer.load(other_backbone_model)
    for row in rows:
        best = recognizer.recognize(shapes / row["image"], **world).predictions[0]
        assert row["served_label"] == best.label
        if world:
            assert float(row["score"]) == pytest.approx(best.score, abs=1e-3)
    for column, figure in (("correct", figures.accuracy), ("soft", figures.soft)):
        assert 100 * fmean(float(row[column]) for row in rows) == pytest.approx(figure, abs=0.01)


def test_a_mask_that_hides_the_truth_counts_as_wrong_and_says_so(shapes, tiny_model):
    lifted, masked = (
        evaluate(shapes, tiny_model, open_world=True, min_feasibility=x) for x in (-1, 1)
    )
    assert (lifted.candidates, masked.candidates) == (24, 18)
    assert lifted.unseen > masked.unseen == 0
    assert "16 images count as wrong" in masked.notes[0]


def test_retrieval_is_scored_on_the_servers_ranking(shapes, other_backbone_model):
    dataset, recognizer = read_dataset(shapes), Recognizer.load(other_backbone_model)
    samples = dataset.split("test")
    features = Backbone.from_model(other_backbone_model).features([s.image for s in samples])
    vectors, labels = recognizer.model.image_vectors(features), [s.composition for s in samples]
    precisions = []
    for query in set(labels) - dataset.seen:
        scores = vectors @ recognizer.plan(Query(query.attributes, query.object)).vector
        ranked = [labels[row] for row in (-scores).argsort()]
        hits = [x.object == query.object and {*query.attributes} <= {*x.attributes} for x in ranked]
        precisions.append(fmean(fmean(hits[: at + 1]) for at, hit in enumerate(hits) if hit))
    unseen = evaluate(shapes, other_backbone_model).retrieval["unseen"]
    assert (unseen.queries, unseen.map) == (4, pytest.approx(100 * fmean(precisions)))


def test_a_model_from_words_alone_takes_seen_and_unseen_from_the_data_set(
    shapes, tiny_backbone, tmp_path
):
    from composight_training.pipeline.zero_shot import init_model

    model = init_model(tmp_path / "model", shapes / "vocabulary.yaml", backbone=tiny_backbone)
    closed = evaluate(shapes, model.path, report=tmp_path / "report.html")
    assert (closed.candidates, closed.served_accuracy) == (22, None)
    assert [each.queries for each in closed.retrieval.values()] == [18, 4]
    evaluate(shapes, model.path, open_world=True, predictions=tmp_path / "p.csv")
    recognizer = Recognizer(model)
    for row in rows_of(tmp_path / "p.csv"):
        assert (
            row["served_label"] == recognizer.recognize(shapes / row["image"]).predictions[0].label
        )


def test_test_rows_alone_and_aliases_score_the_same(shapes, tiny_model, tmp_path):
    def edit(text):
        return re.sub(r".*,(train|val)\n", "", text).replace(",red", ",crimson")

    expected = evaluate(shapes, tiny_model)
    figures = evaluate(edited(shapes, tmp_path, edit), tiny_model)
    assert figures.model_dump(exclude={"notes"}) == expected.model_dump(exclude={"notes"})


def test_unknown_words_count_as_wrong_and_unreadable_images_are_left_out(
    shapes, tiny_model, tmp_path
):
    dataset = edited(shapes, tmp_path, lambda text: text.replace(",bar,", ",beam,"))
    (dataset / "images" / "red-cross-0.png").write_bytes(b"")
    figures = evaluate(dataset, tiny_model, open_world=True)
    assert (figures.images, figures.objects["beam"].accuracy) == (51, 0)
    assert "red-cross-0.png is left out" in " ".join(figures.notes)
    assert "20 images have a word that the model lacks, and count as wrong: beam." in figures.notes


def test_a_split_without_unseen_images_says_that_its_auc_is_undefined(shapes, tiny_model, tmp_path):
    figures = evaluate(shapes, tiny_model, split="train", report=tmp_path / "report.html")
    assert figures.accuracy > 50
    assert "no unseen images" in figures.notes[0]
    assert figures.retrieval["unseen"].map is None


def test_a_data_set_of_other_words_is_refused(shapes, tiny_model, tmp_path):
    dataset = edited(shapes, tmp_path, lambda text: re.sub(r",(bar|circle|cross),", ",dog,", text))
    with pytest.raises(DatasetError, match=r"Every label .* 'dog'"):
        evaluate(dataset, tiny_model)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"split": "holdout"}, "It has: test, train, val"),
        ({"min_feasibility": 0}, "open world"),
        ({"open_world": True, "min_feasibility": float("nan")}, "from -1 to 1"),
        ({"report": "."}, "is a folder"),
    ],
)
def test_a_bad_argument_is_named(shapes, tiny_model, arguments, cause):
    with pytest.raises(InvalidInputError, match=cause):
        evaluate(shapes, tiny_model, **arguments)


def test_the_labels_are_never_overwritten(shapes, tiny_model, tmp_path):
    dataset = edited(shapes, tmp_path, str)
    with pytest.raises(InvalidInputError, match="labels"):
        evaluate(dataset, tiny_model, predictions=dataset / "labels.csv")
    assert rows_of(dataset / "labels.csv") == rows_of(shapes / "labels.csv")


def test_the_report_stands_alone_and_users_words_stay_text(shapes, tiny_model, tmp_path):
    dataset = edited(shapes, tmp_path, lambda text: text.replace(",bar,", ",=<script>x</script>,"))
    evaluate(dataset, tiny_model, report=tmp_path / "r.html", predictions=tmp_path / "p.csv")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "<script" not in page
    assert "=&lt;script&gt;x" in page.split("Commonest confusions")[1].split("<h2>")[0]
    links = re.findall(r'(?:src|href)="([^"]*)', page)
    assert len(links) > 40
    assert all(link.startswith("data:image/jpeg;base64,/9j/") for link in links)
    assert "<polyline" in page
    assert 'title="red circle: seen"' in page
    assert "Strongest graph edges" not in page
    for origin in ("Seen", "Unseen", "New"):
        assert "<figure" in page.split(f"<h3>{origin} queries")[1].split("<h3>")[0]
    assert not any(row["object"].startswith("=") for row in rows_of(tmp_path / "p.csv"))


def test_the_report_shows_the_graph_of_a_model_that_has_one(shapes, released_model, tmp_path):
    evaluate(shapes, released_model, report=tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert page.split("Strongest graph edges")[1].split("<h2>")[0].count("→") == 16


@pytest.mark.parametrize("option", ["report", "predictions"])
def test_only_an_earlier_result_is_written_over(shapes, tiny_model, tmp_path, option):
    path = tmp_path / "result"
    for split in ("test", "val"):
        evaluate(shapes, tiny_model, split=split, **{option: path})
    path.write_text("<!doctype html><title>My shop</title>")
    with pytest.raises(InvalidInputError, match="not an earlier result"):
        evaluate(shapes, tiny_model, **{option: path})
    assert "My shop" in path.read_text()
