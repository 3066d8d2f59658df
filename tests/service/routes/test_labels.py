import io
import zipfile

from composight_training.datasets import read_dataset
from tests.service.answers import body, problem
from tests.shapes import draw


def test_a_label_is_set_listed_and_removed(start):
    client = start()
    for name in ("a/1.png", "b.png"):
        client.put(f"/v1/images/{name}", content=draw("red", "bar"))
    draft = {"attributes": ["Crimson"], "object": "bar", "confirmed": False}
    assert body(client.put("/v1/labels/a/1.png", json=draft))["label"] == "red bar"
    client.put("/v1/labels/b.png", json={"object": "bar"})

    [task] = body(client.get("/v1/label-queue"))["tasks"]
    assert task["label"] == body(client.get("/v1/labels/a/1.png"))
    assert task == body(client.get("/v1/label-tasks/a/1.png"))
    problem(client.get("/v1/label-tasks/c.png"), 404)
    page = body(client.get("/v1/labels?confirmed=true"))
    assert [each["id"] for each in page["labels"]] == ["b.png"]
    assert page["counts"] == {"images": 2, "labelled": 2, "confirmed": 1, "reviewed": 0}

    assert client.delete("/v1/labels/b.png").status_code == 204
    problem(client.get("/v1/labels/b.png"), 404)
    problem(client.put("/v1/labels/c.png", json={"object": "bar"}), 404)
    assert "circle" in problem(client.put("/v1/labels/b.png", json={"object": "circel"}), 422)


def test_a_label_holds_several_objects(start):
    client = start()
    client.put("/v1/images/a.png", content=draw("red", "bar"))
    bar, cross = {"object": "bar", "box": [0, 0.25, 0.5, 1]}, {"object": "cross"}
    body(client.put("/v1/labels/a.png", json={"instances": [bar, cross]}))
    label = body(client.put("/v1/labels/a.png", json={"attributes": ["red"], "object": "bar"}))
    assert (label["label"], label["attributes"], label["object"]) == ("red bar", ["red"], "bar")
    assert label["instances"] == [
        {"label": "red bar", "attributes": ["red"], **bar},
        {"label": "cross", "attributes": [], "box": None, **cross},
    ]

    for faulty, cause in (
        ({}, "either `object`"),
        ({"object": "bar", "instances": [cross]}, "either `object`"),
        ({"attributes": ["red"], "instances": [cross]}, "either `object`"),
        ({"instances": []}, "at least 1"),
        ({"instances": [cross] * 101}, "at most 100"),
        ({"instances": [cross | {"box": [0.5, 0, 0.2, 1]}]}, "not a box"),
        ({"instances": [cross | {"box": []}]}, "not a box"),
    ):
        assert cause in problem(client.put("/v1/labels/a.png", json=faulty), 422)
    assert body(client.get("/v1/labels/a.png")) == label


def test_the_export_is_a_data_set_and_names_what_it_leaves_out(start, tmp_path):
    client = start()
    client.post("/v1/vocabulary/words", json={"name": "wavy", "kind": "attribute"})
    for colour, word in (("red", "red"), ("blue", "wavy")):
        client.put(f"/v1/images/{colour}.png", content=draw(colour, "bar"))
        body(client.put(f"/v1/labels/{colour}.png", json={"attributes": [word], "object": "bar"}))
    client.request("DELETE", "/v1/vocabulary/words", json={"name": "wavy", "kind": "attribute"})

    with zipfile.ZipFile(io.BytesIO(client.get("/v1/label-export").content)) as archive:
        archive.extractall(tmp_path / "labels")
    [sample] = read_dataset(tmp_path / "labels").samples
    assert sample.composition.label == "red bar"
    assert sample.image.read_bytes() == draw("red", "bar")
    assert "blue.png" in (tmp_path / "labels" / "left-out.txt").read_text()


def test_a_conditional_write_replaces_only_the_label_and_photo_that_were_seen(start):
    client = start()
    seen = body(client.put("/v1/images/a.png", content=draw("red", "bar")), 201)["sha256"]

    def put(object, **conditions):
        return client.put("/v1/labels/a.png", json={"object": object, **conditions})

    first = body(put("bar", if_version="none", if_sha256=seen))
    assert "was changed" in problem(put("cross", if_version="none"), 409)
    second = body(put("circle", if_version=first["version"]))
    stale = {"if_version": first["version"]}
    problem(client.put("/v1/labels/a.png", json={"instances": [{"object": "bar"}], **stale}), 409)
    problem(client.delete("/v1/labels/a.png", params=stale), 409)
    assert body(client.get("/v1/labels/a.png")) == second

    client.put("/v1/images/a.png", content=draw("blue", "bar"))
    assert "was replaced" in problem(put("bar", if_sha256=seen), 409)
    current = {"if_version": body(client.get("/v1/labels/a.png"))["version"]}
    assert client.delete("/v1/labels/a.png", params=current).status_code == 204


def test_a_table_of_labels_is_imported(start, photo):
    client, table = start(), "image,colour,object\r\na,red,bar\r\nb,red,bar\r\n"
    body(client.put("/v1/images/a", content=photo), 201)
    answer = body(client.post("/v1/label-import", content=table.encode("utf-8-sig")))
    assert (answer["labelled"], [each["id"] for each in answer["failures"]]) == (1, ["b"])
    assert body(client.get("/v1/labels/a"))["attributes"] == ["red"]
    assert body(client.post("/v1/label-import", json={"csv": table}))["unchanged"] == 1
    assert "no column named" in problem(client.post("/v1/label-import", content="a,b"), 422)
