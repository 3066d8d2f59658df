from dataclasses import replace
from itertools import combinations

import pytest
from PIL import Image

from composight.errors import DatasetError
from composight.vocabulary.composition import Composition, Instance
from composight_training.datasets import check_dataset, read_dataset, usable_samples
from tests.needs import shared_data

BOXED = """\
image,attributes,object,box,split
1.png,red,bag,0.1 0.2 0.5 0.9,train
2.png,blue,coat,0 0 1 1,val
1.png,,coat,,train
"""
VOCABULARY = "attributes: {colour: {pick: one, values: [red, blue]}}\nobjects: [bag, coat]"


@pytest.fixture
def read(tmp_path):
    (tmp_path / "vocabulary.yaml").write_text(VOCABULARY)
    for number in range(1, 4):
        Image.new("RGB", (16, 16), (number, 0, 0)).save(tmp_path / f"{number}.png")

    def read(text, seed=0):
        (tmp_path / "labels.csv").write_text(text)
        return read_dataset(tmp_path, seed)

    return read


def table(rows):
    return "\n".join(["image,attributes,object", *rows])


def test_an_image_has_a_row_for_each_object(read, tmp_path):
    dataset = read(BOXED)
    assert dataset.has_scenes
    assert dataset.photos("train") == {
        tmp_path / "1.png": (
            Instance(Composition(("red",), "bag"), (0.1, 0.2, 0.5, 0.9)),
            Instance(Composition((), "coat")),
        )
    }
    assert list(dataset.photos()) == [tmp_path / "1.png", tmp_path / "2.png"]
    assert "3 objects in 2 images, 2 of them with a box" in dataset.notes[0]


def test_only_in_scenes_is_a_missing_value_unknown(read):
    assert read(BOXED).vocabulary.attribute_groups["colour"].pick == "one"
    single = read(table(["1.png,red,bag", "2.png,,coat"]))
    assert single.vocabulary.attribute_groups["colour"].pick == "at-most-one"


@pytest.mark.parametrize(
    "text",
    [
        BOXED.replace("0.1 0.2 0.5 0.9", '"[0.1, 0.2, 0.5, 0.9]"').replace("coat,,", "coat,[],"),
        BOXED.replace(",", ";").replace("0.", "0,"),
        BOXED.replace("box", " Box ").replace("coat,,", "coat,N/A,"),
    ],
)
def test_boxes_as_people_save_them(read, text):
    assert read(text) == read(BOXED)


@pytest.mark.parametrize("box", ["10 20 50 90", "0.1 0.2 0.5", "0.5 0.2 0.1 0.9", "left"])
def test_a_bad_box_is_refused_by_row(read, box):
    with pytest.raises(DatasetError, match=f"row 2: '{box}' is not a box. .*fractions"):
        read(BOXED.replace("0.1 0.2 0.5 0.9", box))


def test_a_column_of_carton_numbers_is_not_boxes(read):
    assert not read("image,attributes,object,box\n1.png,red,bag,A-12\n2.png,red,bag,7").has_scenes


@pytest.mark.parametrize(
    ("images", "several", "scenes"),
    [(4, 1, False), (20, 4, False), (100, 10, False), (2, 2, True), (20, 5, True), (100, 11, True)],
)
def test_without_boxes_a_few_slips_do_not_make_scenes(read, images, several, scenes):
    rows = [f"{n}.png,red,bag" for n in range(images)]
    dataset = read(table([*rows, *(f"{n}.png,blue,coat" for n in range(several))]))
    assert dataset.has_scenes == scenes
    assert replace(dataset, read_as_scenes=None).has_scenes == scenes
    assert ("read as scenes" if scenes else f"differ: {several} of {images}") in dataset.notes[0]
    assert dataset.with_samples(dataset.samples[:1]).has_scenes == scenes


def test_repeated_rows_do_not_make_scenes(read):
    dataset = read(table(["1.png,red,bag", "2.png,blue,coat"] * 2))
    assert (dataset.has_scenes, len(dataset.samples), len(dataset.notes)) == (False, 4, 1)


def test_a_made_split_keeps_photos_whole_and_every_word_in_training(read):
    rows = [f"{n}.png,{label}" for n in range(25) for label in ("red,bag", "blue,coat")]
    rows += [f"{n}.png,red,rarity {n}" for n in range(15)]

    def splits(rows, seed):
        dataset = read(table(rows), seed)
        assert {each.object for each in dataset.seen} == set(dataset.vocabulary.objects)
        assert "19 train, 3 val and 3 test images" in dataset.notes[-1]
        return [set(dataset.photos(name)) for name in ("train", "val", "test")]

    assert all(one.isdisjoint(other) for one, other in combinations(splits(rows, 1), 2))
    assert splits(rows, 1) == splits(rows[::-1], 1) != splits(rows, 2)


def test_a_photo_with_rows_in_two_splits_is_held_out_whole(read, tmp_path):
    dataset = read(BOXED.replace("coat,,train", "coat,,test"))
    assert len(dataset.photos("test")[tmp_path / "1.png"]) == 2
    assert not dataset.photos("train")
    assert "several splits" in dataset.notes[1]


def test_the_check_reports_a_photo_once_with_all_its_rows(read, tmp_path):
    (tmp_path / "copy.png").write_bytes((tmp_path / "2.png").read_bytes())
    more = [f"{name}.png,blue,{o},,train\n" for name in ("absent", "copy") for o in ("bag", "coat")]
    dataset = read(BOXED + "".join(more))
    checked, findings = check_dataset(dataset)
    assert checked.samples == dataset.samples[:3]
    assert str(findings[0]).startswith("Rows 5, 6: absent.png is left out.")
    assert str(findings[1]).startswith("Rows 7, 8: copy.png is left out of train.")
    assert usable_samples(dataset, dataset.samples)[1] == findings[:1]


def test_real_scenes_with_no_train_split_can_be_read():
    dataset = read_dataset(shared_data("scenes"))
    assert (len(dataset.photos()), len(dataset.samples)) == (324, 2702)
    assert (dataset.has_scenes, dataset.photos("train")) == (True, {})
