"""Clients that send or read slowly hold nothing that others need, and not for long."""

import select
import time
from contextlib import ExitStack, suppress

import pytest

from tests.servers import wait_until
from tests.service.answers import body, metric, problem
from tests.service.wire import ask, connect, status

LARGE = 12_000_000  # More than the kernel's buffers take.


def answered(*connections):
    return select.select(connections, [], [], 0)[0]


def trickle_until_answered(connection):
    """A byte each time that `wait_until` looks."""

    def step():
        with suppress(ConnectionError):
            connection.send(b"a")
        return answered(connection)

    wait_until(step, seconds=20)


def read_to_the_end(connection):
    size = 0
    with suppress(ConnectionError):
        while part := connection.recv(1 << 20):
            size += len(part)
    return size


@pytest.mark.parametrize("at_once", [0, 500_000])
def test_a_trickling_body_is_given_up_even_after_a_fast_start(start, at_once):
    client = start(upload_timeout=0.5)
    with ask(client, "POST /v1/recognize", bytes(at_once), length=LARGE) as upload:
        trickle_until_answered(upload)
        assert status(upload) == 408


def test_a_body_at_the_minimum_rate_may_take_longer_than_the_timeout(start, photo):
    client = start(upload_timeout=1)
    with ask(client, "POST /v1/recognize", photo, length=len(photo) + 15_000) as upload:
        for _ in range(15):
            time.sleep(0.1)
            upload.sendall(bytes(1000))
        assert status(upload) == 200


def test_slow_senders_hold_no_place_and_the_slowest_makes_way(start, photo):
    client = start(max_requests=3)
    with ExitStack() as stack:
        slow = [stack.enter_context(ask(client, "PUT /v1/images/a", length=99)) for _ in range(3)]
        assert body(client.get("/v1/search?q=red"))
        assert not answered(*slow)
        with ask(client, "POST /v1/recognize", photo[:10], length=len(photo)) as newcomer:
            assert status(wait_until(lambda: answered(*slow))[0]) == 503
            newcomer.sendall(photo[10:])
            assert status(newcomer) == 200


def test_a_stalled_upload_loses_its_memory_to_one_that_moves(start, photo):
    client = start(upload_memory_mb=1, upload_timeout=600)
    nearly_all = photo.ljust(995_000, b"\0")
    with ask(client, "POST /v1/recognize", bytes(10_000), length=LARGE) as stalled:
        body(client.get("/v1/model"))  # By its answer the server has taken those bytes.
        wait_until(lambda: client.post("/v1/recognize", content=nearly_all).is_success, seconds=20)
        assert status(stalled) == 503


def test_unfinished_headers_and_refused_bodies_are_cut_off_but_idle_connections_kept(start):
    client = start(upload_timeout=0.5)
    with (
        ask(client, "HEAD /") as idle,
        connect(client) as silent,
        connect(client) as trickling,
        ask(client, "POST /v1/search", length=LARGE) as refused,
    ):
        assert (status(idle), status(refused)) == (200, 413)
        refused.send(b"a")
        trickling.send(b"GET / HTTP/1.1\r\nName: ")
        trickle_until_answered(trickling)
        assert read_to_the_end(trickling) == read_to_the_end(silent) == 0
        assert read_to_the_end(refused) < 1000
        idle.send(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert status(idle) == 200


def test_endless_headers_are_refused(client):
    with connect(client) as connection:
        connection.sendall(b"GET / HTTP/1.1\r\nName: ".ljust(1_000_001, b"a"))
        assert status(connection) == 400


def test_an_answer_that_nobody_reads_is_given_up(start, photo):
    client = start(upload_timeout=0.5)
    body(client.put("/v1/images/a", content=photo.ljust(LARGE, b"\0")), 201)
    with ask(client, "GET /v1/files/a", receive_buffer=4096) as unread:
        left = 'composight_requests_total{operation="get_file",status="499"}'
        wait_until(lambda: metric(client, left), seconds=20)
        wait_until(lambda: len(client.server.server_state.connections) == 1, seconds=20)
        assert read_to_the_end(unread) < LARGE


def test_unread_answers_hold_no_place_and_share_the_bounded_memory(start, photo, monkeypatch):
    client, large = start(max_requests=1, upload_memory_mb=20), photo.ljust(LARGE, b"\0")
    body(client.put("/v1/images/a", content=large), 201)
    with ask(client, "GET /v1/files/a", receive_buffer=4096) as unread:
        wait_until(lambda: answered(unread))
        assert body(client.get("/v1/search?q=red"))
        with monkeypatch.context() as patch:
            patch.setattr("composight_service.middleware.transfers._CLEARLY_BEHIND", 600)
            assert "downloads" in problem(client.get("/v1/files/a"), 503)
        wait_until(lambda: client.get("/v1/files/a").content == large, seconds=20)
        assert read_to_the_end(unread) < LARGE
