import json
import shutil
from pathlib import Path

import pytest

from composight.model.manifest import read_manifest


def test_init_makes_a_model_that_tags(run, shapes, tiny_backbone, photos):
    made = run("init", "--out", "model", "--vocabulary", shapes, "--backbone", tiny_backbone)
    assert read_manifest(Path("model")).id in made.out
    assert len(run("tag", photos, "--model", "model").out.splitlines()) == 3


def test_evaluate_prints_percentages_and_writes_its_files(run, shapes, tiny_model):
    figures = json.loads(run("evaluate", shapes, "--model", tiny_model, "--json").out)
    assert all(1 < figures[key] <= 100 for key in ("auc", "seen", "unseen", "hm", "hard", "soft"))
    files = ("--report", "report.html", "--predictions", "predictions.csv")
    opened = ("--open-world", "--min-feasibility", -1)
    assert "AUC" in run("evaluate", shapes, "--model", tiny_model, *opened, *files).out
    assert "<html" in Path("report.html").read_text()
    assert "circle" in Path("predictions.csv").read_text()


@pytest.mark.parametrize(("true", "given"), [("red", "green"), ("green", "red")])
def test_audit_puts_a_wrong_label_first(run, shapes, tiny_model, true, given):
    name = f"{true}-circle-0.png"
    labels = shutil.copytree(shapes, Path("shapes")) / "labels.csv"
    wrong = labels.read_text().replace(f"{name},{true}", f"{name},{given}")
    labels.write_text(wrong)
    row = next(n for n, line in enumerate(wrong.splitlines(), 1) if name in line)
    worst = json.loads(run("audit", "shapes", "--model", tiny_model, "--json").out)[0]
    assert (worst["row"], worst["label"], worst["suggestion"]) == (
        row,
        f"{given} circle",
        f"{true} circle",
    )
    assert name in run("audit", "shapes", "--model", tiny_model, "--limit", 1).out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("train", "nowhere", "--out", "model"), "nowhere"),
        (("train", "nowhere", "--out", "model", "--config", "missing.yaml"), "missing.yaml"),
        (("train", "nowhere", "--out", "model", "--seed", -1), "seed"),
        (("init", "--out", "model", "--vocabulary", "missing.yaml"), "missing.yaml"),
        (("evaluate", "nowhere", "--model", "."), "not a model folder"),
    ],
)
def test_bad_input_gets_a_message(run, arguments, cause):
    assert cause in run(*arguments, code=1).err
