"""What a person entered, as text or as a label, beside what the picture shows."""

import pytest

from composight.vocabulary.customisation import AddedWord
from composight_index import Filter, Upload
from tests.index.galleries import ids, instance, only, settle
from tests.shapes import draw

on_both = only("embedded", "scaled")

SHOP = {
    "a/IMG_0042.png": ("red circle", "Fossil", "FS-4735", "Grant chronograph"),
    "fossil-bar.png": ("green bar", "Fossil", "FS-4736", "Strap for a circle"),
    "acme.png": ("red circle", "Acme", "AC-1", "Café crème"),
    "acme-blue.png": ("blue circle", "Acme", "AC-12", "Everyday"),
    "cross.png": ("green cross", "Bolt & Nut", 90210, "Chronographs' case"),
}


@pytest.fixture
def shop(gallery):
    gallery.add_many(
        [
            Upload(id, draw(*look.split(), seed=id), {"brand": brand, "sku": sku, "title": title})
            for id, (look, brand, sku, title) in SHOP.items()
        ]
    )
    settle(gallery)
    return gallery


def matches(shop, text, **options):
    result = shop.search(text, top_k=100, **options)
    assert result.total == sum(hit.score >= result.match_score for hit in result.hits)
    return ids(result)[: result.total]


@on_both
def test_codes_names_and_brands_are_found(shop):
    for text in ("FS-4735", "fs4735", "img_0042.png", "Grant Chronograph"):
        assert ids(shop.search(text))[0] == "a/IMG_0042.png"
    assert matches(shop, "AC-1") == ["acme.png"]
    assert matches(shop, "90210") == matches(shop, "bolt & nut") == ["cross.png"]
    assert ids(shop.search("cafe creme"))[0] == "acme.png"
    assert set(ids(shop.search("chronograph", top_k=2))) == {"a/IMG_0042.png", "cross.png"}

    result = shop.search("Fossil red circle")
    assert (result.text_words, result.suggestions) == (("fossil",), {})
    assert matches(shop, "Fossil red circle") == ["a/IMG_0042.png"]
    assert ids(shop.search("Fossil circle"))[0] == "a/IMG_0042.png"
    assert set(matches(shop, "circle not Fossil")) == {"acme.png", "acme-blue.png"}
    assert set(matches(shop, "Acme")) == {"acme.png", "acme-blue.png"}

    shop.images.update("acme.png", {"brand": "Fossil"})
    shop.delete("a/IMG_0042.png")
    assert matches(shop, "Fossil red circle") == ["acme.png"]


@only("embedded")
def test_a_word_that_no_text_had_is_found_once_another_process_writes_it(shop, open_gallery):
    assert shop.search("zorbex circle").text_words == ()
    open_gallery().images.update("acme.png", {"brand": "Zorbex"})
    assert matches(shop, "zorbex circle") == ["acme.png"]


@on_both
def test_a_brand_may_be_misspelt_typed_in_part_or_hold_a_colour(shop):
    shop.images.update("acme-blue.png", {"brand": "Red Tape"})
    shop.images.update("acme.png", {"brand": "United Colors of Benetton"})
    assert matches(shop, "Red Tape circle") == ["acme-blue.png"]
    assert set(matches(shop, "circle not Red Tape")) == {"a/IMG_0042.png", "acme.png"}
    assert shop.search("Red Tape circle").hits[0].score > 0.9
    assert matches(shop, "benetton circle") == matches(shop, "Beneton circle") == ["acme.png"]
    assert shop.search("Beneton circle").query.corrections == {"beneton": "benetton"}
    assert shop.search("unite circle").query.corrections == {}


@on_both
def test_the_syntax_of_full_text_queries_is_only_text(shop):
    for text in ('"Acme', "Acme*", "(Acme:", "Acme' --", "Acme \\"):
        assert set(ids(shop.search(text, top_k=2))) == {"acme.png", "acme-blue.png"}


@on_both
def test_a_confirmed_label_decides_at_once(shop, open_gallery):
    replica = open_gallery()
    shop.labels.set("acme.png", ["yellow"], "bar", confirmed=False)
    assert "acme.png" in matches(replica, "red circle")

    shop.labels.set("acme.png", ["yellow"], "bar")
    best = replica.search("yellow bar").hits[0]
    assert (best.image.id, best.score) == ("acme.png", 1)
    assert matches(replica, "red circle") == ["a/IMG_0042.png"]
    assert "acme.png" in matches(replica, "shapes not red")
    assert ids(replica.search(filter=Filter(["yellow"], ["shapes"]))) == ["acme.png"]
    assert ids(replica.search(filter=Filter(labelled=True))) == ["acme.png"]
    assert replica.facets().objects == {"circle": 2, "bar": 2, "cross": 1}

    shop.labels.delete("acme.png")
    assert "acme.png" in matches(replica, "red circle")
    assert replica.facets().objects == {"circle": 3, "bar": 1, "cross": 1}


@on_both
def test_an_added_word_searches_filters_and_counts(shop):
    shop.add_word(AddedWord("velcro", "attribute"))
    for id, (look, *_) in SHOP.items():
        colour, object = look.split()
        shop.labels.set(id, [colour, *["velcro"] * (id == "cross.png")], object)
    assert matches(shop, "velcro") == ids(shop.search(filter=Filter(["velcro"]))) == ["cross.png"]
    assert shop.facets().attributes["velcro"] == 1


@only("embedded")
def test_each_phrase_needs_a_labelled_object_of_its_own(open_gallery, scene_model):
    gallery = open_gallery(scene_model)
    labels = {"both": ("red ring", "blue square"), "swapped": ("blue ring", "red square")}
    for id, own in {**labels, "one": ("red ring",)}.items():
        gallery.put(id, draw("green", "bar", seed=id))
        gallery.labels.set_instances(id, list(map(instance, own)))
    assert matches(gallery, "red ring and blue square") == ["both"]
    assert matches(gallery, "ring without a square") == ["one"]
    assert gallery.facets().objects == {"ring": 3, "square": 2}
