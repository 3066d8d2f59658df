"""Bounds, the inference queue, and shutting down."""

import http.client
import json
import select
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from composight.images import MAX_BYTES
from tests.servers import Server, wait_until
from tests.service.answers import body, metric, problem


def replace_encoding(client, monkeypatch, before):
    encoder = client.service.gallery.recognizer.model.encoder
    encode = encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda pixels: (before(), encode(pixels))[1])


def begin_upload(url, data, sent, method="POST", path="/v1/recognize"):
    connection = http.client.HTTPConnection(url.host, url.port, timeout=60)
    connection.request(method, path, data[:sent], {"content-length": str(len(data))})
    return closing(connection)


def test_an_image_over_the_limit_is_refused_even_when_chunked(client, photo):
    chunks = (photo, *[bytes(2**20)] * 51)
    assert "50 MB" in problem(client.post("/v1/recognize", content=iter(chunks)), 413)
    just_over = photo.ljust(MAX_BYTES + 1, b"\0")
    assert "50 MB" in problem(client.put("/v1/images/a", files={"image": just_over}), 413)
    assert body(client.post("/v1/recognize", files={"image": just_over[:-1]}))
    assert "1 MB" in problem(client.post("/v1/search", content=iter(chunks[:3])), 413)


def test_a_declared_length_over_the_limit_is_refused_before_the_body(client):
    with begin_upload(client.base_url, bytes(2 * MAX_BYTES), sent=0) as connection:
        assert connection.getresponse().status == 413


@pytest.mark.parametrize("bound", ["max_queue", "max_requests"])
def test_a_full_server_refuses_and_then_recovers(start, photo, monkeypatch, bound):
    client, release = start(**{bound: 2}), threading.Event()
    replace_encoding(client, monkeypatch, lambda: release.wait(60))
    with ThreadPoolExecutor(2) as pool:
        held = [pool.submit(client.post, "/v1/recognize", content=photo) for _ in range(2)]
        wait_until(lambda: metric(client, "composight_queued_images") == 2)
        refused = [
            client.post("/v1/recognize", content=photo),
            client.put("/v1/images/a", content=photo),
        ]
        ready, searched = client.get("/readyz"), client.get("/v1/search?q=red")
        release.set()
    assert all("try again" in problem(answer, 503) for answer in refused)
    assert body(ready)
    assert searched.status_code == (200 if bound == "max_queue" else 503)
    assert all(body(each.result()) for each in held)
    assert body(client.post("/v1/recognize", content=photo))


def test_recognition_goes_on_while_writes_hang(start, photo, monkeypatch):
    client, release = start(), threading.Event()
    put = client.service.gallery.images.put
    monkeypatch.setattr(
        client.service.gallery.images, "put", lambda *a, **k: release.wait(120) and put(*a, **k)
    )
    with ThreadPoolExecutor(20) as pool:
        held = [pool.submit(client.put, f"/v1/images/{i}", content=photo) for i in range(20)]
        wait_until(lambda: metric(client, "composight_queued_images") == 20)
        try:
            assert body(client.post("/v1/recognize", content=photo))
        finally:
            release.set()
    assert all(body(each.result(), 201) for each in held)


def test_uploads_share_a_bounded_memory_but_a_lone_one_always_fits(start, photo):
    client, large = start(upload_memory_mb=1), photo + bytes(1_500_000)
    with (
        begin_upload(client.base_url, large, sent=700_000) as first,
        begin_upload(client.base_url, large, sent=700_000) as second,
    ):
        answered, _, _ = select.select([first.sock, second.sock], [], [], 60)
        assert (first if first.sock in answered else second).getresponse().status == 503
    wait_until(lambda: client.post("/v1/recognize", content=large).status_code == 200)


def test_a_stalled_upload_is_given_up(start, photo):
    with begin_upload(start(upload_timeout=0.05).base_url, photo, sent=10) as connection:
        assert connection.getresponse().status == 408


def test_concurrent_images_share_a_batch_and_keep_their_own_answers(start, client, samples):
    batching = start(batch_size=4, batch_wait_ms=1000)
    photos = [each.image.read_bytes() for each in samples.values()][::7][:5]
    with ThreadPoolExecutor(5) as pool:
        answers = list(pool.map(lambda data: batching.post("/v1/recognize", content=data), photos))
    assert [body(each) for each in answers] == [
        body(client.post("/v1/recognize", content=data)) for data in photos
    ]
    assert metric(batching, "composight_batch_size_sum") == 5
    assert 2 <= metric(batching, "composight_batch_size_count") < 5


def test_an_error_in_the_encoder_fails_one_request_and_leaks_nothing(
    start, photo, monkeypatch, caplog
):
    client = start()
    with monkeypatch.context() as patch:
        replace_encoding(client, patch, lambda: 1 / 0)
        failed = client.post("/v1/recognize", content=photo)
    assert failed.headers["x-request-id"] in problem(failed, 500)
    assert caplog.messages == ["request failed"]
    assert "division" not in failed.text
    assert body(client.post("/v1/recognize", content=photo))


def test_a_dead_inference_worker_fails_readiness(start, photo, monkeypatch):
    def die():
        raise SystemExit

    client = start()
    monkeypatch.setattr(threading, "excepthook", lambda _: None)
    replace_encoding(client, monkeypatch, die)
    assert "worker" in problem(client.post("/v1/recognize", content=photo), 503)
    assert "inference worker" in problem(client.get("/readyz"), 503)
    assert body(client.get("/healthz"))


def test_a_write_survives_sigkill_and_sigterm_finishes_the_one_in_hand(tiny_model, tmp_path, photo):
    with Server(tmp_path / "data", tiny_model) as server:
        body(server.client.put("/v1/images/killed", content=photo), 201)
        server.kill()
        server.start()
        assert server.client.get("/v1/files/killed").content == photo

        with begin_upload(server.client.base_url, photo, 10, "PUT", "/v1/images/late") as upload:
            body(server.client.get("/healthz"))  # By its answer the server has taken the upload.
            server.process.terminate()
            wait_until(lambda: not server.listening())
            upload.send(photo[10:])
            assert json.load(upload.getresponse())["id"] == "late"
        assert server.process.wait(60) == 0
        assert "Traceback" not in server.log
