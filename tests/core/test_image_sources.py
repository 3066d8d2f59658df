import io

import numpy as np
import pytest

from composight import images
from composight.errors import ImageError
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
