import json
import shlex
from pathlib import Path

from composight.vocabulary.customisation import AddedWord
from composight_index import Gallery
from composight_training.datasets import read_dataset
from tests.shapes import COLOURS, draw

DATA = Path("composight-data")


def label(gallery, seeds, attributes=()):
    for seed in seeds:
        for colour in COLOURS:
            gallery.put(f"{colour}-{seed}", draw(colour, "bar", seed=seed))
            gallery.labels.set(f"{colour}-{seed}", [colour, *attributes], "bar")


def test_labels_are_exported_and_too_few_are_refused(run, tiny_model):
    with Gallery.open(DATA, tiny_model) as gallery:
        label(gallery, [0])
    assert "Wrote 4 labels" in run("export-labels", "out").out
    assert {each.composition.label for each in read_dataset("out").samples} == {
        f"{colour} bar" for colour in COLOURS
    }
    assert "needs 20 confirmed labels, and there are 4" in run("retrain", code=1).err


def test_a_retrained_model_keeps_its_words_and_is_never_judged_on_what_it_learned(run, tiny_model):
    with Gallery.open(DATA, tiny_model) as gallery:
        gallery.add_word(AddedWord("flat", "attribute"))
        label(gallery, range(6), ["flat"])
        old = gallery.recognizer

    result = run("retrain", "--json")
    comparison = json.loads(result.out)
    assert (comparison["trained_on"], comparison["held_out"]) == (19, 5)
    assert comparison["notes"] == []  # The model says which photos it learnt from.
    run(*shlex.split(result.err.rpartition("model: composight ")[2]))

    with Gallery.open(DATA) as gallery:
        new = gallery.recognizer
        assert new.model.id == comparison["new"]["model"]
        assert set(new.model.vocabulary.attributes) == {*old.model.vocabulary.attributes, "flat"}
        assert set(new.compositions) > set(old.compositions)
        # A fifth of 28 is 6, but only these 4 photos are new to this model.
        label(gallery, [100], ["flat"])
        held_out = {each.id for each in gallery.retraining.examples().held_out}
    assert held_out == {f"{colour}-100" for colour in COLOURS}


def test_a_model_that_does_not_name_its_photos_is_compared_with_a_warning(run, released_model):
    with Gallery.open(DATA, released_model) as gallery:
        label(gallery, range(6), [])
    [note] = json.loads(run("retrain", "--json").out)["notes"]
    assert "does not say which photos it was trained on" in note
