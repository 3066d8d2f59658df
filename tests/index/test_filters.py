"""Filters, sorts, groups and facets, against answers worked out from the metadata itself."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from composight.errors import InvalidInputError
from composight.model.encoder import ImageEncoder
from composight_index import Filter, Upload
from tests.index.galleries import count_calls, ids, only, settle
from tests.shapes import COLOURS, OBJECTS, draw

on_each_index = only("embedded", "compressed", "scaled")


def _product(seed):
    pick = random.Random(seed).choice
    metadata = {
        "price": pick([5, 9.5, 10, 20, 49.99, 50, 80]),
        "sku": f"P{seed // 3}",
        "brand": pick(["Acme", "Bolt", "cask", None]),
        "sizes": pick([[], [38], [38, 44], [41, 41]]),
        "since": f"2025-0{pick([1, 2, 3])}-15",
    }
    return {name: value for name, value in metadata.items() if pick(range(6))}


LOOKS = {f"{i:02}.png": ([*COLOURS][i % 4], OBJECTS[i % 3]) for i in range(36)}
PRODUCTS = {id: _product(id_number) for id_number, id in enumerate(LOOKS)}


@pytest.fixture
def shop(gallery):
    gallery.add_many([Upload(id, draw(*LOOKS[id], seed=id), PRODUCTS[id]) for id in LOOKS])
    settle(gallery)
    return gallery


def where(test, products=PRODUCTS):
    return [id for id, metadata in products.items() if test(metadata)]


def kept(shop, **metadata):
    return ids(shop.search(filter=Filter(metadata=metadata), top_k=100))


@on_each_index
def test_conditions_keep_what_they_say(shop):
    for metadata, test in [
        ({"price": {"gte": 10, "lt": 50}}, lambda m: 10 <= m.get("price", 0) < 50),
        ({"price": {"gt": 10, "lte": "50"}}, lambda m: 10 < m.get("price", 0) <= 50),
        ({"price": {"not": {"gt": 10}}}, lambda m: m.get("price", 0) <= 10),
        ({"brand": {"not": ["Acme", "cask"]}}, lambda m: m.get("brand") in ("Bolt", None)),
        ({"brand": None}, lambda m: m.get("brand", "") is None),
        ({"brand": {"exists": False}}, lambda m: m.get("brand") is None),
        ({"brand": {"exists": True, "not": "Bolt"}}, lambda m: m.get("brand") in ("Acme", "cask")),
        ({"sizes": {"gt": 39, "lt": 43}}, lambda m: 41 in m.get("sizes", [])),
        ({"since": {"gte": "2025-02-15"}}, lambda m: m.get("since", "") >= "2025-02-15"),
    ]:
        assert kept(shop, **metadata) == where(test) != []

    red, blue, bars, either = (
        set(ids(shop.search(filter=filter, top_k=100)))
        for filter in (
            *(Filter(["red"]), Filter(["blue"]), Filter(objects=["bar"])),
            Filter(["crimson", "blue"], without=Filter(objects=["bar"])),
        )
    )
    assert red - bars < either == (red | blue) - bars < red | blue
    assert shop.search(filter=Filter([["red"], ["blue"]])).total == 0
    assert ids(shop.search(filter=Filter(name="3.P"))) == ["03.png", "13.png", "23.png", "33.png"]


@on_each_index
def test_a_count_is_what_its_filter_gives(shop):
    base = Filter(metadata={"price": {"lt": 60}})
    for text, group_by in (("circle", None), ("red or blue", "sku"), ("", None)):
        options = {"group_by": group_by, "top_k": 100, "min_score": 0.3}
        result = shop.search(text, filter=base, facets=True, facet_by=["brand", "sizes"], **options)
        facets = result.facets
        assert 0 < result.total == facets.images == len(result.hits) < len(LOOKS)
        assert facets.parents["object"] == {"shapes": result.total}
        narrowed = [
            *((replace(base, attributes=[word]), n) for word, n in facets.attributes.items()),
            *((replace(base, objects=[word]), n) for word, n in facets.objects.items()),
            *(
                (Filter(metadata={**base.metadata, field: value}), n)
                for field, counts in facets.metadata.items()
                for value, n in counts
            ),
        ]
        assert len(narrowed) > 5
        for filter, count in narrowed[:: 3 if shop.index_kind == "milvus" else 1]:
            assert len(shop.search(text, filter=filter, **options).hits) == count

    circles = shop.search("circle", top_k=1, facets=True)
    assert circles.facets.objects == {"circle": circles.total}
    assert circles.total == shop.search("circle", top_k=1).total > 5
    brands = Counter(each["brand"] for each in PRODUCTS.values() if "brand" in each)
    assert dict(shop.facets(facet_by=["brand"]).metadata["brand"]) == brands


@on_each_index
def test_sorted_and_grouped_pages_follow_each_other(shop):
    def pages(text, **options):
        found = (shop.search(text, top_k=5, offset=offset, **options) for offset in (0, 5, 10))
        return [id for page in found for id in ids(page)]

    ranked = ids(shop.search("circle", top_k=100))
    matches = sorted(ids(shop.search("circle", top_k=100, min_score=0.3)))
    dearest = sorted(matches, key=lambda id: -PRODUCTS[id].get("price", -1))
    assert pages("circle", sort="-price") == dearest
    assert pages("circle", sort="newest") == matches[::-1]
    by_brand = sorted(matches, key=lambda id: (PRODUCTS[id].get("brand") or "~").lower())
    assert pages("circle", sort="brand") == by_brand

    def firsts(order, field):
        groups = {PRODUCTS[id].get(field) or id: id for id in order[::-1]}
        return [id for id in order if id in groups.values()][:15]

    assert pages("circle", group_by="sku") == firsts(ranked, "sku")
    assert pages("circle", group_by="brand", sort="-price") == firsts(dearest, "brand")


@on_each_index
def test_filters_follow_changes_without_embedding_and_outlast_a_restart(
    shop, open_gallery, monkeypatch
):
    embedded = count_calls(monkeypatch, ImageEncoder, "prepare")
    products, pick = {id: dict(each) for id, each in PRODUCTS.items()}, random.Random(0).choice
    for _ in range(12):
        id, price = pick([*products]), pick([None, 1, 99, [2, 98]])
        shop.images.update(id, {"price": price})
        products[id]["price"] = price
        assert kept(shop, price=[1, 2]) == where(lambda m: m.get("price") in (1, [2, 98]), products)
    shop.delete(gone := kept(shop, price=[1, 2])[0])
    before = kept(shop, price={"lt": 10})
    assert gone not in before
    shop.close()
    assert kept(open_gallery(), price={"lt": 10}) == before
    assert not embedded


@only("embedded")
def test_a_price_in_the_words_filters_the_field_that_is_set(shop, open_gallery):
    result = shop.search("circle under $10", top_k=100)
    assert sorted(ids(result)) == where(lambda m: m.get("price", 10) < 10)
    assert (result.price_field, result.query.price.lt, result.warnings) == ("price", 10, ())
    assert ids(shop.search("over $50", top_k=100)) == where(lambda m: m.get("price", 0) > 50)

    result = open_gallery(price_field="cost").search("circle under $10", sort="prise", top_k=100)
    assert len(result.hits) == shop.search("circle").total
    assert ["prise" in result.warnings[0], "cost" in result.warnings[1]] == [True, True]


@only("embedded")
def test_a_bad_condition_gets_one_sentence(gallery):
    for condition, cause in [
        ({"below": 5}, "unknown test 'below'"),
        ({}, "no test"),
        ({"lt": "cheap"}, "number or an ISO date"),
        ({"lt": True}, "number or an ISO date"),
        ({"exists": "yes"}, "true or false"),
        ({"not": {"not": 1}}, "inside a `not`"),
        ([[1]], "list of those"),
        (float("inf"), "list of those"),
        (list(range(1001)), "1 to 1,000"),
    ]:
        with pytest.raises(InvalidInputError, match=f"^The filter on 'price' [^.]*{cause}[^.]*.$"):
            gallery.search(filter=Filter(metadata={"price": condition}))
