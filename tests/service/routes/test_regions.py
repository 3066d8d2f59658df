import pytest

from composight.images.boxes import overlap
from tests.scenes import QUARTERS, draw_scene

PHOTOS = {
    "right": draw_scene("red ring", None, None, "blue square"),
    "swapped": draw_scene("blue ring", None, None, "red square"),
    "a/ring": draw_scene(None, "red ring"),
}


@pytest.fixture
def client(start, scene_model):
    client = start(model=scene_model)
    for id, photo in PHOTOS.items():
        client.put(f"/v1/images/{id}", content=photo).raise_for_status()
    return client


def test_recognition_and_stored_images_give_each_object(client):
    assert client.get("/v1/model").json()["regions"] is True
    assert client.post("/v1/recognize", content=PHOTOS["right"]).json()["regions"] is None
    found = client.post("/v1/recognize?regions=true", content=PHOTOS["right"]).json()["regions"]
    ring, square = sorted(found, key=lambda each: each["object"])
    assert (ring["label"], square["attributes"]) == ("red ring", ["blue"])
    assert overlap([ring["box"], square["box"]], [QUARTERS[0], QUARTERS[3]]).min() > 0.3
    assert client.get("/v1/regions/right").json() == {"regions": found}
    assert client.get("/v1/regions/missing").status_code == 404


def test_phrases_are_typed_or_given_apart(client):
    typed = client.get("/v1/search", params={"q": "red ring and blue square"}).json()
    assert [each["label"] for each in typed["query"]["phrases"]] == ["red ring", "blue square"]
    best, second, _ = typed["results"]
    assert (best["id"], best["score"] > 5 * second["score"]) == ("right", True)
    assert [match["label"] for match in best["matches"]] == ["red ring", "blue square"]

    phrases = [
        {"attributes": ["crimson"], "object": "ring"},
        {"attributes": ["blue"], "object": "square"},
    ]
    assert client.post("/v1/search", json={"phrases": phrases}).json() == typed
    for body in ({"phrases": phrases, "q": "ring"}, {"phrases": [phrases[0], {}]}):
        assert client.post("/v1/search", json=body).status_code == 422


def test_each_kind_of_search_takes_a_box(client):
    answers = [
        client.get("/v1/search?like=right&box=0,0,0.5,0.5"),
        client.post("/v1/search", json={"like": "right", "box": QUARTERS[0]}),
        client.post("/v1/search/photo?box=0 0 .5 .5", content=PHOTOS["right"]),
    ]
    for answer in answers:
        others = [hit for hit in answer.json()["results"] if hit["id"] != "right"]
        assert [hit["id"] for hit in others] == ["a/ring", "swapped"]
        assert overlap(others[0]["matches"][0]["box"], QUARTERS[1]) > 0.3
    for query in ("like=right&box=1,2,3", "like=right&box=0,0,9,9", "q=ring&box=0,0,1,1"):
        refusal = client.get(f"/v1/search?{query}")
        assert (refusal.status_code, "box" in refusal.json()["detail"]) == (422, True)
