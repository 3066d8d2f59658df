import random
from itertools import product

import pytest
from PIL import Image

from composight.errors import DatasetError
from composight.vocabulary.composition import Composition
from composight.vocabulary.vocabulary_file import infer_vocabulary
from composight_training.datasets import check_dataset, read_dataset, usable_samples
from tests.needs import shared_data

CLEAN = """\
image,attributes,object,split
images/1.png,red;striped,t-shirt,train
images/2.png,navy blue,wallet,train
images/3.png,,wallet,val
images/4.png,red,wallet,test
"""
VOCABULARY = """\
attributes:
  colour: {pick: one, values: [red, navy blue]}
  pattern: {pick: at-most-one, values: [striped, checked], applies_to: [tops]}
objects: {tops: [t-shirt], bags: [wallet]}
aliases: {navy: navy blue, tee: t-shirt}
compositions: [{attributes: [red, checked], object: tee}]
"""


def draw(path, shade):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (16, 16), (shade, 0, 0)).save(path)


def labels(samples):
    return [(each.composition.label, each.split) for each in samples]


@pytest.fixture
def read(tmp_path):
    for number in range(1, 5):
        draw(tmp_path / "images" / f"{number}.png", number)

    def read(text, vocabulary=None, seed=0):
        (tmp_path / "labels.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        if vocabulary:
            (tmp_path / "vocabulary.yaml").write_text(vocabulary)
        return read_dataset(tmp_path, seed)

    return read


def test_a_clean_file(read, tmp_path):
    dataset = read(CLEAN, VOCABULARY)
    assert [(each.image.name, each.row) for each in dataset.split("train")] == [
        ("1.png", 2),
        ("2.png", 3),
    ]
    seen = {"red striped t-shirt", "navy blue wallet"}
    assert {each.label for each in dataset.seen} == seen
    assert {each.label for each in dataset.candidates("test")} == seen | {"red wallet"}
    unseen = {"red wallet", "wallet", "red checked t-shirt"}
    assert {each.label for each in dataset.declared} == seen | unseen
    assert read_dataset(tmp_path / "labels.csv") == dataset


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("red;striped", '"red;striped"').replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("image,attributes,object,split", "Image , ATTRIBUTE,Object,Split,,"),
        "Spring photos,,,\n\n" + CLEAN.replace("\n", "\n,,,\n"),
        CLEAN + CLEAN.splitlines()[0],
        CLEAN.replace("images/", "images\\"),
        CLEAN.replace("images/", "C:\\Users\\me\\shop\\images\\"),
        CLEAN.replace("red;striped", '"Striped, Red;"').replace(",val", ",Validation"),
        CLEAN.replace("red;striped", "\"['red', 'striped']\"").replace(",,", ",[],"),
        CLEAN.replace(",,wallet", ",N/A,Wallet."),
        CLEAN.replace("navy blue", "navy").replace("t-shirt", "tee"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, text):
    clean, saved = read(CLEAN, VOCABULARY), read(text)
    assert labels(saved.samples) == labels(clean.samples)
    assert [each.image for each in saved.samples] == [each.image for each in clean.samples]
    assert (saved.vocabulary, saved.declared) == (clean.vocabulary, clean.declared)


def test_a_cell_guarded_against_spreadsheets_is_read_as_its_text(read):
    assert read(CLEAN.replace("images/1", "'=1")).samples[0].image.name == "=1.png"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("attributes", "notes"), "no column named 'attributes'"),
        (CLEAN.replace("split", "object"), "two columns named 'object'"),
        (CLEAN.splitlines()[0], "no rows"),
        (CLEAN.replace("wallet,val", ",val"), "row 4: the object cell is empty"),
        (CLEAN.replace(",val", ","), "row 4: the split cell is empty"),
        ("Title\n\n" + CLEAN.replace("test", "tset"), "row 7: the split 'tset'"),
        (CLEAN.replace(",", ";"), "row 2: it has more cells than the header"),
        (CLEAN.replace("t-shirt", "cap;hat"), "row 2: 'cap;hat' names several objects"),
        (CLEAN.replace("navy", '"navy'), "row 3: .*quote left open"),
        (CLEAN.replace("navy", "\0"), "row 3: .*control character"),
        (CLEAN.replace("red", "écru").encode("cp1252"), "CSV UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(DatasetError, match=cause):
        read(text)


def test_what_is_no_data_set_is_refused(tmp_path):
    draw(tmp_path / "holiday" / "1.png", 1)
    with pytest.raises(DatasetError, match="is not a data set"):
        read_dataset(tmp_path)
    with pytest.raises(DatasetError, match="does not exist"):
        read_dataset(tmp_path / "absent")


def test_the_vocabulary_gives_way_to_the_labels_and_says_so(read):
    text = CLEAN.replace(",,wallet", ",teal;striped;checked,cap").replace("red,", "red;shiny,")
    dataset = read(text, VOCABULARY)
    groups = dataset.vocabulary.attribute_groups
    assert (groups["colour"].pick, groups["colour"].values) == ("one", ("red", "navy blue", "teal"))
    assert (groups["pattern"].pick, groups["pattern"].applies_to) == ("any", ("tops", "other"))
    assert groups["other"].values == ("shiny",)
    for part in ("added: shiny, teal", "added: cap", "became `pick: any`", "also applies to other"):
        assert part in " ".join(dataset.notes)


def test_a_vocabulary_of_aliases_alone(read):
    dataset = read(CLEAN, "aliases: {t-shirt: top, crimson: red}")
    assert dataset.vocabulary.objects == ("top", "wallet")
    assert dataset.vocabulary.resolve("crimson", "attribute") == "red"


def grid(images, split=""):
    cells = product(["red", "blue", "green", "pink"], ["cap", "bag", "cup", "box"], range(images))
    return [f"{a}-{o}-{i}.png,{a},{o},{split}" for a, o, i in cells]


def table(rows):
    return "\n".join(["image,attributes,object,split", *rows])


@pytest.mark.parametrize(("images", "seed"), list(product([1, 2, 10], range(4))))
def test_a_made_split_holds_compositions_out_and_keeps_every_word(read, images, seed):
    dataset = read(table(grid(images)), seed=seed)
    val, test = ({each.composition for each in dataset.split(name)} for name in ("val", "test"))
    assert val - dataset.seen - test
    assert test - dataset.seen - val
    assert bool(val & dataset.seen) == bool(test & dataset.seen) == (images > 1)
    assert infer_vocabulary(dataset.seen) == dataset.vocabulary
    assert len(dataset.split("train")) > len(dataset.samples) / 2


def test_a_made_split_depends_on_the_seed_and_not_on_the_order_of_rows(read):
    def splits(rows, seed):
        return {each.image: each.split for each in read(table(rows), seed=seed).samples}

    assert splits(grid(5), 1) == splits(grid(5)[::-1], 1) != splits(grid(5), 2)


def test_a_missing_val_split_is_taken_from_train(read):
    dataset = read(table([*grid(5, "train"), "x.png,red,cap,test"]))
    assert [each.image.name for each in dataset.split("test")] == ["x.png"]
    assert {each.composition for each in dataset.split("val")} - dataset.seen


def test_a_set_too_small_to_split_is_all_training(read):
    dataset = read(table(["1.png,red,cap,", "2.png,blue,bag,"]))
    assert labels(dataset.samples) == [("red cap", "train"), ("blue bag", "train")]


def test_named_folders(tmp_path):
    for folder in ("train/Navy_Blue_t-shirt", "train/red striped t-shirt", "val/navy blue wallet"):
        draw(tmp_path / folder / "1.PNG", 1)
        (tmp_path / folder / "._1.png").touch()
        (tmp_path / folder / "Thumbs.db").touch()
    draw(tmp_path / "test" / "worn_tote bag" / "1.png", 1)
    (tmp_path / "vocabulary.yaml").write_text(VOCABULARY)
    assert set(labels(read_dataset(tmp_path).samples)) == {
        ("navy blue t-shirt", "train"),
        ("red striped t-shirt", "train"),
        ("navy blue wallet", "val"),
        ("worn tote bag", "test"),
    }


def test_the_fields_layout(tmp_path):
    import torch

    lists = tmp_path / "compositional-split-natural"
    lists.mkdir()
    (lists / "train_pairs.txt").write_text("Faux.Leather Boots.Knee.High\nSuede Sandals\n")
    (lists / "val_pairs.txt").write_text("Suede Sandals\n")
    (lists / "test_pairs.txt").write_text("Suede Boots.Knee.High\nRed Suede Sandals\n\n")
    draw(tmp_path / "images" / "a b" / "1.png", 1)
    entries = [
        {"image": "a_b/1.png", "attr": attribute, "obj": object, "set": split}
        for attribute, object, split in [
            ("Faux.Leather", "Boots.Knee.High", "train"),
            ("Suede", "Sandals", "val"),
            (["Suede", "Red"], "Sandals", "test"),
            ("NA", "Sandals", "train"),
            ("Suede", "Sandals", "NA"),
            ("Wool", "Sandals", "train"),
        ]
    ]
    metadata = tmp_path / "metadata_compositional-split-natural.t7"
    torch.save(entries, metadata)
    dataset = read_dataset(tmp_path)
    assert labels(dataset.samples) == [
        ("faux leather boots knee high", "train"),
        ("suede sandals", "val"),
        ("suede red sandals", "test"),
    ]
    assert dataset.samples[0].image.exists()
    assert Composition(("suede",), "boots knee high") in dataset.candidates("test")
    assert (len(dataset.candidates("val")), len(dataset.candidates("test"))) == (2, 4)

    torch.save([{"image": "1.png"}], metadata)
    with pytest.raises(DatasetError, match="entry 1"):
        read_dataset(tmp_path)
    torch.save([tmp_path], metadata)
    with pytest.raises(DatasetError, match="more than plain data"):
        read_dataset(tmp_path)


def test_the_check_reports_by_row_and_drops_what_cannot_be_used(read, tmp_path):
    draw(tmp_path / "copy.png", 4)
    (tmp_path / "cut.png").write_bytes((tmp_path / "copy.png").read_bytes()[:48])
    more = "absent.png,red,wallet,train\ncut.png,red,wallet,val\ncopy.png,red,wallet,train\n"
    dataset = read(CLEAN.replace("red,wallet", "red,cap") + more, VOCABULARY)
    checked, findings = check_dataset(dataset)
    assert checked.samples == dataset.samples[:4]
    assert dataset.seen - checked.seen == {Composition(("red",), "wallet")}
    expected = [
        "Row 6: absent.png is left out. The file cannot be read",
        "Row 7: cut.png is left out. The PNG image is damaged",
        "Row 8: copy.png is left out of train. It is the same image as images/4.png (row 5)",
        "The attribute 'checked' has no training image.",
        "Row 5: The object 'cap' has no training image.",
    ]
    for finding, start in zip(findings, expected, strict=True):
        assert str(finding).startswith(start)
    assert usable_samples(dataset, dataset.split("val")) == (dataset.samples[2:3], findings[1:2])


def test_the_check_refuses_a_set_without_training_images(read):
    with pytest.raises(DatasetError, match=r"no usable training image. Row 2: photos/1.png"):
        check_dataset(read(CLEAN.replace("images/", "photos/")))


def test_the_catalogues_groups_are_inferred_from_its_labels():
    dataset = read_dataset(shared_data("catalogue"))
    every = [each.composition for each in dataset.samples]

    def exclusive(vocabulary):
        groups = vocabulary.attribute_groups.values()
        return [(group.pick, set(group.values)) for group in groups if group.pick != "any"]

    assert exclusive(infer_vocabulary(every)) == exclusive(dataset.vocabulary)
    for seed in range(10):
        found = exclusive(infer_vocabulary(random.Random(seed).sample(every, 300)))
        assert found[0][0] == "one"
        assert found[0][1] <= set(dataset.vocabulary.attribute_groups["colour"].values)
        for _, values in found:
            assert all(len(values & set(each.attributes)) <= 1 for each in dataset.declared)
