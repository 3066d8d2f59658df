import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

import composight
from composight import AddedWord, Composition, Customisation, PairRule, Recognizer
from composight.errors import ConflictError, FormatVersionError, InvalidInputError, ModelError
from tests.shapes import draw

RED_CIRCLE = draw("red", "circle", seed=50)


@pytest.fixture(scope="module")
def recognizer(tiny_model):
    return Recognizer.load(tiny_model)


def labels(recognition):
    return [prediction.label for prediction in recognition.predictions]


def test_the_public_names_are_all_there():
    assert composight.__all__ == [
        *("AddedWord", "Alias", "ComposightError", "Composition", "Confidence", "Customisation"),
        *("PairRule", "Prediction", "Query", "Recognition", "Recognizer", "Region", "Vocabulary"),
    ]
    assert all(hasattr(composight, name) for name in composight.__all__)


def test_recognition_never_imports_torch(tiny_model, shapes):
    code = (
        "import sys; from composight import Recognizer;"
        "print(Recognizer.load(sys.argv[1]).recognize(sys.argv[2]).predictions[0].label,"
        "'torch' in sys.modules)"
    )
    command = [sys.executable, "-c", code, tiny_model, shapes / "images/green-bar-0.png"]
    assert subprocess.check_output(command, text=True).strip() == "green bar False"


@pytest.mark.parametrize("open_world", [False, True])
def test_a_composition_with_no_training_image_is_recognised(recognizer, open_world):
    answer = recognizer.recognize(draw("red", "cross", seed=50), open_world=open_world)

    best = answer.predictions[0]
    assert (best.label, best.origin) == ("red cross", "unseen")
    assert (answer.attributes[0].name, answer.objects[0].name) == ("red", "cross")
    scores = [each.score for each in answer.predictions]
    assert scores == sorted(scores, reverse=True)
    assert 0.5 < best.probability <= sum(each.probability for each in answer.predictions) <= 1


def test_probabilities_do_not_depend_on_how_many_are_asked_for(recognizer):
    one, all_of_them = (recognizer.recognize(RED_CIRCLE, top_k=k) for k in (1, 1000))
    assert one.predictions == all_of_them.predictions[:1]
    assert len(all_of_them.predictions) == 24


def test_a_saved_composition_joins_the_closed_world(recognizer):
    saved = Composition(("blue", "red"), "circle")
    stale = Composition(("mauve",), "circle")
    customised = recognizer.customised(Customisation(compositions=(saved, stale)))

    found = {p.composition: p for p in customised.recognize(RED_CIRCLE, top_k=99).predictions}

    assert (found[saved].origin, found[saved].feasibility) == ("new", 1)
    assert len(found) == 25
    assert "red blue circle" not in labels(recognizer.recognize(RED_CIRCLE, top_k=99))


def test_the_mask_keeps_only_what_is_feasible_enough(recognizer):
    def origins(threshold):
        answer = recognizer.recognize(
            RED_CIRCLE, top_k=99, open_world=True, min_feasibility=threshold
        )
        assert all(each.feasibility >= threshold for each in answer.predictions)
        return {each.origin for each in answer.predictions}

    assert origins(1) == {"seen"}
    assert origins(-1) == {"seen", "unseen"}


def test_users_allow_and_forbid_pairs(recognizer):
    rules = (PairRule("red", "circle", False), PairRule("blue", "bar", True))
    ruled = recognizer.customised(Customisation(rules=rules))

    def found(**options):
        return labels(ruled.recognize(RED_CIRCLE, top_k=99, **options))

    assert "red circle" not in found() + found(open_world=True)
    assert "red circle" in found(open_world=True, min_feasibility=-1)
    assert "blue bar" in found(open_world=True, min_feasibility=1)
    assert recognizer.feasibility(Composition(("red",), "circle")) == 1


@pytest.mark.parametrize("fixture", ["tiny_model", "released_model"])
def test_added_words_enter_recognition_and_take_their_share_from_all(fixture, request):
    recognizer = Recognizer.load(request.getfixturevalue(fixture))
    words = (
        AddedWord("Purple", "attribute", "colour"),
        AddedWord("shiny", "attribute"),
        AddedWord("star", "object"),
    )
    wider = recognizer.customised(Customisation(words=words))

    before, after = (
        {
            p.label: p.score
            for p in each.recognize(RED_CIRCLE, top_k=999, open_world=True).predictions
        }
        for each in (recognizer, wider)
    )

    assert len(after) == 5 * 2 * 2 * 4 - 5 * 4  # All but the sets of three attributes.
    assert {"purple star", "red shiny circle"} <= set(after)
    changes = [after[label] - score for label, score in before.items() if "circle" in label]
    assert max(changes) < 1e-3
    assert np.ptp(changes) < 1e-3
    objects = wider.recognize(RED_CIRCLE).objects
    assert "star" in [each.name for each in objects]
    rest = wider.recognize(RED_CIRCLE).none
    assert sum(each.probability for each in objects) + rest == pytest.approx(1, abs=2e-4)


@pytest.mark.parametrize(
    ("word", "error", "cause"),
    [
        (AddedWord("Crimson", "attribute"), ConflictError, "already a known attribute"),
        (AddedWord("?!", "object"), InvalidInputError, "letter or digit"),
        (AddedWord("x" * 65, "object"), InvalidInputError, "at most 64"),
        (AddedWord("teal", "attribute", "hue"), InvalidInputError, "The groups are: colour, size"),
    ],
)
def test_a_word_that_cannot_be_added_says_why(recognizer, word, error, cause):
    with pytest.raises(error, match=cause):
        recognizer.check_word(word)


def test_words_need_a_text_tower(other_backbone_model):
    with pytest.raises(InvalidInputError, match="no text tower"):
        Recognizer.load(other_backbone_model).check_word(AddedWord("star", "object"))


@pytest.mark.parametrize(
    "options", [{"top_k": 0}, {"top_k": 1001}, {"min_feasibility": float("nan")}]
)
def test_a_bad_parameter_is_named(recognizer, options):
    with pytest.raises(InvalidInputError, match=next(iter(options))):
        recognizer.recognize(RED_CIRCLE, **options)


@pytest.mark.parametrize(
    "name",
    ["manifest.json", "visual.onnx", "composer.onnx", "arrays.safetensors", "backbone/image.onnx"],
)
@pytest.mark.parametrize("harm", ["cut", "removed"])
def test_a_damaged_model_folder_names_the_file(tiny_model, tmp_path, name, harm):
    file = shutil.copytree(tiny_model, tmp_path / "model") / name
    file.write_bytes(file.read_bytes()[:100]) if harm == "cut" else file.unlink()

    with pytest.raises(ModelError, match=file.name):
        Recognizer.load(tmp_path / "model").recognize(RED_CIRCLE)


def test_a_newer_model_format_is_refused(tmp_path):
    (tmp_path / "manifest.json").write_text(json.dumps({"format_version": 3}))
    with pytest.raises(FormatVersionError, match="Upgrade Composight"):
        Recognizer.load(tmp_path)
