import json
from urllib.parse import quote

import pytest

from composight.errors import StorageFullError, UnavailableError
from composight.images import MAX_BYTES
from tests.index.galleries import picture
from tests.service.answers import body, hit_ids, problem


def test_an_image_is_added_replaced_and_removed(start, samples):
    client = start()
    first, second = (each.image.read_bytes() for each in list(samples.values())[:2])
    form = {"metadata": json.dumps({"price": 40}), "shop": "north"}
    added = body(client.put("/v1/images/bags/1.png", files={"image": first}, data=form), 201)
    assert added["metadata"] == {"price": 40, "shop": "north"}
    assert body(client.get("/v1/images/bags/1.png")) == added
    assert hit_ids(client.get("/v1/search?q=red")) == ["bags/1.png"]

    unchanged = {"if-none-match": client.get(added["thumbnail_url"]).headers["etag"]}
    assert client.get(added["thumbnail_url"], headers=unchanged).status_code == 304
    replaced = body(client.put("/v1/images/bags/1.png", content=second))
    assert replaced["metadata"] == added["metadata"]
    assert client.get(added["thumbnail_url"], headers=unchanged).status_code == 200
    assert client.get(added["url"]).content == second

    assert problem(client.put("/v1/images/bags/1.png", content=second[:60]), 422)
    assert client.get(added["url"]).content == second

    assert client.delete("/v1/images/bags/1.png").status_code == 204
    assert hit_ids(client.get("/v1/search?q=red")) == []
    for route in ("images", "files", "thumbnails"):
        assert "bags/1.png" in problem(client.get(f"/v1/{route}/bags/1.png"), 404)


def test_any_id_comes_back_through_its_own_url(start, photo, tmp_path):
    client = start()
    ids = ["包/ü 1.png", "../../escaped.png", "/a//b/", "a?b#c%41+", "<b>x</b>", "=1+1", "a\\b"]
    for id in ids:
        image = body(client.put(f"/v1/images/{quote(id, safe='')}", content=photo), 201)
        assert image["id"] == id
        assert client.get(image["url"]).content == photo
    assert not list(tmp_path.parent.rglob("escaped.png"))
    listed, after = [], {}
    while after is not None:
        page = body(client.get("/v1/images", params={"limit": 3, **after}))
        listed += [image["id"] for image in page["images"]]
        after = page["next"] and {"after": page["next"]}
    assert sorted(listed) == sorted(ids)


@pytest.mark.parametrize("id", ["", "%FF", "a%0A", "a%00b", "é" * 600])
def test_an_unfit_id_is_refused(client, photo, id):
    assert "id" in problem(client.put(f"/v1/images/{id}", content=photo), 422)


@pytest.mark.parametrize(
    "metadata",
    ["[1]", "{", '{"a": NaN}', json.dumps({"a": "x" * 17_000}), "[" * 5000],
    ids=["list", "cut", "nan", "long", "deep"],
)
def test_unfit_metadata_is_refused(client, photo, metadata):
    answer = client.put("/v1/images/a", files={"image": photo}, data={"metadata": metadata})
    assert "metadata" in problem(answer, 422).lower()


def test_a_bad_image_fails_alone_in_a_batch(start, photo):
    client = start()
    files = [(f"shop/{i}.png", photo) for i in range(10)]
    files[3:3] = [("page.jpg", b"<html>"), ("huge.png", photo + bytes(MAX_BYTES))]
    results = body(client.post("/v1/images", files=[("image", each) for each in files]))["results"]
    assert [each["id"] for each in results] == [name for name, _ in files]
    failed = {each["id"]: each["error"]["status"] for each in results if each["status"] == "failed"}
    assert failed == {"page.jpg": 415, "huge.png": 413}
    assert body(client.get("/v1/model"))["gallery_size"] == 10


def test_a_batch_has_a_limit(client, photo):
    assert "256" in problem(client.post("/v1/images", files=[("image", photo)] * 257), 422)


def test_a_full_disk_is_a_clear_error(start, photo, monkeypatch):
    def no_room(_):
        raise OSError(28, "No space left on device")

    client = start()
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", no_room)
        assert "disk" in problem(client.put("/v1/images/a", content=photo), 507)
    assert body(client.get("/v1/images"))["images"] == []
    body(client.put("/v1/images/a", content=photo), 201)


def test_serve_reports_each_file_of_its_folder_that_it_skipped(start, photo, tmp_path):
    folder = tmp_path / "photos"
    folder.mkdir()
    (folder / "good.png").write_bytes(photo)
    (folder / "bad.png").write_bytes(photo[:60])
    client = start(folder=folder)
    client.service.indexing.wait(60)
    status = body(client.get("/v1/model"))
    assert status["gallery_size"] == 1
    assert (status["indexing"]["state"], status["indexing"]["done"]) == ("done", 2)
    assert [each["id"] for each in status["indexing"]["failures"]] == ["bad.png"]


@pytest.mark.parametrize(("kind", "status"), [(StorageFullError, 507), (UnavailableError, 503)])
def test_a_batch_that_an_engine_cuts_short_gives_each_images_true_result(
    start, photo, monkeypatch, kind, status
):
    client = start()
    gallery, add_many = client.service.gallery, client.service.gallery.images.add_many

    def add_while_empty(uploads):
        if gallery.count():
            raise kind("No more.")
        return add_many(uploads)

    monkeypatch.setattr(gallery.images, "add_many", add_while_empty)
    files = [("image", (f"{number:02}", photo)) for number in range(20)]
    results = body(client.post("/v1/images", files=files))["results"]
    assert [each["id"] for each in results] == [name for _, (name, _) in files]
    added = [each["id"] for each in results if each["status"] == "added"]
    assert added == [each["id"] for each in body(client.get("/v1/images"))["images"]]
    assert {(each["status"], each["error"]["status"]) for each in results[len(added) :]} == {
        ("failed", status)
    }
    assert problem(client.post("/v1/images", files=files), status) == "No more."


def test_an_upload_can_be_told_not_to_replace(start, samples):
    client, only_new = start(), {"If-None-Match": "*"}
    first, second = (each.image.read_bytes() for each in list(samples.values())[:2])
    body(client.put("/v1/images/a.png", content=first, headers=only_new), 201)
    for data, kind in ((first, "same-image"), (second, "id-taken")):
        answer = client.put("/v1/images/a.png", content=data, headers=only_new)
        assert "a.png" in problem(answer, 412)
        assert answer.json()["type"] == f"urn:composight:{kind}"
    assert client.get("/v1/files/a.png").content == first


def test_images_are_listed_newest_first_by_part_of_the_name_with_their_labels(start, sample, photo):
    client = start()
    for id in ("b/Äpfel 1.png", "c/100%.png", "a/äpfel 2.PNG"):
        body(client.put(f"/v1/images/{quote(id)}", content=photo), 201)
    words = {"attributes": sample.composition.attributes, "object": sample.composition.object}
    body(client.put("/v1/labels/c/100%25.png", json=words))

    def listed(**options):
        page = body(client.get("/v1/images", params=options))
        return [each["id"][0] for each in page["images"]], page

    found, page = listed(order="newest", limit=2)
    assert found == ["a", "c"]
    assert [each["label"] and each["label"]["label"] for each in page["images"]] == [
        None,
        sample.composition.label,
    ]
    assert listed(order="newest", after=page["next"])[0] == ["b"]
    assert listed(name="äpfel", order="newest")[0] == ["a", "b"]
    assert listed(name="2.png")[0] == ["a"]
    assert listed(name="%")[0] == ["c"]
    assert "after" in problem(client.get("/v1/images?order=newest&after=a.png"), 422)


def test_each_image_of_a_batch_has_its_own_metadata_which_a_patch_changes_in_part(start, photo):
    client = start()
    files = [("image", (name, photo)) for name in "abc"]
    own = {"a": {"sku": "007", "price": 9, "sale": True}, "b": {"shop": "south"}}
    form = {"shop": "north", "metadata_by_id": json.dumps(own)}
    results = body(client.post("/v1/images", files=files, data=form))["results"]
    assert [each["image"]["metadata"]["shop"] for each in results] == ["north", "south", "north"]
    assert "'b'" in problem(client.post("/v1/jobs", files=files[:1], data=form), 422)

    change = json.dumps({"metadata": {"price": 5, "sale": None}})
    headers = {"Content-Type": "application/merge-patch+json"}
    changed = body(client.patch("/v1/images/a", content=change, headers=headers))
    assert changed["metadata"] == {"shop": "north", "sku": "007", "price": 5}
    assert changed["added"] == results[0]["image"]["added"]
    assert problem(client.patch("/v1/images/a", json={"metadata": None}), 422)
    assert problem(client.patch("/v1/images/a", json={"price": 1}), 422)
    assert "'z'" in problem(client.patch("/v1/images/z", json={"metadata": {}}), 404)

    changes = {"a": {"price": 5}, "z": {"price": 5}, "b": {"price": 5}, "c": {"x": "x" * 17_000}}
    results = body(client.patch("/v1/images", json={"metadata_by_id": changes}))["results"]
    assert [each["status"] for each in results] == ["unchanged", "failed", "updated", "failed"]
    search = {"q": "red", "filter": {"metadata": {"price": 5}}}
    assert sorted(hit_ids(client.post("/v1/search", json=search))) == ["a", "b"]


def test_duplicates_come_in_pages_with_their_records(start):
    client = start()
    for id, seed in {"a": 1, "b": 1, "c": 2, "d": 2, "e": 2, "f": 3}.items():
        body(client.put(f"/v1/images/{id}", content=picture(seed)), 201)
    answer = body(client.get("/v1/duplicates"))
    assert [group["ids"] for group in answer["groups"]] == [["c", "d", "e"], ["a", "b"]]
    assert answer["groups"][1]["images"][0] == body(client.get("/v1/images/a"))
    pages = [body(client.get(f"/v1/duplicates?limit=1&offset={n}")) for n in (0, 1)]
    assert [(page["groups"], page["total"], page["more"]) for page in pages] == [
        (answer["groups"][:1], 2, True),
        (answer["groups"][1:], 2, False),
    ]
