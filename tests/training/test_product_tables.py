"""Labels with a column for each attribute group."""

import pytest

from composight.errors import DatasetError
from composight_training.datasets import read_dataset

PRODUCTS = """\
SKU;Image;Title;Brand;Price;Size;articleType;baseColour;Neck line;Leather;In stock;Split
A1;1.png;A red top;Ode;9,90;M;Top;Red;Crew;no;yes;train
A2;2.png;A blue top;Ode;9,90;M;Top;Navy Blue;Crew;;yes;train
A3;3.png;A belt;Ode;5;XL;Belt;Red/Black;;TRUE;no;val
A4;4.png;Another top;Ode;5;M;Top;Black;Scoop;no;yes;test
A5;5.png;A third top;Ode;5;M;Top;Black;Scoop;no;yes;test
"""


def read(folder, text, vocabulary=None):
    (folder / "labels.csv").write_text(text)
    if vocabulary:
        (folder / "vocabulary.yaml").write_text(vocabulary)
    dataset = read_dataset(folder)
    groups = {n: (g.pick, *g.values) for n, g in dataset.vocabulary.attribute_groups.items()}
    return [each.composition.label for each in dataset.samples], groups, " ".join(dataset.notes)


def test_columns_of_words_become_groups_and_the_others_are_named(tmp_path):
    labels, groups, notes = read(tmp_path, PRODUCTS)
    assert labels[:3] == ["red crew top", "navy blue crew top", "black red leather belt"]
    assert groups == {
        "base colour": ("any", "black", "navy blue", "red"),
        "neck line": ("at-most-one", "crew", "scoop"),
        "fabric": ("at-most-one", "leather"),
    }
    assert "Objects were read from the column 'articleType'" in notes
    assert "left out: SKU, Title, Brand, Price, Size, In stock." in notes


def test_a_vocabulary_chooses_the_columns(tmp_path):
    vocabulary = "attributes:\n  colour: {pick: one, values: [red, black]}\n  brands: []\n"
    labels, groups, _ = read(tmp_path, PRODUCTS.replace("Red/Black", "Red"), vocabulary)
    assert labels[:3] == ["red ode top", "navy blue ode top", "red ode belt"]
    assert groups == {"colour": ("one", "red", "black", "navy blue"), "brands": ("any", "ode")}


def test_a_table_without_words_is_refused(tmp_path):
    with pytest.raises(DatasetError, match="a column for each attribute group"):
        read(tmp_path, "image,object,price\n1.png,top,5\n2.png,top,5\n")
