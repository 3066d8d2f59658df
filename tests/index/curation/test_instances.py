"""Labels that hold several objects."""

import csv

import pytest
from sqlalchemy import text

from composight.errors import InvalidInputError, UnknownWordError
from composight.vocabulary.composition import Composition, Instance
from composight.vocabulary.customisation import AddedWord
from composight_index.curation.labels import MAX_INSTANCES
from tests.index.galleries import fill, instance, only, picture

LEFT, RIGHT = (0.0, 0.1, 0.5, 0.9), (0.5, 0.25, 1.0, 0.75)
SCENE = (instance("red circle", LEFT), instance("blue small bar", RIGHT), instance("cross"))

embedded = only("embedded")


def exported(gallery, folder):
    export = gallery.labels.export(folder)
    with (folder / "labels.csv").open(newline="") as file:
        return export, list(csv.DictReader(file))


@only("embedded", "postgres")
def test_a_database_of_an_earlier_revision_gains_room_for_them(open_gallery):
    with open_gallery() as gallery:
        fill(gallery, 2)
        old = gallery.labels.set("0.png", ["red"], "bar")
        with gallery._store.database.writing() as write:
            write.execute(text("ALTER TABLE labels DROP COLUMN instances"))
            write.execute(text("ALTER TABLE changes DROP COLUMN revised"))
            for table in ("feeds", "texts", "IF EXISTS texts_index"):
                write.execute(text(f"DROP TABLE {table}"))
            write.execute(text("UPDATE alembic_version SET version_num = '0003'"))

    labels = open_gallery().labels
    labels.set_instances("1.png", [instance("Crimson circle", LEFT), *SCENE[1:]])

    assert labels.get("0.png") == old
    assert [each.instances for each in labels.page().items] == [(instance("red bar"),), SCENE]
    assert labels.get("1.png").composition.label == "red circle"
    assert (labels.defaults("circle"), labels.defaults("bar")) == (("red",), ())


@embedded
def test_setting_one_object_keeps_the_others_and_the_boxes(gallery):
    fill(gallery, 1)
    labels = gallery.labels
    gallery.add_word(AddedWord("star", "object"))
    labels.set_instances("0.png", SCENE)

    assert labels.set("0.png", [], "star").instances == (instance("star", LEFT), *SCENE[1:])
    gallery.remove_word("star", "object")
    assert labels.set("0.png", ["green"], "bar").instances == (
        instance("green bar", RIGHT),
        instance("star", LEFT),
        instance("cross"),
    )
    assert labels.set_instances("0.png", SCENE[2:]).instances == SCENE[2:]


@embedded
def test_a_label_with_a_fault_changes_nothing(gallery):
    fill(gallery, 1)
    before = gallery.labels.set_instances("0.png", SCENE)
    for instances, error, cause in (
        ([], InvalidInputError, "has 0"),
        (SCENE[:1] * (MAX_INSTANCES + 1), InvalidInputError, "1 to 100 objects"),
        ([SCENE[0], instance("bar", (10, 20, 30, 40))], InvalidInputError, "not a box"),
        ([SCENE[0], Instance(Composition((), "circel"))], UnknownWordError, "circel"),
    ):
        with pytest.raises(error, match=cause):
            gallery.labels.set_instances("0.png", instances)
    assert gallery.labels.get("0.png") == before


@embedded
def test_the_export_has_a_row_for_each_object_and_boxes_only_if_needed(gallery, tmp_path):
    fill(gallery, 2)
    gallery.put("copy.png", picture(0))
    gallery.labels.set("copy.png", ["green"], "bar")
    assert "box" not in exported(gallery, tmp_path / "plain")[1][0]

    gallery.add_word(AddedWord("star", "object"))
    gallery.labels.set_instances("0.png", SCENE)
    gallery.labels.set_instances("1.png", [SCENE[0], instance("star")])
    gallery.remove_word("star", "object")
    export, rows = exported(gallery, tmp_path / "scenes")

    assert [(row["id"], row["attributes"], row["object"], row["box"]) for row in rows] == [
        ("0.png", "red", "circle", "0.0 0.1 0.5 0.9"),
        ("0.png", "blue;small", "bar", "0.5 0.25 1.0 0.75"),
        ("0.png", "", "cross", ""),
        ("copy.png", "green", "bar", ""),
    ]
    files = [row["image"] for row in rows]
    assert [files.count(file) for file in files] == [3, 3, 3, 1]
    assert {(export.path / file).read_bytes() for file in files} == {picture(0)}
    assert (export.images, [each.id for each in export.left_out]) == (2, ["1.png"])
