import json
from collections import Counter

import pytest

from tests.service.answers import body, hit_ids, problem


def search(client, **parameters):
    return client.get("/v1/search", params=parameters)


def test_a_text_finds_images_of_its_composition(client, samples, sample):
    wanted = sample.composition
    answer = body(search(client, q=wanted.label.upper(), explain=True))
    assert answer["query"]["attributes"] == list(wanted.attributes)
    assert answer["query"]["object"] == wanted.object
    assert answer["query"]["origin"] in ("seen", "unseen")
    scores = [hit["score"] for hit in answer["results"]]
    assert len(scores) == 5
    assert scores == sorted(scores, reverse=True)
    best = answer["results"][0]
    assert samples[best["id"]].composition.object == wanted.object
    assert [part["name"] for part in best["parts"]] == [*wanted.attributes, wanted.object]
    assert client.get(best["url"]).content == samples[best["id"]].image.read_bytes()


def test_the_structured_form_answers_as_the_text_does(client):
    words = {"attributes": ["red"], "object": "circle", "excluded": ["blue"]}
    assert body(client.post("/v1/search", json=words)) == body(search(client, q="red circle -blue"))
    assert "one of them only" in problem(client.post("/v1/search", json=words | {"q": "red"}), 422)


def test_pages_follow_each_other(client, samples):
    everything = hit_ids(search(client, q="red", top_k=1000))
    assert sorted(everything) == sorted(samples)
    assert hit_ids(search(client, q="red", top_k=4, offset=3)) == everything[3:7]
    assert body(search(client, q="red", offset=len(samples) - 6))["more"]
    assert not body(search(client, q="red", offset=len(samples) - 5))["more"]


def test_min_score_can_leave_nothing(client):
    hits = body(search(client, q="red circle", top_k=1000, min_score=0.2))["results"]
    assert all(hit["score"] >= 0.2 for hit in hits)
    assert hit_ids(search(client, q="red circle", min_score=1.5)) == []


def test_an_excluded_word_is_not_among_the_hits(client, samples):
    found = hit_ids(search(client, q="circle not red"))
    assert not any("red" in samples[id].composition.attributes for id in found)


def test_an_unknown_word_comes_back_with_the_nearest_known_ones(client):
    query = body(search(client, q="gren barx"))["query"]
    assert (query["corrections"], query["other_words"]) == ({"gren": "green"}, ["barx"])
    assert query["suggestions"] == {"barx": ["bar"]}
    assert body(search(client, q="barx circle"))["query"]["suggestions"] == {"barx": []}
    assert "circle" in problem(client.post("/v1/search", json={"object": "cirle"}), 422)


def test_a_photo_finds_what_its_id_finds(client, sample, photo):
    id = sample.image.name
    by_photo = hit_ids(client.post("/v1/search/photo?top_k=6", files={"image": photo}))
    assert by_photo[0] == id
    assert [each for each in hit_ids(search(client, like=id, top_k=6)) if each != id][:5] == (
        by_photo[1:]
    )
    assert "nowhere" in problem(search(client, like="nowhere"), 404)


def test_like_with_a_word_changes_that_attribute(client, samples):
    id = next(id for id, each in samples.items() if "red" in each.composition.attributes)
    best = hit_ids(search(client, like=id, q="blue"))[0]
    assert "blue" in samples[best].composition.attributes


def test_facets_count_what_the_filters_keep(client, samples):
    facets = body(client.get("/v1/facets"))
    assert facets["images"] == sum(each["count"] for each in facets["objects"]) == len(samples)
    name, count = facets["objects"][0].values()
    assert len(hit_ids(search(client, q="red", with_object=name, top_k=1000))) == count
    assert body(client.post("/v1/facets", json={"objects": [name]}))["images"] == count
    red = Counter(dict(each.values() for each in facets["attributes"]))["red"]
    answer = body(search(client, with_attribute="red", facets=True))
    assert answer["facets"]["images"] == red


def test_metadata_filters_every_kind_of_search(start, photo):
    client = start()
    for shop in ("north", "east", "x' OR '1'='1"):
        body(client.put(f"/v1/images/{shop}", files={"image": photo}, data={"shop": shop}), 201)

    def in_shop(shop):
        request = {"q": "red", "filter": {"metadata": {"shop": shop}}}
        return sorted(hit_ids(client.post("/v1/search", json=request)))

    assert in_shop(["north", "east"]) == ["east", "north"]
    assert in_shop("x' OR '1'='1") == ["x' OR '1'='1"]
    by_photo = client.post("/v1/search/photo", files={"image": photo}, data={"shop": "east"})
    assert hit_ids(by_photo) == ["east"]


def test_a_shop_search_is_the_same_as_json_and_in_a_url(start, photo):
    client = start()
    for price, sku in ((5, "A"), (20, "A"), (30, "A"), (40, "B"), (60, "C")):
        metadata = json.dumps({"price": price, "sku": sku, "sale": None})
        client.put(f"/v1/images/{price}", files={"image": photo}, data={"metadata": metadata})
    filter = {"metadata": {"price": {"gte": 10}, "sale": None}}
    options = {"q": "under $50", "sort": "-price", "group_by": "sku", "facet_by": ["sku"]}

    answer = body(client.post("/v1/search", json=options | {"filter": filter}))
    assert answer == body(search(client, filter=json.dumps(filter), **options))
    assert ([hit["id"] for hit in answer["results"]], answer["total"]) == (["40", "30"], 2)
    assert answer["facets"]["metadata"]["sku"][0] == {"name": "A", "value": "A", "count": 1}
    assert (answer["query"]["price"]["field"], answer["query"]["price"]["lt"]) == ("price", 50)
    assert body(client.post("/v1/search", json={}))["total"] == 5
    facets = body(client.get("/v1/facets?facet_by=sku,price"))
    assert list(facets["metadata"]) == ["sku", "price"]
    assert facets["fields"][0] == {"name": "price", "images": 5, "min": 5, "max": 60}


def test_ignored_parameters_are_named(client, photo):
    assert body(search(client, q="red"))["warnings"] == []
    for answer in (
        search(client, q="red", brand="Nike", page=2),
        search(client, brand="Nike", page=2),
        client.post("/v1/search?brand=Nike&page=2", json={"q": "red"}),
        client.post("/v1/search/photo?brand=Nike&page=2", content=photo),
    ):
        assert [each.split("'")[1] for each in body(answer)["warnings"]] == ["brand", "page"]


@pytest.mark.parametrize(
    ("filter", "cause"),
    [
        ("price<50", "must be a JSON object"),
        ({"price": {"lt": 50}}, "goes under metadata"),
        ({"attributes": [5]}, "list of up to 64 words"),
        ({"without": {"objects": "bar"}}, "list of up to 64 words"),
        ({"metadata": {"price": {"under": 50}}}, "the tests are gte"),
    ],
)
def test_a_bad_filter_gets_one_sentence(client, filter, cause):
    detail = problem(client.post("/v1/search", json={"filter": filter}), 422)
    assert cause in detail
    assert ". " not in detail
    assert problem(search(client, filter=json.dumps(filter)), 422) == detail


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({}, "nothing"),
        ({"q": "red " * 200}, "500"),
        ({"filter": "price<50"}, "must be JSON"),
        ({"q": "red", "offset": -1}, "offset"),
        ({"q": "red", "min_score": "nan"}, "min_score"),
        ({"q": "red", "with_object": "cirle"}, "circle"),
    ],
)
def test_a_bad_search_names_its_cause(client, parameters, cause):
    assert cause in problem(search(client, **parameters), 422)


@pytest.mark.parametrize(
    "content",
    [
        b'{"atributes": ["red"]}',
        b'{"object": "\\ud800"}',
        b'{"q": "red", "\\ud800": 1}',
        b'{"q": "red", "filter": {"metadata": {"\\ud800": 1}}}',
        b'{"q": "red", "filter": {"metadata": {"a": NaN}}}',
        b"{",
    ],
)
def test_a_bad_json_body_is_refused(client, content):
    headers = {"content-type": "application/json"}
    assert problem(client.post("/v1/search", content=content, headers=headers), 422)


def test_json_sent_as_a_form_gets_advice(client):
    headers = {"content-type": "application/x-www-form-urlencoded"}
    answer = client.post("/v1/search", content=b'{"q": "red"}', headers=headers)
    assert "application/json" in problem(answer, 422)
