from composight_index import Filter
from tests.index.galleries import fill, ids, only, picture


def labels(gallery):
    return {
        label.id: ([each.composition.label for each in label.instances], label.confirmed)
        for label in gallery.labels.page().items
    }


@only("embedded", "postgres")
def test_a_product_table_labels_the_gallery_and_a_bad_row_fails_alone(gallery, tmp_path):
    fill(gallery, 5)
    (tmp_path / "renamed.png").write_bytes(picture(2))
    (table := tmp_path / "products.csv").write_text(
        "id;image;Product type;Color;Small;Price\n"
        "71;0.png;Bar;Crimson;yes;5\n72;0.png;Bar;Red;yes;6\n73;.\\1.png;Cross;Blue;;5\n"
        "74;renamed.png;Circle;;;5\n75;3.png;Bar;Red;;5\n75;3.png;Bar;Teal;;5\n"
        "76;gone.png;Bar;Red;;5\n77;4.png;;Red;;5\n"
    )
    report = gallery.labels.import_file(table)
    assert labels(gallery) == {
        "0.png": (["red small bar"], True),
        "1.png": (["blue cross"], True),
        "2.png": (["circle"], True),
    }
    assert [(each.id, each.message[:21]) for each in report.failures] == [
        ("3.png", "Row 7: 'teal' is not "),
        ("gone.png", "Row 8: the gallery ha"),
        ("4.png", "Row 9: the object cel"),
    ]
    assert ids(gallery.search(filter=Filter(("blue",), labelled=True))) == ["1.png"]
    again = gallery.labels.import_text(table.read_text())
    assert (report.labelled, again.labelled, again.unchanged, len(again.failures)) == (3, 0, 2, 4)


@only("embedded")
def test_an_export_that_comes_back_confirms_only_what_a_person_did(gallery, tmp_path):
    fill(gallery, 3)
    gallery.export(table := tmp_path / "all.csv")
    gallery.labels.set("2.png", ["small"], "cross")
    table.write_text(table.read_text().replace("false\n", "TRUE\n", 1))
    report = gallery.labels.import_file(table)
    assert (report.labelled, report.guesses, report.unchanged, report.failures) == (1, 1, 1, ())
    assert [confirmed for _, confirmed in labels(gallery).values()] == [True, False, True]
    assert labels(gallery)["2.png"][0] == ["small cross"]
