"""Each test that takes `connect` runs on the blocking client and on the asyncio one."""

import asyncio
import inspect
import io
import threading
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from itertools import islice

import httpx
import pytest

from composight.files import system_files
from composight.images import EXTENSIONS, MAX_BYTES
from composight_client import AsyncClient, Client, _system_files, _uploads, errors, models
from tests.servers import free_port
from tests.shapes import draw

PHOTO = draw("red", "circle")
ODD_IDS = ["a/../b", "..", "/lead//x/", "50%2F?#&+ .png", 'say "hi"; \\ x=1\\', "财布/ü.png"]


class Blocking:
    """An AsyncClient, called like a Client."""

    def __init__(self, client, runner):
        self._client, self._run = client, runner.get_loop().run_until_complete

    def __getattr__(self, name):
        def call(*arguments, **options):
            result = getattr(self._client, name)(*arguments, **options)
            if inspect.isasyncgen(result):
                return iter(lambda: self._run(anext(result, None)), None)
            return self._run(result)

        return call


@pytest.fixture(params=["sync", "async"])
def connect(request):
    with ExitStack() as stack:

        def connected(url, **options):
            if request.param == "sync":
                return stack.enter_context(Client(url, trust_env=False, **options))
            runner = stack.enter_context(asyncio.Runner())
            client = Blocking(AsyncClient(url, trust_env=False, **options), runner)
            stack.callback(client.aclose)
            return client

        yield connected


@pytest.fixture
def client(connect, server):
    client = connect(server.url)
    for image in list(client.iter_images()):
        client.delete_image(image.id)
    return client


@pytest.fixture
def waits(monkeypatch):
    """The seconds that the client asks to sleep, which then pass at once."""
    asked = []

    async def sleep(seconds):
        asked.append(seconds)

    monkeypatch.setattr(time, "sleep", asked.append)
    monkeypatch.setattr(asyncio, "sleep", sleep)
    return asked


class Relay(httpx.MockTransport):
    """Stands before the real server, notes each request, and first gives the scripted answers."""

    def __init__(self, server, *answers):
        self.requests, answers = [], list(answers)

        def answer(request):
            self.requests.append(request)
            if answers:
                return answers.pop(0)
            real = server.client.send(request)
            return httpx.Response(real.status_code, headers=real.headers, content=real.content)

        super().__init__(answer)


def test_an_image_is_a_path_bytes_or_a_file(client, server, tmp_path):
    (path := tmp_path / "photo.png").write_bytes(PHOTO)
    expected = server.client.post("/v1/recognize?top_k=2", content=PHOTO).json()
    with path.open("rb") as file:
        for image in (path, str(path), PHOTO, file):
            assert client.recognize(image, top_k=2).model_dump() == expected
        assert not file.closed


def test_ids_and_metadata_arrive_as_they_were_given(client):
    metadata = {"note": 'é "x"', "sizes": [1, 2.5], "none": None}
    for id in ODD_IDS:
        assert client.put_image(id, PHOTO, metadata=metadata).id == id
        assert (client.get_image(id).metadata, client.get_file(id)) == (metadata, PHOTO)
    results = client.add_images(dict.fromkeys(ODD_IDS, PHOTO)).results
    assert [(each.id, each.status) for each in results] == [(id, "unchanged") for id in ODD_IDS]
    with pytest.raises(ValueError, match="line break"):
        client.add_images({"a\r\nb": PHOTO})


def test_bodies_and_lists_of_parameters_are_sent(client):
    client.add_images({"a": PHOTO, "b": draw("blue", "cross")}, metadata={"shop": 1})
    client.put_image("c", PHOTO, metadata={"shop": 2})
    kept = models.Filter(metadata={"shop": 1})
    hits = client.search_structured(attributes=["red"], filter=kept).results
    assert [hit.id for hit in hits] == ["a", "b"]
    assert [hit.id for hit in client.search("red", with_object=["cross", "bar"]).results] == ["b"]
    assert client.set_label("a", attributes=("red",), object="circle", confirmed=False).id == "a"
    assert [label.id for label in client.iter_labels(confirmed=False)] == ["a"]
    scene = [models.NewInstance(object="bar", box=[0, 0, 0.5, 1]), {"object": "cross"}]
    stored = client.set_label("b", instances=scene).instances
    assert [(each.label, each.box) for each in stored] == [("bar", [0, 0, 0.5, 1]), ("cross", None)]
    assert client.save_composition(object="bar").saved
    assert client.remove_composition(object="bar") is None
    assert "composight_gallery_images 3" in client.get_metrics()


def test_pages_are_fetched_only_when_reached(client, connect, server):
    ids = [f"{n}.png" for n in range(5)]
    client.add_images({id: draw("red", "bar", seed=id) for id in ids})
    paging = connect(server.url, transport=(relay := Relay(server)))
    images = paging.iter_images(page_size=2)
    assert not relay.requests
    assert ([image.id for image in islice(images, 3)], len(relay.requests)) == (ids[:3], 2)
    assert ([image.id for image in images], len(relay.requests)) == (ids[3:], 3)
    hits = [hit.id for hit in paging.iter_search("red bar", page_size=2)]
    assert hits == [hit.id for hit in client.search("red bar", top_k=10).results]
    assert sorted(hits) == ids
    options = {"filter": {"without": {"name": ids[0]}}, "sort": "newest", "page_size": 2}
    for iterate in (paging.iter_search, paging.iter_search_structured):
        assert [hit.id for hit in iterate(**options)] == [id for id in ids[::-1] if id != ids[0]]


def test_a_folder_is_uploaded_with_progress_and_a_bad_file_fails_alone(client, tmp_path):
    (tmp_path / "deep").mkdir()
    for name in ("a.PNG", "deep/b.jpg", ".hidden.png", "notes.txt"):
        (tmp_path / name).write_bytes(PHOTO)
    (tmp_path / "text.jpg").write_text("not an image")
    with (tmp_path / "huge.jpg").open("wb") as file:
        file.truncate(MAX_BYTES + 1_000_000)
    (tmp_path / "gone.png").symlink_to("nowhere")
    (tmp_path / "deep" / "loop").symlink_to(tmp_path)
    progress = []
    report = client.upload_folder(tmp_path, prefix="x/", on_progress=lambda *n: progress.append(n))
    assert sorted(report.uploaded) == ["x/a.PNG", "x/deep/b.jpg"]
    assert [image.id for image in client.iter_images()] == sorted(report.uploaded)
    assert {id: type(error) for id, error in report.failed.items()} == {
        "x/text.jpg": errors.UnsupportedImageError,
        "x/huge.jpg": errors.TooLargeError,
        "x/gone.png": FileNotFoundError,
    }
    assert progress == [(done, 5) for done in range(1, 6)]
    with pytest.raises(FileNotFoundError):
        client.upload_folder(tmp_path / "missing")


def test_a_folder_is_uploaded_several_files_at_a_time(server, tmp_path):
    for n in range(6):
        (tmp_path / f"{n}.png").write_bytes(PHOTO)
    threads, tasks = threading.Barrier(3, timeout=60), asyncio.Barrier(3)

    with Client(server.url, event_hooks={"request": [lambda _: threads.wait()]}) as client:
        assert len(client.upload_folder(tmp_path, concurrency=3).uploaded) == 6

    async def upload():
        hooks = {"request": [lambda _: asyncio.wait_for(tasks.wait(), 60)]}
        async with AsyncClient(server.url, event_hooks=hooks) as client:
            return await client.upload_folder(tmp_path, concurrency=3)

    assert len(asyncio.run(upload()).uploaded) == 6


def test_a_folder_upload_looks_for_what_the_server_reads():
    assert _uploads.EXTENSIONS == EXTENSIONS
    ours, theirs = (inspect.getsource(each) for each in (_system_files, system_files))
    assert ours.partition("import re")[2] == theirs.partition("import re")[2] != ""


def test_a_wrong_key_ends_a_folder_upload(connect, guarded, tmp_path):
    for n in range(20):
        (tmp_path / f"{n}.png").write_bytes(PHOTO)
    client = connect(guarded.url, key="wrong", transport=(relay := Relay(guarded)))
    with pytest.raises(errors.AuthenticationError):
        client.upload_folder(tmp_path, concurrency=2)
    assert len(relay.requests) <= 2


def test_a_job_is_watched_to_its_end(client):
    job = client.submit_job({"good": PHOTO, "bad": b"text"})
    *_, last = client.watch_job(job.id, interval=0.02)
    assert [each.status for each in last.results] == ["added", "failed"]


def test_each_refusal_has_its_own_error(client, connect, guarded):
    with pytest.raises(errors.NotFoundError, match="'nothing'") as raised:
        client.get_image("nothing")
    assert (raised.value.status, raised.value.problem.type) == (404, "urn:composight:not-found")
    with pytest.raises(errors.InvalidInputError, match="top_k"):
        client.search("red", top_k=0)
    with pytest.raises(errors.ConflictError):
        client.switch_model_back()
    with pytest.raises(errors.TooLargeError):
        client.search_structured("x" * 1_100_000)
    with pytest.raises(errors.ForbiddenError):
        connect(guarded.url, key="reader").delete_image("any")
    with pytest.raises(errors.ConnectionFailedError, match=r"127\.0\.0\.1"):
        connect(f"http://127.0.0.1:{free_port()}").get_model()


def test_a_rate_limit_is_waited_for_until_the_retries_run_out(connect, guarded, waits):
    client = connect(guarded.url, key="hasty", retries=2)
    with pytest.raises(errors.RateLimitedError) as raised:
        [client.get_session() for _ in range(25)]
    slept = list(filter(None, waits))
    assert len(slept) == 2
    assert min(slept) >= raised.value.retry_after > 0


def test_a_retry_waits_as_told_and_sends_the_whole_file_again(connect, server, waits):
    later = format_datetime(datetime.now(UTC) + timedelta(seconds=100), usegmt=True)
    headers = {"Retry-After": "7"}, {"Retry-After": later}, {}
    relay = Relay(server, *(httpx.Response(503, headers=each) for each in headers))
    stored = connect(server.url, transport=relay).put_image("retried", io.BytesIO(PHOTO))
    assert stored.size == len(PHOTO)
    told, dated, untold = filter(None, waits)
    assert (7 <= told <= 8.4, 30 < dated <= 120, 4 <= untold <= 4.8) == (True, True, True)


@pytest.mark.parametrize(
    ("status", "error"),
    [(502, errors.APIError), (503, errors.UnavailableError), (200, errors.UnexpectedAnswerError)],
)
def test_a_proxys_own_answer_is_an_error_and_is_not_retried(connect, server, status, error):
    answer = httpx.Response(status, headers={"Retry-After": "3600"}, html="<h1>Sorry</h1>")
    with pytest.raises(error, match="/v1/model"):
        connect(server.url, transport=Relay(server, answer)).get_model()


def test_odd_ids_and_their_urls_survive_a_proxy_with_a_root_path(connect, proxied):
    client = connect(proxied)
    for id in ODD_IDS:
        image = client.put_image(id, PHOTO)
        assert image.id == client.get_image(id).id == id
        if id != "..":  # No URL can end in it.
            assert httpx.get(httpx.URL(proxied).join(image.url), trust_env=False).content == PHOTO
    job = client.submit_job({"late.png": PHOTO})
    assert list(client.watch_job(job.id, interval=0.05))[-1].failed == 0
