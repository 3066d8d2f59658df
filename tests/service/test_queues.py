"""One kind of work never holds up another, and none outlives its client or the server."""

import json
import sys
import threading
from contextlib import ExitStack
from operator import attrgetter
from types import SimpleNamespace

import pytest

from composight_service.middleware import pacing
from tests.servers import Server, wait_until
from tests.service.answers import body, hit_ids, metric, problem
from tests.service.wire import ask, status

WORD = {"name": "shiny", "kind": "attribute"}
RULE = {"attribute": "red", "object": "bar", "allowed": True}
FORTY = 40  # The threads that FastAPI shares among plain routes.


class Gate:
    """Holds every call of one method until it is opened."""

    def __init__(self, monkeypatch, client, path):
        owner, _, name = f"service.{path}".rpartition(".")
        owner = attrgetter(owner)(client)
        self._method, self._opened, self.calls = getattr(owner, name), threading.Event(), []
        monkeypatch.setattr(owner, name, self._call)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._opened.set()

    def _call(self, *arguments, **options):
        self.calls.append(arguments)
        self._opened.wait(60)
        return self._method(*arguments, **options)


def queued(client, name):
    return metric(client, f'composight_queued_requests{{queue="{name}"}}')


def check_quick_routes(client):
    assert hit_ids(client.get("/v1/search?q=red bar not small")) == ["a"]
    for path in ("/readyz", "/healthz", "/metrics", "/", "/web/js/main.js", "/v1/model"):
        assert client.get(path).status_code == 200, path


@pytest.fixture
def stocked(start, photo):
    def stocked(**settings):
        client = start(**settings)
        body(client.put("/v1/images/a", content=photo), 201)
        return client

    return stocked


def test_unknown_words_fill_their_own_queue_and_are_refused_there(stocked, photo, monkeypatch):
    client = stocked(max_text_queue=FORTY)
    with ExitStack() as stack:
        with Gate(monkeypatch, client, "gallery.recognizer.model.read"):
            held = [
                stack.enter_context(ask(client, f"GET /v1/search?q=w{i}")) for i in range(FORTY)
            ]
            wait_until(lambda: queued(client, "text") == FORTY)
            for refused in (
                client.get("/v1/search?q=red bar not shiny"),
                client.post("/v1/search", json={"other_words": ["shiny"]}),
                client.post("/v1/search", json={"object": "bar", "excluded": ["shiny"]}),
                client.post("/v1/search/photo?q=shiny", content=photo),
                client.post("/v1/vocabulary/words", json=WORD),
            ):
                assert "text queue is full" in problem(refused, 503)
            many = " ".join(f"-w{i}" for i in range(90))
            assert "limit is 12" in problem(client.get("/v1/search", params={"q": many}), 422)
            check_quick_routes(client)
            assert hit_ids(client.post("/v1/search/photo?q=red", content=photo)) == ["a"]
        assert {status(each) for each in held} == {200}
    assert hit_ids(client.post("/v1/search/photo?q=shiny", content=photo)) == ["a"]


def test_photo_searches_that_wait_for_the_text_tower_leave_the_image_threads_free(
    stocked, photo, monkeypatch
):
    client = stocked()
    with ExitStack() as stack, Gate(monkeypatch, client, "gallery.recognizer.model.read"):
        for _ in range(20):
            stack.enter_context(ask(client, "POST /v1/search/photo?q=shiny", photo))
        wait_until(lambda: queued(client, "text") == 20)
        body(client.put("/v1/images/b", content=photo), 201)


def test_no_other_costly_route_holds_up_searches_or_probes(stocked, monkeypatch):
    client = stocked(max_requests=100)
    for line, content, method, queue, places in [
        ("GET /v1/label-export", None, "gallery.labels.export", "export", 4),
        ("GET /v1/label-queue", None, "gallery.labels.queue", "labelling", 32),
        ("GET /v1/thumbnails/a", None, "gallery.images.thumbnail", "thumbnails", 50),
        ("GET /v1/files/a", None, "gallery.images.file", "files", 50),
        ("GET /v1/facets", None, "gallery.facets", "lists", 50),
        ("GET /v1/images", None, "gallery.images.page", "lists", 50),
        ("DELETE /v1/images/b", None, "gallery.images.delete", "writes", 50),
        ("PUT /v1/feasibility/rules", RULE, "gallery.words.set_rule", "words", 50),
        ("DELETE /v1/training", None, "trainer.cancel", "training", 8),
    ]:
        with Gate(monkeypatch, client, method), ExitStack() as stack:
            for _ in range(places):
                stack.enter_context(
                    ask(client, line, json.dumps(content).encode() if content else b"")
                )
            wait_until(lambda name=queue, full=places: queued(client, name) == full, seconds=20)
            assert f"{queue} queue" in problem(client.request(*line.split(), json=content), 503)
            check_quick_routes(client)
        wait_until(lambda name=queue: queued(client, name) == 0)


def test_probes_answer_while_searches_and_plain_routes_hang(stocked, monkeypatch):
    client = stocked()
    with (
        Gate(monkeypatch, client, "gallery.images.get") as reads,
        Gate(monkeypatch, client, "gallery.search"),
        ExitStack() as stack,
    ):
        for line in ["GET /v1/images/a", "GET /v1/search?q=red"] * FORTY:
            stack.enter_context(ask(client, line))
        wait_until(lambda: len(reads.calls) == queued(client, "search") == FORTY)
        for path in ("/readyz", "/metrics", "/"):
            assert client.get(path).status_code == 200


@pytest.mark.parametrize("kind", ["text", "image"])
def test_queued_work_is_dropped_when_its_client_leaves(start, photo, monkeypatch, kind):
    monkeypatch.setattr("composight_service.runtime.queues.cpu_count", lambda: 1)
    monkeypatch.setattr("composight.model.batching.cpu_count", lambda: 1)
    line, content, method, gauge, threads = {
        "text": ("GET /v1/search?q=w", b"", "search", 'requests{queue="text"}', 1),
        "image": ("PUT /v1/images/a", photo, "images.put", "images", 6),
    }[kind]
    client, gauge = start(), f"composight_queued_{gauge}"
    with Gate(monkeypatch, client, f"gallery.{method}") as gate:
        with ExitStack() as stack:
            for _ in range(20):
                stack.enter_context(ask(client, line, content))
            wait_until(lambda: metric(client, gauge) == 20 and len(gate.calls) == threads)
        wait_until(lambda: metric(client, gauge) == threads, seconds=20)
    wait_until(lambda: metric(client, gauge) == 0)
    assert len(gate.calls) == threads


def test_an_export_stops_when_its_client_leaves(stocked, photo, monkeypatch, tmp_path):
    client = stocked()
    body(client.put("/v1/images/b", content=photo), 201)
    for id in "ab":
        body(client.put(f"/v1/labels/{id}", json={"object": "bar"}))
    with Gate(monkeypatch, client, "gallery._store.images.read") as gate:
        with ask(client, "GET /v1/label-export"), ask(client, "GET /v1/label-export"):
            wait_until(lambda: gate.calls and queued(client, "export") == 2)
        wait_until(lambda: queued(client, "export") == 1, seconds=20)
        body(client.get("/healthz"))  # By its answer the server has seen both leave.
    wait_until(lambda: queued(client, "export") == 0)
    assert len(gate.calls) == 1
    assert not list((tmp_path / "data").glob(".export*"))


def test_deep_and_long_searches_wait_with_the_lists(stocked, monkeypatch):
    client = stocked(max_requests=2)
    with Gate(monkeypatch, client, "gallery.facets") as gate, ask(client, "GET /v1/facets"):
        wait_until(lambda: gate.calls)
        assert "lists queue" in problem(client.get("/v1/search?q=red&top_k=201"), 503)
        assert "lists queue" in problem(client.get("/v1/search", params={"q": "red " * 26}), 503)
        assert body(client.get("/v1/search", params={"q": "red " * 25, "top_k": 200}))


def test_refusals_beyond_their_rate_are_held_back_briefly(start, monkeypatch):
    delays = []

    async def note(seconds):
        delays.append(seconds)

    monkeypatch.setattr(pacing, "sleep", note)
    monkeypatch.setattr(pacing, "time", SimpleNamespace(monotonic=lambda: 1000))
    monkeypatch.setattr(pacing, "REFUSALS_A_SECOND", 8)
    client = start(rate_limit=1)
    assert body(client.get("/v1/session"))
    for _ in range(8 + 5):
        assert problem(client.get("/v1/session"), 429)
    assert delays == [0.125, 0.25, 0.375, 0.5, 0.5]


ENDLESS = """
import threading
from composight.model.encoder import ImageEncoder
from composight_cli.main import main
from composight_index import Gallery
from composight_index.models.active_model import ActiveModel
ImageEncoder._run = Gallery.facets = lambda *_, **__: (
    print("in work", flush=True), threading.Event().wait()
)
close = ActiveModel.close
ActiveModel.close = lambda self: (close(self), print("gallery closed", flush=True))
main()
"""


def test_endless_work_does_not_outlive_the_drain_timeout(tiny_model, tmp_path, photo):
    server = Server(tmp_path / "data", tiny_model, drain_timeout=1)
    server.command = [sys.executable, "-c", ENDLESS, "serve", "--port", server.port]
    with (
        server,
        ask(server.client, "PUT /v1/images/a", photo) as upload,
        ask(server.client, "GET /v1/facets") as facets,
    ):
        wait_until(lambda: server.log.count("in work") == 2)
        assert server.stop() == 0
        assert status(upload) == status(facets) == 503
        assert "gallery closed" in server.log
        assert "abandoned" in server.log
        assert "Traceback" not in server.log
