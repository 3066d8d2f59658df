import signal

import pytest

from tests.servers import RedisServer, wait_until
from tests.service.answers import body, metric, problem

HITS = 'composight_cache_lookups_total{result="hit"}'


@pytest.fixture
def redis():
    with RedisServer() as server:
        yield server


def test_replicas_share_results_but_never_stale_ones(redis, start, photo):
    first, second = start(redis_url=redis.url), start(redis_url=redis.url)

    def recognize(client, top_k=1000):
        return body(client.post(f"/v1/recognize?top_k={top_k}", content=photo))["predictions"]

    answer = recognize(first)
    assert recognize(second) == answer
    assert (metric(second, HITS), metric(second, "composight_batch_size_count")) == (1, 0)
    assert len(recognize(second, top_k=2)) == 2

    body(first.post("/v1/compositions", json={"object": "circle"}), 201)
    assert len(recognize(first)) == len(answer) + 1
    wait_until(lambda: len(recognize(second)) == len(answer) + 1)


def test_replicas_share_each_keys_rate_limit(redis, start):
    settings = {"redis_url": redis.url, "api_keys": "one,two", "rate_limit": 3}
    first, second = start(**settings), start(**settings)

    def ask(client, key):
        return client.get("/v1/session", headers={"authorization": f"Bearer {key}"})

    assert all(body(ask(client, "one")) for client in (first, second, first))
    refused = ask(second, "one")
    assert "3 requests a minute" in problem(refused, 429)
    assert 0 < int(refused.headers["retry-after"]) <= 60
    assert body(ask(second, "two"))

    redis.kill()
    assert [ask(first, "one").status_code for _ in range(2)] == [200, 429]


def test_the_service_answers_while_redis_is_frozen_or_gone_and_then_uses_it_again(
    redis, start, photo
):
    client = start(redis_url=redis.url)

    def recognize():
        return body(client.post("/v1/recognize", content=photo))

    answer = recognize()
    redis.process.send_signal(signal.SIGSTOP)
    assert recognize() == answer
    redis.kill()
    assert recognize() == answer
    assert body(client.get("/readyz"))
    assert metric(client, "composight_redis_failures_total") >= 1
    assert metric(client, HITS) == 0
    redis.start()
    wait_until(lambda: recognize() == answer and metric(client, HITS))
