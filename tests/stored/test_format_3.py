"""A data folder of schema revision 0005, with a model of format 2 that has regions.

Never write it again.
"""

import pytest

from composight_index import Filter, Gallery
from composight_training.pipeline import train

ARCHIVE = "format-3.tar.xz"


def test_the_data_folder_opens_whole(data):
    with Gallery.open(data) as gallery:
        assert gallery.images.count() == 3
        assert gallery.images.get("1.png").metadata == {
            "sku": "A-007",
            "brand": "Acme",
            "price": 5.5,
        }
        instances = gallery.labels.get("2.png").instances
        assert [(each.composition.label, each.box) for each in instances] == [
            ("blue ring", (0, 0, 0.5, 0.5)),
            ("red square", (0.5, 0, 1, 0.5)),
        ]
        assert "star" in gallery.recognizer.vocabulary.objects
        assert gallery.search("a008").hits[0].image.id == "2.png"
        assert gallery.search(filter=Filter(metadata={"price": {"lt": 10}})).total == 1


def test_its_regions_give_the_answers_that_they_gave(data):
    with Gallery.open(data) as gallery:
        best = gallery.search("red hoop and blue square").hits[0]
        answer = gallery.recognizer.recognize(gallery.images.file("3.png").data, regions=True)
    assert (best.image.id, best.score) == ("1.png", pytest.approx(0.8055, abs=1e-3))
    assert best.matches[1].box == pytest.approx((0.5, 0.5, 1, 1), abs=0.01)
    assert [each.label for each in answer.regions] == ["green ring"]
    assert answer.predictions[0].score == pytest.approx(-0.43, abs=0.1)


def test_a_photo_that_is_added_again_gets_the_regions_that_it_got(data):
    with Gallery.open(data) as gallery:
        model = gallery.recognizer.model
        pixels = model.encoder.prepare(gallery.images.file("1.png").data)
        plan = gallery.recognizer.planner.plan_scene(
            gallery.recognizer.parser.parse("red hoop and blue square")
        )
        fresh = plan.match(model.scenes(*model.extract(pixels[None]))).scores[0]
    assert model.manifest.recipe.regions.revision == 1
    assert fresh == pytest.approx(0.8055, abs=0.01)


def test_training_continues_from_its_model(data, shapes, tmp_path_factory):
    [old] = (data / "models").iterdir()
    model = train(shapes, tmp_path_factory.mktemp("next") / "model", start=old)
    assert {"ring", "cross"} <= {*model.vocabulary.objects}
    assert model.regions
