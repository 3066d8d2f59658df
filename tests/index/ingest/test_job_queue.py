"""One suite for both queues."""

from contextlib import ExitStack, closing
from uuid import uuid4

import pytest
from hypothesis import given
from hypothesis import strategies as st

from composight.errors import UnavailableError
from composight_index.ingest.job_queue import LocalQueue
from composight_index.ingest.redis_queue import RedisQueue
from tests.servers import RedisServer, wait_until

TICKETS = st.sets(st.integers(1, 12)).map(sorted)


@pytest.fixture(scope="module")
def redis():
    with RedisServer() as server:
        yield server


@pytest.fixture(scope="module", params=["local", "redis"])
def new_queue(request):
    with ExitStack() as stack:

        def new(lease=3600):
            if request.param == "local":
                return LocalQueue(lease)
            url = request.getfixturevalue("redis").url
            return stack.enter_context(closing(RedisQueue(url, uuid4().hex, lease)))

        if request.param == "redis":
            request.getfixturevalue("redis")
        yield new


@given(st.lists(st.tuples(st.sampled_from(["append", "take", "acknowledge", "clear"]), TICKETS)))
def test_tickets_come_once_and_in_order_and_the_span_holds_the_open_ones(new_queue, steps):
    queue, new, taken, last = new_queue(), [], [], 0
    for step, tickets in steps:
        if step == "append":
            queue.append(tickets)
            new, last = new + [t for t in tickets if t > last], max([last, *tickets])
        elif step == "take":
            count = len(tickets) + 1
            assert queue.take(count) == new[:count]
            new, taken = new[count:], taken + new[:count]
        elif step == "acknowledge":
            queue.acknowledge(tickets)
            new, taken = ([t for t in held if t not in tickets] for held in (new, taken))
        else:
            queue.clear()
            new, taken, last = [], [], 0
        span = queue.span()
        assert (span.start, span.stop) == (min(taken + new, default=last + 1), last + 1)


def test_a_ticket_comes_again_after_its_lease_unless_it_was_acknowledged(new_queue):
    queue = new_queue(lease=0)
    queue.append([1, 2, 3])
    assert queue.take(2) == [1, 2]
    queue.acknowledge([1])
    assert queue.take(2) == [2]
    queue.acknowledge([2])
    queue.renew([1, 2])
    assert queue.take(2) == [3]


def test_a_renewed_ticket_outlasts_one_that_was_taken_with_it(new_queue):
    queue = new_queue(lease=0.5)
    queue.append([1, 2])
    assert queue.take(2) == [1, 2]
    assert wait_until(lambda: queue.renew([1]) or queue.take(2) == [2])


def test_redis_reports_an_outage_and_comes_back_empty():
    with RedisServer() as server, closing(RedisQueue(server.url, "gallery", 3600)) as queue:
        queue.append([5])
        assert queue.take(1) == [5]
        server.kill()
        for call in (queue.span, queue.clear, lambda: queue.take(1), lambda: queue.append([6])):
            with pytest.raises(UnavailableError, match="Redis"):
                call()
        server.start()
        queue.acknowledge([5])
        queue.renew([5])
        queue.append([5])
        assert queue.take(1) == [5]
