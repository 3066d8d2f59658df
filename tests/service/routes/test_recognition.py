import csv

import numpy as np
import pytest

from composight.model.embedding import embed_image
from composight.recognition.recognizer import Recognizer
from tests.needs import shared_data
from tests.service.answers import body, problem


def labels(answer):
    return [each["label"] for each in answer["predictions"]]


@pytest.mark.parametrize("open_world", [False, True])
def test_the_server_answers_as_the_library_does(client, tiny_model, photo, open_world):
    expected = Recognizer.load(tiny_model).recognize(photo, top_k=3, open_world=open_world)
    parameters = {"top_k": 3, "open_world": open_world}
    answer = body(client.post("/v1/recognize", params=parameters, files={"image": photo}))
    assert (answer["model"], answer["open_world"]) == (expected.model, open_world)
    assert labels(answer) == [each.label for each in expected.predictions]
    assert answer["predictions"][0]["probability"] == pytest.approx(
        expected.predictions[0].probability
    )
    assert answer["objects"][0]["name"] == expected.objects[0].name
    assert answer["attributes"][0]["name"] == expected.attributes[0].name


@pytest.mark.parametrize("media_type", ["image/png", "application/x-www-form-urlencoded"])
def test_a_raw_body_is_read_like_a_form(client, photo, media_type):
    raw = client.post("/v1/recognize", content=photo, headers={"content-type": media_type})
    assert body(raw) == body(client.post("/v1/recognize", files={"image": photo}))


def test_every_awkward_image_gets_its_status(start):
    client, folder = start(), shared_data("awkward")

    def likeness(name):
        found = client.get("/v1/search", params={"like": name, "top_k": 100})
        return {hit["id"]: hit["score"] for hit in body(found)["results"]}

    with (folder / "cases.csv").open() as file:
        cases = list(csv.DictReader(file))
    for case in cases:
        name, status = case["file"], int(case["status"])
        files = {"image": (name, (folder / name).read_bytes())}
        answer = client.post("/v1/recognize", files=files)
        stored = client.put(f"/v1/images/{name}", files=files)
        if status == 200:
            assert labels(body(answer)), name
            assert client.get(body(stored, 201)["thumbnail_url"]).content.startswith(b"\xff\xd8")
        else:
            assert problem(answer, status) == problem(stored, status)
    for case in cases:
        if case["looks_like"]:
            assert likeness(case["file"])[case["looks_like"]] > 0.995, case


@pytest.mark.parametrize(
    "query", ["top_k=0", "top_k=1001", "top_k=x", "min_feasibility=nan", "open_world=maybe"]
)
def test_a_bad_parameter_is_named(client, photo, query):
    detail = problem(client.post(f"/v1/recognize?{query}", content=photo), 422)
    assert query.partition("=")[0] in detail


@pytest.mark.parametrize(
    ("request_parts", "cause"),
    [
        ({}, "empty"),
        ({"files": {"photo": b"x"}}, "`image`"),
        ({"files": {"image": (None, "http://127.0.0.1/photo.jpg")}}, "as a file"),
        ({"files": [("image", b"x")] * 2}, "limit is 1"),
        ({"headers": {"content-type": "multipart/form-data"}, "content": b"x"}, "boundary"),
        ({"headers": {"content-type": "multipart/form-data; boundary=b"}, "content": b"x"}, "form"),
    ],
)
def test_a_request_without_one_image_says_so(client, request_parts, cause):
    assert cause in problem(client.post("/v1/recognize", **request_parts), 422)


def test_a_bad_field_is_explained_in_plain_words(client):
    refusals = {
        "`q` must have at most 500 characters.": client.get("/v1/search", params={"q": "a" * 501}),
        "`top_k` must be at least 1.": client.get("/v1/search?q=red&top_k=0"),
        "`top_k` must be a whole number.": client.get("/v1/search?q=red&top_k=x"),
        "`object` is missing. `thing` is not a known field.": client.post(
            "/v1/compositions", json={"thing": "bar"}
        ),
        "The request's body must be a JSON object.": client.post("/v1/compositions", json=[1]),
    }
    assert [problem(answer, 422) for answer in refusals.values()] == list(refusals)


def test_a_photo_and_a_text_have_unit_vectors_of_one_space(client, tiny_model, photo):
    model = Recognizer.load(tiny_model).model
    of_photo = body(client.post("/v1/embed", files={"image": photo}))
    assert of_photo == body(client.post("/v1/embed", content=photo))
    assert of_photo["vector"] == pytest.approx(embed_image(model, photo), abs=1e-6)
    of_text = body(client.post("/v1/embed", json={"text": "a red bar"}))
    assert of_text == body(client.post("/v1/embed?text=a red bar"))
    assert of_text == body(client.post("/v1/embed", files={"text": (None, "a red bar")}))
    assert of_text == body(client.post("/v1/embed", data={"text": "a red bar"}))
    assert of_text["fingerprint"] == of_photo["fingerprint"] == model.fingerprint
    vectors = np.array([of_photo["vector"], of_text["vector"]])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    "request_",
    [
        {},
        {"json": {"txt": "bar"}},
        {"json": {"text": " "}},
        {"json": {"text": "a" * 501}},
        {"files": {"image": b"pixels"}, "data": {"text": "bar"}},
    ],
)
def test_embed_takes_one_photo_or_one_text(client, request_):
    assert problem(client.post("/v1/embed", **request_), 422)
