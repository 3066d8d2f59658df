"""How much a flood of unknown words slows other requests, on a server started here on loopback.

    python -m benchmarks.stalls --model MODEL

It prints its figures as JSON, and exits with 1 if the service fell short. The slowdowns are ratios
of times from the same run.
"""

import asyncio
import itertools
import random
import time
from collections import Counter, defaultdict
from contextlib import closing
from typing import Annotated, Any

import numpy as np
import typer

from benchmarks.resilience import ModelOption, conclude, photo, serving
from tests.servers import Server

IMAGES = 16
# Of a median. The flood takes its share of the cores, but must put nothing in a queue.
WORST_SLOWDOWN = 10


def time_paths(server: Server, paths: list[str], seconds: float) -> dict[str, list[float]]:
    """Milliseconds, for one client that asks for each path in turn."""
    times, end = defaultdict(list), time.monotonic() + seconds
    while time.monotonic() < end:
        for path in paths:
            started = time.perf_counter()
            server.client.get(path).raise_for_status()
            times[path].append(1000 * (time.perf_counter() - started))
        time.sleep(0.05)
    return times


async def send_unknown_words(port: int, client: int, pause: float, statuses: Counter[int]) -> None:
    """Over a bare socket, since an HTTP library would take the cores that the server needs."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    with closing(writer):
        for turn in itertools.count():
            writer.write(f"GET /v1/search?q=zq{client}x{turn} HTTP/1.1\r\n\r\n".encode())
            head = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(head.partition(b"content-length: ")[2].split()[0]))
            statuses[status := int(head.split()[1])] += 1
            if status == 503:
                await asyncio.sleep(pause)


async def under_flood(
    server: Server, paths: list[str], clients: int, seconds: float, pause: float
) -> tuple[dict[str, list[float]], Counter[int]]:
    statuses: Counter[int] = Counter()
    async with asyncio.TaskGroup() as group:
        senders = [
            group.create_task(send_unknown_words(server.port, client, pause, statuses))
            for client in range(clients)
        ]
        await asyncio.sleep(0.5)
        times = await asyncio.to_thread(time_paths, server, paths, seconds)
        for sender in senders:
            sender.cancel()
    return times, statuses


def compare(quiet: list[float], flooded: list[float]) -> dict[str, Any]:
    return {
        "quiet_ms": round(np.median(quiet), 1),
        "flooded_ms": round(np.median(flooded), 1),
        "flooded_worst_ms": round(max(flooded), 1),
        "slowdown": round(np.median(flooded) / np.median(quiet), 1),
    }


def main(
    model: ModelOption,
    clients: Annotated[int, typer.Option(min=1, max=500)] = 100,
    seconds: Annotated[float, typer.Option(min=1, max=120)] = 10,
    pause: Annotated[
        float, typer.Option(min=0, help="Seconds that a refused client waits, as Retry-After asks.")
    ] = 1,
) -> None:
    """Time known words, the probes and the page: alone, then while clients send unknown words."""
    rng = random.Random(0)
    with serving(model) as server:
        files = [("image", (f"{number}.jpg", photo(rng))) for number in range(IMAGES)]
        server.client.post("/v1/images", files=files).raise_for_status()
        server.client.get("/v1/search?q=zq").raise_for_status()  # Loads the text tower.
        words = server.client.get("/v1/vocabulary").json()
        known = f"/v1/search?q={words['attributes'][0]} {words['objects'][0]}"
        paths = [known, "/readyz", "/healthz", "/metrics", "/"]
        quiet = time_paths(server, paths, seconds / 2)
        flooded, statuses = asyncio.run(under_flood(server, paths, clients, seconds, pause))
    figures = {path: compare(quiet[path], flooded[path]) for path in paths}
    quick = all(each["slowdown"] <= WORST_SLOWDOWN for each in figures.values())
    sound = statuses[200] > 0 and set(statuses) <= {200, 503}
    conclude(quick and sound, unknown_words_by_status=statuses, **figures)


if __name__ == "__main__":
    typer.run(main)
