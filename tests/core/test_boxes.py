import pytest

from composight.errors import InvalidInputError
from composight.images.boxes import overlap, parse_box


@pytest.mark.parametrize(
    "text",
    [
        "0.1 0.25 0.5 1",
        "0.1,0.25,0.5,1",
        " [0.1, 0.25, 0.5, 1.0] ",
        "0,1 0,25 0,5 1",
        "0,1;0,25;0,5;1",
    ],
)
def test_a_box_is_read_as_people_write_it(text):
    assert parse_box(text) == (0.1, 0.25, 0.5, 1)


@pytest.mark.parametrize(
    "text", ["", "0.1 0.2 0.5", "10 20 200 300", "0.5 0 0.5 1", "0 0 nan 1", "a b c d", "0 1 1 0"]
)
def test_what_is_no_box_is_refused_with_an_example(text):
    with pytest.raises(InvalidInputError, match="fractions of the photo"):
        parse_box(text)


def test_overlap_is_intersection_over_union():
    others = [(0, 0, 0.5, 1), (0.25, 0, 0.75, 1), (0.5, 0, 1, 1), (0.8, 0.8, 1, 1)]
    assert overlap((0, 0, 0.5, 1), others).tolist() == pytest.approx([1, 1 / 3, 0, 0])
