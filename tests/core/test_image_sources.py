import io

import numpy as np
import pytest

from composight import Recognizer, images
from composight.errors import ImageError, UnsupportedImageError
from tests.shapes import draw


def test_a_path_an_open_file_and_pixels_give_the_same_picture(tmp_path):
    (path := tmp_path / "a.png").write_bytes(data := draw("red", "bar"))
    pixels = np.asarray(images.decode(data))
    for source in (path, io.BytesIO(data), bytearray(data), pixels, images.decode(data)):
        assert np.array_equal(images.decode(images.as_bytes(source)), pixels)
    assert np.array_equal(images.decode(io.BytesIO(data)), images.decode(pixels))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (io.StringIO("text"), "binary mode"),
        (np.zeros((4, 4, 3)), "float64"),
        (np.zeros((3, 8, 8), np.uint8), r"\(3, 8, 8\)"),
        (7, "type int"),
    ],
)
def test_what_is_not_an_image_is_named(source, cause):
    with pytest.raises(ImageError, match=cause):
        images.decode(source)


def test_a_recognizer_takes_any_source_and_any_list_of_them(tiny_model, tmp_path):
    recognizer, photos = Recognizer.load(tiny_model), [draw("red", "bar"), draw("blue", "circle")]
    (path := tmp_path / "a.png").write_bytes(photos[0])
    pixels = np.stack([np.asarray(images.decode(each)) for each in photos])
    expected = [recognizer.recognize(each, top_k=2) for each in photos]
    with path.open("rb") as file:
        assert recognizer.recognize(file, top_k=2) == expected[0]
    for several in ([path, pixels[1]], pixels, map(io.BytesIO, photos)):
        assert recognizer.recognize(several, top_k=2) == expected
    assert recognizer.recognize([]) == []
    with pytest.raises(UnsupportedImageError, match="at index 1"):
        recognizer.recognize([path, b"text"])

    vectors, texts = recognizer.embed(photos), recognizer.embed_text(["red", "a bar", "blue"])
    assert np.array_equal(vectors[0], recognizer.embed(path))
    assert np.array_equal(texts[1], recognizer.embed_text("a bar"))
    assert (vectors @ texts.T).shape == (2, 3)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
