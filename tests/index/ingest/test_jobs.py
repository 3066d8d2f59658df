"""Jobs in one process, on each database and each queue. tests/scale kills real processes."""

import threading
import time
from contextlib import ExitStack, closing, contextmanager
from types import SimpleNamespace
from uuid import uuid4

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from composight.errors import NotFoundError, SetAsideError, UnavailableError
from composight.model.encoder import ImageEncoder
from composight_index import Gallery, Upload, backup
from composight_index.ingest import jobs, worker
from composight_index.ingest import pipeline as ingest
from composight_index.ingest.job_queue import LocalQueue
from composight_index.ingest.redis_queue import RedisQueue
from tests.index.galleries import count_calls, everything, only, picture
from tests.servers import RedisServer, wait_until

pytestmark = only("embedded", "postgres")


@pytest.fixture(scope="module")
def redis():
    with RedisServer() as server:
        yield server


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    monkeypatch.setattr(worker, "_IDLE_SECONDS", 0.005)
    monkeypatch.setattr(worker, "_RETRY_SECONDS", 0.005)


@pytest.fixture
def queue(engines, request):
    if not engines.database_url:
        yield LocalQueue(3600)
        return
    with closing(RedisQueue(request.getfixturevalue("redis").url, uuid4().hex, 3600)) as shared:
        yield shared


@contextmanager
def running(work):
    stop = threading.Event()
    thread = threading.Thread(target=work, args=(stop,))
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def working(gallery, queue, lease=3600):
    one = worker.Worker(gallery._store, queue, lambda: gallery.recognizer.model, lease)
    return running(one.run)


def drain(gallery, queue):
    with working(gallery, queue):
        wait_until(lambda: not gallery.jobs.waiting())


def submit(gallery, *uploads):
    return gallery.jobs.submit([Upload(*each) for each in uploads], backlog=1000)


def numbered(count):
    return [(f"{i}.png", picture(i)) for i in range(count)]


def statuses(gallery, job):
    return [result.status for result in gallery.jobs.get(job.id).results]


def test_each_image_gets_its_own_result(gallery, queue):
    gallery.put("same", picture(1))
    gallery.put("changed", picture(2))
    cut_short = picture(5)[:-40]
    sound = ("new", picture(0), {"n": 1}), ("same", picture(1)), ("changed", picture(3))
    job = submit(gallery, *sound, ("text", b"text"), ("a\0b", picture(4)), ("cut", cut_short))
    assert statuses(gallery, job) == [*["waiting"] * 3, "failed", "failed", "waiting"]
    assert gallery.count() == 2
    drain(gallery, queue)
    assert [(r.id, r.status, type(r.error).__name__) for r in gallery.jobs.get(job.id).results] == [
        ("new", "added", "NoneType"),
        ("same", "unchanged", "NoneType"),
        ("changed", "updated", "NoneType"),
        ("text", "failed", "UnsupportedImageError"),
        ("a\ufffdb", "failed", "InvalidInputError"),
        ("cut", "failed", "DamagedImageError"),
    ]
    assert sorted(everything(gallery)) == ["changed", "new", "same"]
    assert (gallery.get("new").metadata, gallery.file("new").data) == ({"n": 1}, picture(0))
    assert not queue.span()


WRITES = st.tuples(
    st.sampled_from(["job", "job", "put", "delete"]),
    st.sampled_from("ab"),
    st.integers(0, 2).map(picture),
    st.sampled_from([None, {}, {"n": 1}, {"n": 2}]),
)


@settings(max_examples=15, suppress_health_check=list(HealthCheck))
@given(writes=st.lists(WRITES, min_size=2, max_size=6), random=st.randoms())
def test_late_and_repeated_work_leaves_what_the_writes_give_in_order(gallery, writes, random):
    prefix, expected, tickets = uuid4().hex, {}, []
    for kind, name, data, metadata in writes:
        id = prefix + name
        if kind == "delete":
            if expected.pop(id, None):
                gallery.delete(id)
            continue
        kept = expected.get(id, (None, {}))[1]
        expected[id] = data, kept if metadata is None else metadata
        if kind == "put":
            gallery.put(id, data, metadata)
        else:
            submit(gallery, (id, data, metadata))
            tickets.append(gallery._store.database.rows(worker._IN_ORDER)[-1])
    slow = worker.Worker(gallery._store, None, lambda: gallery.recognizer.model, 1)
    for row in random.sample(tickets * 2, 2 * len(tickets)):
        slow._attempt([row])
    held = [image for image in gallery.images().items if image.id.startswith(prefix)]
    assert {i.id: (gallery.file(i.id).data, i.metadata) for i in held} == expected
    assert gallery.jobs.waiting() == 0


def test_a_waiting_file_is_kept_and_a_superseded_one_is_not(gallery, queue, tmp_path):
    gallery.put("twin", picture(0))
    job = submit(gallery, *numbered(2))
    gallery.delete("twin")
    gallery.delete("1.png")
    assert len(list(tmp_path.glob("*/images/*/*"))) == 1
    drain(gallery, queue)
    assert statuses(gallery, job) == ["added", "superseded"]


def test_a_lost_file_fails_by_name(gallery, queue, tmp_path):
    job = submit(gallery, *numbered(1))
    next(tmp_path.glob("*/images/*/*")).write_bytes(picture(1))
    drain(gallery, queue)
    assert "Send it again" in str(gallery.jobs.get(job.id).results[0].error)


def test_an_image_that_keeps_failing_is_set_aside_alone(gallery, queue, monkeypatch, caplog):
    prepare, tries = ImageEncoder.prepare, []

    def fragile(encoder, data):
        if data == picture(2):
            tries.append(data)
            raise MemoryError
        return prepare(encoder, data)

    monkeypatch.setattr(ImageEncoder, "prepare", fragile)
    job = submit(gallery, *numbered(5))
    drain(gallery, queue)
    assert statuses(gallery, job) == ["added", "added", "failed", "added", "added"]
    assert isinstance(gallery.jobs.get(job.id).results[2].error, SetAsideError)
    assert len(tries) == worker.MAX_ATTEMPTS
    assert "'2.png' was not added" in caplog.text


def test_nothing_is_acknowledged_or_blamed_while_it_cannot_be_written(gallery, queue, monkeypatch):
    job, refusals = submit(gallery, *numbered(2)), []

    def refuse(*_):
        refusals.append(None)
        raise UnavailableError("down")

    with monkeypatch.context() as outage, ExitStack() as stack:
        outage.setattr(gallery._store.images, "put", refuse)
        stack.enter_context(working(gallery, queue))
        wait_until(lambda: len(refusals) > 2 * worker.MAX_ATTEMPTS)
        assert (len(queue.span()), statuses(gallery, job)) == (2, ["waiting"] * 2)
        outage.undo()
        wait_until(lambda: not queue.span())
    assert statuses(gallery, job) == ["added"] * 2


def test_a_worker_renews_the_lease_of_what_it_holds(gallery, queue, monkeypatch):
    submit(gallery, *numbered(2))
    renewals = count_calls(monkeypatch, queue, "renew")

    def slow(*arguments):
        wait_until(lambda: ([1, 2],) in renewals)
        return ingest.ingest(*arguments)

    monkeypatch.setattr(worker, "ingest", slow)
    with working(gallery, queue, lease=0.03):
        wait_until(lambda: gallery.count() == 2)


def test_tickets_that_the_queue_lost_are_put_back(gallery, queue):
    job = submit(gallery, *numbered(4))
    queue.append([3, 4])
    drain(gallery, queue)
    assert statuses(gallery, job) == ["added"] * 4


def test_replicas_without_redis_embed_each_image_once(open_gallery, monkeypatch):
    replicas = [open_gallery() for _ in range(2)]
    decoded = count_calls(monkeypatch, ImageEncoder, "prepare")
    job = submit(replicas[0], *numbered(40))
    with running(replicas[0].jobs.work), running(replicas[1].jobs.work):
        wait_until(lambda: not replicas[1].jobs.waiting())
    assert (statuses(replicas[1], job), len(decoded)) == (["added"] * 40, 40)


def test_a_backup_holds_unfinished_jobs(gallery, engines, tmp_path):
    job = submit(gallery, *numbered(2))
    backup(tmp_path / "data", tmp_path / "copy", engines=engines)
    with Gallery.open(tmp_path / "copy") as copy:
        drain(copy, LocalQueue(3600))
        assert statuses(copy, job) == ["added"] * 2


def test_the_backlog_is_bounded_and_old_finished_jobs_are_forgotten(gallery, monkeypatch):
    finished, unfinished = (
        submit(gallery, ("bad", b"")),
        submit(gallery, ("bad", b""), *numbered(2)),
    )
    with pytest.raises(UnavailableError, match="2 images are waiting"):
        gallery.jobs.submit([Upload("more", picture(3))], backlog=2)
    later = SimpleNamespace(time=lambda: time.time() + jobs.KEPT_SECONDS + 1)
    monkeypatch.setattr(jobs, "time", later)
    submit(gallery, ("more", picture(3)))
    assert statuses(gallery, unfinished) == ["failed", "waiting", "waiting"]
    for id in (finished.id, "\0"):
        with pytest.raises(NotFoundError):
            gallery.jobs.get(id)
