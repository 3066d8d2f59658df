"""A data folder of schema revision 0003, whose model has checksums. Never write it again."""

import pytest

from composight.errors import ModelError
from composight.model.encoder import TextEncoder
from composight_index import Gallery
from tests.accidents import invert
from tests.index.galleries import count_calls
from tests.shapes import draw
from tests.stored.scores import picture_score

ARCHIVE = "format-2.tar.xz"


def test_the_data_folder_opens_whole(data, monkeypatch):
    read = count_calls(monkeypatch, TextEncoder, "encode")
    with Gallery.open(data) as gallery:
        assert gallery.images.count() == 2
        assert gallery.labels.get("green-circle.png").composition.label == "green circle"
        assert ("star" in gallery.recognizer.vocabulary.objects, read) == (True, [])
        assert gallery.search("blue cross").hits[0].image.id == "blue-cross.png"
        assert picture_score(gallery, "blue-cross.png", "blue cross") == pytest.approx(0.8987, 1e-3)

        assert gallery.images.put("back.png", draw("red", "bar")).image.metadata == {"sku": "007"}
        assert gallery.labels.get("back.png").composition.label == "red bar"


def test_its_checksums_still_tell_damage(data):
    invert(data / "models/65cacfbe64ca/backbone/text.onnx")
    with pytest.raises(ModelError, match="damaged"):
        Gallery.open(data)
