import json

import numpy as np
import pytest
from PIL import Image

from composight import images
from composight.errors import DatasetError
from composight_training.datasets import check_dataset, read_dataset
from composight_training.datasets.coco.document import MAX_BYTES

BOX = (0.1, 0.2, 0.4, 0.6)


def document(name="a.jpg", photo=(), **annotation):
    return {
        "images": [{"id": 1, "file_name": name, "width": 100, "height": 50, **dict(photo)}],
        "categories": [{"id": 0, "name": "things"}, {"id": 7, "name": "Tote_Bag"}],
        "annotations": [{"image_id": 1, "category_id": 7, "bbox": [10, 10, 30, 20], **annotation}],
    }


@pytest.fixture
def write(tmp_path):
    def write(name, content=None, orientation=1):
        """JSON, or a photo with a white patch where `document` has its box."""
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is not None:
            path.write_text(content if isinstance(content, str) else json.dumps(content))
            return path
        photo, exif = Image.new("L", (100, 50)), Image.Exif()
        photo.paste(255, (10, 10, 40, 30))
        exif[0x0112] = orientation
        photo.save(path, exif=exif)
        return path

    return write


@pytest.mark.parametrize(
    ("file", "name", "photo", "split"),
    [
        ("annotations/instances_val2017.json", "a.jpg", "val2017/a.jpg", "val"),
        ("annotations/instances_test2017.json", "a.jpg", "images/test2017/a.jpg", "test"),
        ("annotations/instances_default.json", "a.jpg", "images/default/a.jpg", "train"),
        ("annotations/instances_Validation.json", "x/a.jpg", "images/x/a.jpg", "val"),
        ("result.json", "images\\a.jpg", "images/a.jpg", "train"),
        ("result.json", "/data/upload/3/a%20b.jpg", "images/a b.jpg", "train"),
        ("valid/_annotations.coco.json", "a.jpg", "valid/a.jpg", "val"),
    ],
)
def test_each_tools_export_reads_as_a_folder_or_a_file(write, tmp_path, file, name, photo, split):
    write("notes.json", {"images": 3})
    image, path = write(photo), write(file, document(name))
    dataset = read_dataset(tmp_path)
    [sample] = dataset.samples
    assert (sample.image, sample.box, sample.split) == (image, BOX, split)
    assert dataset.vocabulary.objects == ("tote bag",)
    assert read_dataset(path).samples == dataset.samples


def test_files_of_several_splits_may_use_the_same_ids_and_names(write, tmp_path):
    for split in ("train", "val"):
        write(f"annotations/instances_{split}2017.json", document())
        write(f"annotations/person_keypoints_{split}2017.json", document())
        write(f"{split}2017/a.jpg")
    found = [(each.image.parent.name, each.split) for each in read_dataset(tmp_path).samples]
    assert found == [("train2017", "train"), ("val2017", "val")]


def test_without_split_names_photos_are_held_out(write):
    content = document()
    content["images"] = [{**content["images"][0], "id": n, "file_name": f"{n}"} for n in range(9)]
    content["annotations"] = [{**content["annotations"][0], "image_id": f"{n}"} for n in range(8)]
    dataset = read_dataset(write("result.json", content))
    assert [len(dataset.photos(name)) for name in ("train", "val", "test")] == [6, 1, 1]
    assert "Images with no annotation were left out: 1." in dataset.notes
    with pytest.raises(DatasetError, match=r"is left out. The file cannot be read"):
        check_dataset(dataset)


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
def test_a_box_on_a_photo_as_stored_is_turned_upright_with_it(write, orientation):
    upright = images.decode(write("a.jpg", orientation=orientation))
    patch = upright.convert("L").point(lambda value: 255 * (value > 128)).getbbox()
    [sample] = read_dataset(write("result.json", document())).samples
    assert sample.box == pytest.approx(np.divide(patch, upright.size * 2))


@pytest.mark.parametrize("size", [(50, 100), (None, None)])
def test_a_box_on_the_upright_photo_stays(write, size):
    write("a.jpg", orientation=6)
    content = document(photo=zip(("width", "height"), size, strict=True), bbox=[5, 20, 15, 40])
    assert read_dataset(write("result.json", content)).samples[0].box == BOX


@pytest.mark.parametrize(
    ("content", "box", "note"),
    [
        (document(photo={"width": 200, "height": 100}, bbox=[20, 20, 60, 40]), BOX, ""),
        (document(bbox=["40", "30", "-30", "-20"]), BOX, ""),
        (document(bbox=[15, 5, 20, 30], attributes={"rotation": 90.0}), BOX, ""),
        (document(bbox=[-3, 25, 200, 26]), (0, 0.5, 1, 1), ""),
        (document(bbox=[]), None, ""),
        (document(iscrowd=1), None, "Crowds"),
        (document(bbox=[120, 0, 5, 5]), None, "cover no part"),
        (document(photo={"width": 50, "height": 100}), None, "swapped"),
    ],
)
def test_awkward_boxes(write, content, box, note):
    write("a.jpg")
    dataset = read_dataset(write("result.json", content))
    assert dataset.samples[0].box == box
    assert note in " ".join(dataset.notes)


def test_cvats_attributes_become_words_in_groups(write):
    content = document()
    content["annotations"] = [
        {**content["annotations"][0], "category_id": category, "attributes": attributes}
        for category, attributes in [
            (7, {"Colour": "Navy_Blue", "strap": "long", "striped": True, "occluded": True}),
            (7, {"Colour": "__undefined__", "striped": "false", "price": 12.5}),
            (0, {"Colour": "red."}),
            (0, ["shiny"]),
        ]
    ]
    dataset = read_dataset(write("result.json", content))
    labels = ["navy blue long striped tote bag", "tote bag", "red things", "shiny things"]
    assert [each.composition.label for each in dataset.samples] == labels
    groups = dataset.vocabulary.attribute_groups
    assert {name: (group.pick, *group.values) for name, group in groups.items()} == {
        "colour": ("one", "navy blue", "red"),
        "strap": ("at-most-one", "long"),
        "other": ("any", "shiny", "striped"),
    }
    assert "skipped: price" in " ".join(dataset.notes)
    assert "vocabulary.yaml" not in " ".join(dataset.notes)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps(document())[:-20], "not valid JSON"),
        ([{"annotations": [], "data": {}}], "not COCO JSON"),
        (document(image_id=2), "item 1: none of the `images` has the id 2"),
        (document(category_id=3), "item 1: none of the `categories` has the id 3"),
        (document(bbox=[1, 2, 3]), "annotations > item 1 > bbox"),
        (document(bbox=[1, 2, float("nan"), 4]), "finite"),
        (document(bbox=[0.1, 0.2, 0.3, 0.4]), "in fractions"),
        ({**document(), "annotations": []}, "has no annotations"),
        ({**document(), "images": document()["images"] + document("b")["images"]}, "two images"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(write, tmp_path, content, cause):
    write("annotations/instances_default.json", content)
    with pytest.raises(DatasetError, match=cause):
        read_dataset(tmp_path)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(DatasetError, match="over the limit"):
        read_dataset(tmp_path / "huge.json")
