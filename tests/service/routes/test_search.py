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


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({}, "nothing"),
        ({"q": "red " * 200}, "500"),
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
