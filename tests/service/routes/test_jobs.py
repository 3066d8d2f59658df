import subprocess

from tests.servers import COMMAND, RedisServer, Worker, environment, wait_until
from tests.service.answers import body, metric, problem


def submit(client, **images):
    return client.post("/v1/jobs", files=[("image", pair) for pair in images.items()])


def finished(client, response):
    location = response.headers["location"]
    return wait_until(lambda: (job := body(client.get(location)))["finished"] and job)


def test_without_redis_the_server_runs_the_job(start, photo):
    client = start()
    accepted = submit(client, good=photo, bad=b"text")
    assert body(accepted, 202)["results"][0] == {"id": "good", "status": "waiting", "error": None}
    job = finished(client, accepted)
    assert (job["total"], job["done"], job["failed"]) == (2, 2, 1)
    assert job["results"][1]["error"]["status"] == 415
    assert [hit["id"] for hit in body(client.get("/v1/search?q=red"))["results"]] == ["good"]
    assert "no job" in problem(client.get("/v1/jobs/unknown"), 404)


def test_with_redis_a_job_waits_for_a_worker_and_the_backlog_is_bounded(start, photo, tmp_path):
    with RedisServer() as redis:
        client = start(redis_url=redis.url, job_backlog=2)
        accepted, refused = submit(client, a=photo, b=photo), submit(client, c=photo)
        assert "2 images are waiting" in problem(refused, 503)
        assert refused.headers["retry-after"]
        assert metric(client, "composight_waiting_job_images") == 2
        with Worker(tmp_path / "data", redis_url=redis.url) as worker:
            assert finished(client, accepted)["failed"] == 0
            assert worker.stop() == 0
        assert body(submit(client, c=photo), 202)


def test_a_worker_without_redis_says_what_it_needs():
    result = subprocess.run([*COMMAND, "worker"], env=environment(), capture_output=True, text=True)
    assert result.returncode == 1
    assert "COMPOSIGHT_REDIS_URL" in result.stderr
