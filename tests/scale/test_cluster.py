from contextlib import contextmanager

import psycopg
import pytest
from redis import Redis

from composight.model.manifest import read_manifest
from tests.needs import shared_data
from tests.servers import wait_until
from tests.service.answers import body, metric, problem
from tests.shapes import draw

PHOTO = draw("red", "circle")
SEARCH = "/v1/search?q=red&top_k=1000"
HITS = 'composight_cache_lookups_total{result="hit"}'


def found(replica, prefix):
    ids = (hit["id"] for hit in body(replica.get(SEARCH))["results"])
    return sorted(id for id in ids if id.startswith(prefix))


def recognize(replica):
    return body(replica.post("/v1/recognize?top_k=1000", content=PHOTO))


@contextmanager
def writes_held(database_url):
    """Stops workers just short of their durable write. Gives a test of whether one is there."""
    with psycopg.connect(database_url) as connection:
        connection.execute("LOCK TABLE features IN EXCLUSIVE MODE")
        blocked = "SELECT 1 FROM pg_locks WHERE relation = 'features'::regclass AND NOT granted"
        yield lambda: connection.execute(blocked).fetchone()


def test_every_accepted_image_is_searchable_once_though_a_worker_redis_and_milvus_die(
    cluster, engines
):
    paths = sorted(shared_data("fruit").glob("images/*/*"))[::3]
    photos = [(f"fruit/{path.parent.name}/{path.name}", path.read_bytes()) for path in paths]
    parts, jobs = [photos[start::5] for start in range(5)], []
    first, second = cluster.replicas

    def submit(replica, part):
        answer = replica.post("/v1/jobs", files=[("image", photo) for photo in part])
        jobs.append(f"/v1/jobs/{body(answer, 202)['id']}")

    def finish():
        wait_until(lambda: all(body(second.get(job))["finished"] for job in jobs), 120)

    with writes_held(cluster.database_url) as held:
        submit(first, parts[0])
        doomed = cluster.start_worker()
        wait_until(held)
        doomed.kill()
    assert body(second.get(jobs[0]))["done"] == 0
    workers = [doomed.start(), cluster.start_worker()]
    finish()

    # Redis comes back empty, having held both leased and unread tickets.
    with writes_held(cluster.database_url) as held:
        submit(second, parts[1])
        wait_until(held)
        engines.redis.kill()
    submit(first, parts[2])
    wait_until(lambda: all("Redis is not available" in worker.log for worker in workers))
    assert body(second.get(jobs[-1]))["done"] == 0
    engines.redis.start()

    submit(second, parts[3])
    wait_until(lambda: body(first.get(jobs[-1]))["done"])
    engines.index.kill()
    submit(first, parts[4])
    finish()
    assert "Milvus" in problem(first.get(SEARCH), 503)
    submit(second, parts[0])
    engines.index.start()
    finish()

    *new, repeated = ({r["status"] for r in body(first.get(job))["results"]} for job in jobs)
    assert (new, repeated) == ([{"added"}] * 5, {"unchanged"})
    for replica in cluster.replicas:
        wait_until(lambda replica=replica: replica.get(SEARCH).is_success)
        assert found(replica, "fruit/") == sorted(id for id, _ in photos)
        # Facets are counted in Milvus, so a row that it held twice would show here.
        size = body(replica.get("/v1/model"))["gallery_size"]
        assert body(replica.get("/v1/facets"))["images"] == size
    assert second.get(f"/v1/files/{photos[-1][0]}").content == photos[-1][1]
    with Redis.from_url(engines.redis.url) as redis:
        [stream] = redis.keys("composight:jobs:*")
        wait_until(lambda: redis.xlen(stream) == 0)
    assert [worker.stop() for worker in workers] == [0, 0]


@pytest.mark.parametrize(
    ("engine", "failing"),
    [
        ("database", [SEARCH, "/v1/images", "/v1/files/outage"]),
        ("index", [SEARCH, "/v1/facets"]),
        ("files", ["/v1/files/outage"]),
    ],
)
def test_an_engine_that_is_down_gives_503_spares_recognition_and_recovers(
    cluster, engines, engine, failing
):
    first, second = cluster.replicas
    first.put("/v1/images/outage", content=PHOTO).raise_for_status()
    new = draw("green", "bar", seed=engine)
    getattr(engines, engine).kill()
    try:
        assert engine in problem(second.get("/readyz"), 503)
        for answer in [*map(second.get, failing), first.put(f"/v1/images/{engine}", content=new)]:
            assert "not available" in problem(answer, 503)
            assert answer.headers["retry-after"]
        assert body(second.get("/healthz"))
        answer = body(second.post("/v1/recognize", content=new))
        assert answer["predictions"][0]["object"] == "bar"
    finally:
        getattr(engines, engine).start()
    wait_until(lambda: first.put(f"/v1/images/{engine}", content=new).is_success)
    wait_until(lambda: all(second.get(path).is_success for path in ["/readyz", *failing]))
    assert found(second, engine) == [engine]


@pytest.fixture(params=["milvus", "faiss"])
def replicas(request, start_cluster, tmp_path):
    if request.param == "milvus":
        yield request.getfixturevalue("cluster").replicas
    else:
        with start_cluster(milvus_uri=None, files_url=f"file://{tmp_path}") as running:
            yield running.replicas


def test_a_replica_follows_the_other_and_no_cached_answer_outlives_a_change(
    replicas, other_backbone_model
):
    first, second = replicas
    for name in "ab":
        body(first.put(f"/v1/images/seen/{name}", content=draw("red", "bar", seed=name)), 201)
    assert found(second, "seen/") == ["seen/a", "seen/b"]
    second.delete("/v1/images/seen/a").raise_for_status()
    assert found(first, "seen/") == ["seen/b"]

    def cached_answer():
        hits = metric(second, HITS)
        return wait_until(
            lambda: (got := recognize(second)) and metric(second, HITS) > hits and got
        )

    before, words = cached_answer(), {"object": "circle"}
    body(first.post("/v1/compositions", json=words), 201)
    assert len(recognize(first)["predictions"]) == len(before["predictions"]) + 1
    wait_until(lambda: recognize(second) == recognize(first))
    first.request("DELETE", "/v1/compositions", json=words).raise_for_status()
    wait_until(lambda: recognize(second) == before)

    assert cached_answer() == before
    first.post("/v1/model/switch", json={"model": other_backbone_model.name}).raise_for_status()
    other = read_manifest(other_backbone_model).id
    wait_until(lambda: recognize(second)["model"] == other)
    assert (body(second.get(SEARCH))["model"], found(second, "seen/")) == (other, ["seen/b"])
    second.post("/v1/model/switch-back").raise_for_status()
    wait_until(lambda: recognize(first) == before)
