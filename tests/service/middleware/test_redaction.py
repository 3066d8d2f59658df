"""A write key is shown the server's folders, and a read key never."""

import io
from pathlib import Path
from zipfile import ZipFile

from composight import errors
from tests.servers import wait_until
from tests.service.answers import body, problem

KEYS = "writer,read:reader"
WRITER = {"authorization": "Bearer writer"}
READER = {"authorization": "Bearer reader"}


def failing(error):
    def fail(*_, **__):
        raise error

    return fail


def check_only_the_writer_sees(client, path, secret):
    shown, hidden = client.get(path, headers=WRITER), client.get(path, headers=READER)
    assert secret in shown.text
    assert secret not in hidden.text
    assert hidden.status_code == shown.status_code


def test_sources_indexing_failures_and_the_backbone(start, tmp_path, photo, tiny_backbone):
    first, second = tmp_path / "first private", tmp_path / "second"
    for folder, content in ((first, photo), (second, photo + b" ")):
        folder.mkdir()
        (folder / "a.png").write_bytes(content)
    (second / "b.png").write_text("Not a picture")
    start().service.gallery.sync(first)
    client = start(folder=second, api_keys=KEYS)
    wait_until(lambda: not client.service.indexing.running)
    for path in ("images", "images/a.png", "search?q=red", "label-queue", "model"):
        check_only_the_writer_sees(client, f"/v1/{path}", "private")
    check_only_the_writer_sees(client, "/v1/model", str(tiny_backbone.parent))
    failures = body(client.get("/v1/model", headers=READER))["indexing"]["failures"]
    assert "not an image" in failures[1]["message"]


def test_errors_of_every_kind_but_not_the_requests_own_slashes(start, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    client = start(api_keys=KEYS, data=Path("private-data"))
    assert "'/a /b'" in problem(client.get("/v1/images//a /b", headers=READER), 404)
    for error in (
        errors.StorageError("/srv/My private photos/a cannot be used."),
        errors.StorageFullError("The disk of private-data is full."),
        errors.ModelError("models/private/visual.onnx is damaged."),
        errors.UnavailableError(r"Another process holds C:\private locked."),
        errors.StorageError("No such file: '/srv/private'."),
        errors.NotFoundError("The folder /srv/private cannot be read."),
    ):
        monkeypatch.setattr(client.service.gallery.images, "get", failing(error))
        check_only_the_writer_sees(client, "/v1/images/a", "private")


def test_errors_of_switches_trainings_and_jobs(start, photo, monkeypatch):
    client, error = start(api_keys=KEYS), errors.StorageError("/srv/private cannot be used.")
    monkeypatch.setattr(client.service.gallery.models, "switch_back", failing(error))
    problem(client.post("/v1/model/switch-back", headers=WRITER), 503)
    check_only_the_writer_sees(client, "/v1/model", "private")

    monkeypatch.setattr(client.service.gallery.retraining, "examples", lambda: None)
    monkeypatch.setattr(client.service.gallery.retraining, "train", failing(error))
    body(client.post("/v1/training", headers=WRITER), 202)
    wait_until(lambda: client.service.trainer.task.status.error)
    check_only_the_writer_sees(client, "/v1/training", "private")

    damaged = errors.DamagedImageError("The upload in /srv/private is damaged.")
    monkeypatch.setattr("composight_index.ingest.jobs.inspect", failing(damaged))
    job = client.post("/v1/jobs", files={"image": ("a", photo)}, headers=WRITER)
    check_only_the_writer_sees(client, job.headers["location"], "private")


def test_what_an_export_left_out(start, photo, monkeypatch):
    client, error = start(api_keys=KEYS), errors.StorageError("/srv/private cannot be used.")
    body(client.put("/v1/images/a", content=photo, headers=WRITER), 201)
    body(client.put("/v1/labels/a", json={"object": "bar"}, headers=WRITER))
    monkeypatch.setattr(client.service.gallery._store.images, "read", failing(error))
    for key in (WRITER, READER):
        with ZipFile(io.BytesIO(client.get("/v1/label-export", headers=key).content)) as archive:
            assert (b"private" in archive.read("left-out.txt")) == (key is WRITER)
