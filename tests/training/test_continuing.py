import subprocess
import sys

import numpy as np
import pytest

from composight import Recognizer
from composight.errors import ConfigError
from composight.model import Model
from composight.vocabulary.vocabulary_file import VocabularyFile
from composight_training.backbones import Backbone
from composight_training.datasets.wider_vocabulary import widened_file
from composight_training.evaluation import evaluate
from composight_training.pipeline import train
from tests.shapes import COLOURS, OBJECTS, draw
from tests.synthetic import VOCABULARY


def labels(folder, rows):
    """Each row is what is drawn, and then the label's attributes and object."""
    folder.mkdir()
    lines = ["image,attributes,object"]
    for seed, (colour, shape, attributes, name) in enumerate(rows, 100):
        (folder / f"{seed}.png").write_bytes(draw(colour, shape, seed=seed))
        lines.append(f"{seed}.png,{attributes},{name}")
    (folder / "labels.csv").write_text("\n".join(lines))
    return folder


def tags(model):
    recognizer = Recognizer(model)
    drawn = [draw(colour, shape, seed=50) for colour in COLOURS for shape in OBJECTS]
    return [recognizer.recognize(each, open_world=True).predictions[0].label for each in drawn]


@pytest.mark.parametrize("fixture", ["tiny_model", "released_model"])
def test_training_goes_on_from_a_model_and_keeps_what_it_knew(fixture, request, tmp_path):
    first = Model.load(request.getfixturevalue(fixture))
    rows = [("green", "circle", "green;shiny", "circle"), ("red", "circle", "red", "circle")] * 10
    second = train(labels(tmp_path / "a", rows), tmp_path / "second", start=first.path)
    rows = [("red", "bar", "red", "bar")] * 5
    third = train(labels(tmp_path / "b", rows), tmp_path / "third", start=second.path)

    before = tags(first)
    for model in (second, third):
        after = tags(model)
        assert after[3] == "green shiny circle"
        assert sum(a == b for a, b in zip(before, after, strict=True)) >= 9
        assert model.fingerprint == first.fingerprint
        assert {*first.manifest.seen} < {*model.manifest.seen}


def test_the_same_photos_again_replace_their_labels(tiny_model, tmp_path):
    wrong = labels(tmp_path / "wrong", [("red", "bar", "blue", "cross")] * 20)
    right = labels(tmp_path / "right", [("red", "bar", "red", "bar")] * 20)
    misled = train(wrong, tmp_path / "misled", start=tiny_model)

    mended = train(right, tmp_path / "mended", start=misled.path)

    direct = train(right, tmp_path / "direct", start=tiny_model)
    features = Backbone.from_model(tiny_model).features(sorted(right.glob("*.png")))
    words = [each.layout.joint_of(each.image_vectors(features)) for each in (mended, direct)]
    np.testing.assert_allclose(*words, atol=1e-3)
    assert tags(misled)[2] != tags(mended)[2] == "red bar"


def test_few_labels_are_all_learnt_and_calibrate_without_torch(tiny_model, tmp_path):
    rows = [(c, s, c, s) for c in COLOURS for s in OBJECTS if (c, s) != ("red", "cross")] * 3
    folder = labels(tmp_path / "few", rows)
    code = (
        "import sys; from composight_training.pipeline import train\n"
        "train(sys.argv[1], sys.argv[2], inherit=sys.argv[3], device='cpu')\n"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, folder, tmp_path / "m", tiny_model], check=True)

    recognizer = Recognizer.load(tmp_path / "m")
    assert recognizer.model.manifest.factorised.calibrated_on == 33
    assert "learnt from" in " ".join(evaluate(folder, tmp_path / "m").notes)
    listed, unlisted = (recognizer.recognize(draw("red", shape)) for shape in ("bar", "cross"))
    assert (listed.predictions[0].label, listed.outside) == ("red bar", None)
    assert unlisted.outside.label == "red cross"
    assert unlisted.predictions[0].probability < unlisted.outside.probability


def test_only_the_default_method_continues(shapes, tiny_model, tmp_path):
    with pytest.raises(ConfigError, match="The method default can"):
        train(shapes, tmp_path / "m", method="cge", start=tiny_model)


def test_new_words_join_the_groups_of_their_fellows():
    file = VocabularyFile.model_validate(
        {
            "attributes": {
                "shade": {"pick": "any", "values": ["red", "blue", "teal"]},
                "sleeve": {"pick": "one", "values": ["long", "short"], "applies_to": ["tops"]},
            },
            "objects": {"tops": ["shirt", "blouse"], "bags": ["tote"]},
        }
    )

    wider = widened_file(VOCABULARY, file)

    groups = wider.attribute_groups()
    assert (groups["colour"].pick, groups["colour"].values[-2:]) == ("one", ("grey", "teal"))
    assert groups["sleeve"].applies_to == ("clothes",)
    assert (wider.objects["clothes"][-1], wider.objects["bags"]) == ("blouse", ("tote",))
