import shutil
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from composight.model.manifest import read_manifest
from tests.servers import wait_until
from tests.service.answers import body, hit_ids, problem


@pytest.fixture
def shelf(retrained_model, other_backbone_model, tmp_path):
    shutil.copytree(retrained_model, tmp_path / "shelf" / "retrained")
    shutil.copytree(other_backbone_model, tmp_path / "shelf" / "other")
    return tmp_path / "shelf"


def test_the_status_says_where_each_part_runs(client, tiny_model, samples):
    status = body(client.get("/v1/model"))
    assert (status["id"], status["gallery_size"]) == (read_manifest(tiny_model).id, len(samples))
    assert status["devices"]["encoder"] == status["device"]
    assert set(status["devices"].values()) <= {"cpu", "cuda"}


@pytest.mark.parametrize("name", ["retrained", "other"])
def test_no_request_fails_during_a_switch_and_back(start, shelf, photo, name):
    client, done = start(models_folder=shelf), threading.Event()
    client.post("/v1/images", files=[("image", (str(i), photo + bytes(i))) for i in range(10)])
    old, new = body(client.get("/v1/model"))["id"], read_manifest(shelf / name).id

    def keep_asking(thread):
        while not done.is_set():
            assert body(client.post("/v1/recognize", content=photo))["model"] in (old, new)
            assert len(hit_ids(client.get("/v1/search?q=red&top_k=10"))) == 10
            assert client.put(f"/v1/images/{thread}", content=photo).status_code == 200

    with ThreadPoolExecutor(2) as pool:
        asking = [pool.submit(keep_asking, thread) for thread in range(2)]
        try:
            client.post("/v1/model/switch", json={"model": name}).raise_for_status()
            client.service.switching.wait(60)
            assert body(client.get("/v1/search?q=red"))["model"] == new
            assert [each["id"] for each in body(client.get("/v1/models"))["kept"]] == [new, old]
            assert body(client.post("/v1/model/switch-back"))["id"] == old
        finally:
            done.set()
        for each in asking:
            each.result()
    assert body(client.post("/v1/model/switch", json={"model": new}))["id"] == new


def test_a_client_cannot_name_a_path(start, shelf, retrained_model):
    client = start(models_folder=shelf)
    assert body(client.get("/v1/models"))["offered"] == ["other", "retrained"]
    for name in (str(retrained_model), "../shelf/retrained", "retrained/", ".", "*"):
        assert "no model" in problem(client.post("/v1/model/switch", json={"model": name}), 404)


def test_a_failed_switch_leaves_the_model_as_it_was(start, shelf, photo):
    client = start(models_folder=shelf)
    before = body(client.post("/v1/recognize", content=photo))
    assert problem(client.post("/v1/model/switch-back"), 409)
    (shelf / "retrained" / "visual.onnx").write_bytes(b"damaged")
    assert "damaged" in problem(client.post("/v1/model/switch", json={"model": "retrained"}), 409)
    assert body(client.get("/v1/model"))["switching"]["state"] == "failed"
    assert body(client.post("/v1/recognize", content=photo)) == before


def test_a_long_switch_answers_202_and_goes_on(start, shelf, monkeypatch):
    client, release = start(models_folder=shelf), threading.Event()
    switch = client.service.gallery.switch
    monkeypatch.setattr("composight_service.routes.model._WAIT_FOR_SWITCH", 0)
    monkeypatch.setattr(
        client.service.gallery, "switch", lambda *a, **k: release.wait(60) and switch(*a, **k)
    )
    accepted = client.post("/v1/model/switch", json={"model": "retrained"})
    second = client.post("/v1/model/switch-back")
    release.set()
    assert body(accepted, 202)["switching"]["state"] == "running"
    assert "under way" in problem(second, 409)
    client.service.switching.wait(60)
    assert body(client.get("/v1/model"))["id"] == read_manifest(shelf / "retrained").id


def test_a_model_that_was_switched_out_is_freed_and_can_be_removed(start, retrained_model, photo):
    client = start(models_folder=retrained_model.parent)
    old = body(client.post("/v1/recognize", content=photo))["model"]
    encoder = weakref.ref(client.service.gallery.recognizer.model.encoder)
    assert "active" in problem(client.delete(f"/v1/models/{old}"), 409)

    new = body(client.post("/v1/model/switch", json={"model": retrained_model.name}))["id"]

    wait_until(lambda: encoder() is None, 10)
    assert client.delete(f"/v1/models/{old}").status_code == 204
    assert [model["id"] for model in body(client.get("/v1/models"))["kept"]] == [new]
    problem(client.delete(f"/v1/models/{old}"), 404)


def test_the_folder_is_indexed_without_what_is_excluded_or_unreadable(start, photo, tmp_path):
    for name in ("a.png", "draft.png", "b.NEF"):
        (tmp_path / name).write_bytes(photo)
    client = start(folder=tmp_path, exclude=["draft*"])
    wait_until(lambda: client.service.indexed)
    status = body(client.get("/v1/model"))
    assert (status["gallery_size"], status["indexing"]["unsupported"]) == (1, {".nef": 1})
