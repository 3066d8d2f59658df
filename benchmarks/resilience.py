"""Kills, a long mixed load, and overload, against a server that this script starts on loopback.

    python -m benchmarks.resilience kills --model MODEL --other-model OTHER
    python -m benchmarks.resilience soak --model MODEL
    python -m benchmarks.resilience overload --model MODEL

Each prints its figures as JSON, and exits with 1 if the service fell short.
"""

import hashlib
import io
import json
import random
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any

import httpx
import numpy as np
import psutil
import typer
from PIL import Image

from tests.kills import Kills
from tests.servers import Server, wait_until

app = typer.Typer(add_completion=False, help=__doc__)
ModelOption = Annotated[Path, typer.Option(exists=True, file_okay=False)]

WRITERS = 4
IDS = 60  # For each writer. A gallery of bounded size lets memory be judged.


def photo(rng: random.Random) -> bytes:
    """A JPEG that no other call gives."""
    buffer = io.BytesIO()
    Image.frombytes("RGB", (6, 6), rng.randbytes(108)).resize((320, 240)).save(buffer, "JPEG")
    return buffer.getvalue()


@contextmanager
def serving(model: Path) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder) / "data", model) as server:
        server.client.get("/readyz").raise_for_status()
        yield server


def conclude(passed: bool, **figures: Any) -> None:
    print(json.dumps({"passed": passed, **figures}, indent=2))
    raise typer.Exit(0 if passed else 1)


class Writer:
    """Adds, replaces and deletes its own ids until the server dies, and knows what may remain."""

    def __init__(self, number: int) -> None:
        self.rng = random.Random(number)
        # None is "absent". A write with no answer may have happened or not, so it adds a state.
        self.allowed: dict[str, set[str | None]] = {f"{number}/{i}": {None} for i in range(IDS)}
        self.acknowledged = 0
        self.going = False

    def run(self, client: httpx.Client) -> None:
        with suppress(httpx.TransportError):
            while True:
                id = self.rng.choice(list(self.allowed))
                delete = None not in self.allowed[id] and self.rng.random() < 0.3
                data = None if delete else photo(self.rng)
                state = hashlib.sha256(data).hexdigest() if data else None
                self.allowed[id].add(state)
                method = "DELETE" if delete else "PUT"
                client.request(method, f"/v1/images/{id}", content=data).raise_for_status()
                self.allowed[id] = {state}
                self.acknowledged += 1
                self.going = True
        self.going = False


def count_faults(client: httpx.Client, writers: list[Writer], verified: set[str]) -> Counter[str]:
    listed = client.get("/v1/images", params={"limit": 1000}).json()["images"]
    stored = {image["id"]: image["sha256"] for image in listed}
    faults: Counter[str] = Counter(lost=0, damaged_files=0, not_found_once=0)
    for writer in writers:
        for id, allowed in writer.allowed.items():
            faults["lost"] += stored.get(id) not in allowed
            writer.allowed[id] = {stored.get(id)}
    for id, digest in stored.items():
        if digest not in verified:
            content = client.get(f"/v1/files/{id}").content
            faults["damaged_files"] += hashlib.sha256(content).hexdigest() != digest
            verified.add(digest)
    word = client.get("/v1/vocabulary").json()["objects"][0]
    hits = client.get("/v1/search", params={"q": word, "top_k": 1000}).json()["results"]
    found = Counter(hit["id"] for hit in hits)
    faults["not_found_once"] += sum(found[id] != (id in stored) for id in {*found, *stored})
    return faults


@app.command()
def kills(
    model: ModelOption,
    other_model: Annotated[
        Path | None, typer.Option(exists=True, help="To switch to. Without it, no switch is tried.")
    ] = None,
    count: Annotated[int, typer.Option(min=1, max=5000)] = 1000,
) -> None:
    """SIGKILL scans, switches, backups and restores, and a tenth of the time a writing server."""
    kinds = [kind for kind in Kills.KINDS if other_model or kind != "switch"]
    share = count * 9 // 10 // len(kinds)
    with tempfile.TemporaryDirectory() as folder:
        commands = Kills(Path(folder), [model, *filter(None, [other_model])])
        for kind in kinds:
            commands.run(kind, share)
    rest = count - commands.kills.total()
    written, faults = kill_server(model, rest)
    conclude(
        written > 0 and not faults.total() and not commands.faults,
        kills={**commands.kills, "server": rest},
        command_faults=commands.faults,
        acknowledged=written,
        **faults,
    )


def kill_server(model: Path, count: int) -> tuple[int, Counter[str]]:
    """After each restart, every id is checked. Returns the acknowledged writes, and the faults."""
    rng, writers = random.Random(0), [Writer(number) for number in range(WRITERS)]
    faults: Counter[str] = Counter()
    verified: set[str] = set()
    with serving(model) as server, ThreadPoolExecutor(WRITERS) as pool:
        for turn in range(1, count + 1):
            running = [pool.submit(writer.run, server.client) for writer in writers]
            wait_until(lambda: all(writer.going for writer in writers))
            time.sleep(rng.uniform(0, 0.5))
            server.kill()
            for each in running:
                each.result()
            server.start()
            faults.update(count_faults(server.client, writers, verified if turn < count else set()))
    return sum(writer.acknowledged for writer in writers), faults


def good_request(rng: random.Random, words: dict[str, Any]) -> tuple[str, str, dict[str, Any]]:
    id = f"{rng.randrange(WRITERS * IDS)}.jpg"
    attribute, name = rng.choice(words["attributes"]), rng.choice(words["objects"])
    saved = {"attributes": [words["attributes"][0]], "object": name}
    image = {"files": {"image": (id, photo(rng))}}
    weighted: list[tuple[int, tuple[str, str, dict[str, Any]]]] = [
        (30, ("GET", "/v1/search", {"params": {"q": f"{attribute} {name}"}})),
        (2, ("GET", "/v1/search", {"params": {"q": f"w{rng.randrange(10**6)} {name}"}})),
        (5, ("POST", "/v1/search", {"json": {"like": id, "facets": True}})),
        (3, ("POST", "/v1/search/photo", image)),
        (15, ("POST", "/v1/recognize", image)),
        (10, ("POST", "/v1/recognize?open_world=true", image)),
        (12, ("PUT", f"/v1/images/{id}", image)),
        (3, ("POST", "/v1/images", image)),
        (5, ("DELETE", f"/v1/images/{id}", {})),
        (10, ("GET", f"/v1/thumbnails/{id}", {})),
        (3, ("GET", "/v1/images", {})),
        (2, (rng.choice(["POST", "DELETE"]), "/v1/compositions", {"json": saved})),
    ]
    return rng.choices([each for _, each in weighted], [weight for weight, _ in weighted])[0]


def bad_request(rng: random.Random) -> tuple[str, str, dict[str, Any]]:
    form = {"content-type": "multipart/form-data; boundary=x"}
    requests: list[tuple[str, str, dict[str, Any]]] = [
        ("POST", "/v1/recognize", {"content": photo(rng)[:900]}),
        ("POST", "/v1/recognize", {"content": rng.randbytes(5000)}),
        ("POST", "/v1/recognize", {"content": b"--x\r\nbroken", "headers": form}),
        ("PUT", "/v1/images/empty", {"content": b""}),
        ("GET", "/v1/search?q=x&top_k=0", {}),
        ("GET", "/v1/search", {"params": {"q": "long " * 2000}}),
        ("POST", "/v1/search", {"content": bytes(2_000_000)}),
        ("POST", "/v1/compositions", {"json": {"object": f"w{rng.random()}"}}),
        ("GET", f"/v1/{rng.random()}", {}),
    ]
    return rng.choice(requests)


@app.command()
def soak(
    model: ModelOption,
    seconds: Annotated[int, typer.Option(min=10, max=7200)] = 600,
    rate: Annotated[float, typer.Option(min=1, max=500, help="Requests a second.")] = 20,
) -> None:
    """A steady mix of reads and writes, a tenth of them bad, while memory is watched."""
    with serving(model) as server, ThreadPoolExecutor(WRITERS) as pool:
        words = server.client.get("/v1/vocabulary").json()
        process, started = psutil.Process(server.process.pid), time.monotonic()

        def load(number: int) -> Counter[str]:
            rng, statuses = random.Random(number), Counter[str]()
            while time.monotonic() - started < seconds:
                due = time.monotonic() + rng.expovariate(rate / WRITERS)
                kind = "bad" if rng.random() < 0.1 else "good"
                method, url, body = bad_request(rng) if kind == "bad" else good_request(rng, words)
                statuses[f"{kind} {server.client.request(method, url, **body).status_code}"] += 1
                time.sleep(max(due - time.monotonic(), 0))
            return statuses

        process.cpu_percent()
        running = [pool.submit(load, number) for number in range(WRITERS)]
        memory = []
        for _ in range(10):
            time.sleep(seconds / 10)
            memory.append(round(process.memory_info().rss / 1e6, 1))
        cores = round(process.cpu_percent() / 100, 2)
        statuses = sum((each.result() for each in running), Counter[str]())
    # A good request may name an image that another has just deleted.
    expected = all(each.startswith(("good 2", "good 404", "bad 4")) for each in statuses)
    flat = memory[-1] <= 1.05 * memory[2]
    counts = dict(sorted(statuses.items()))
    conclude(expected and flat, statuses=counts, megabytes=memory, server_cores=cores)


def milliseconds(seconds: list[float]) -> dict[str, float]:
    values = np.percentile(seconds or [np.nan], [50, 99]) * 1000
    return {"count": len(seconds), "median_ms": values[0].round(1), "p99_ms": values[1].round(1)}


@app.command()
def overload(
    model: ModelOption,
    seconds: Annotated[int, typer.Option(min=1, max=120)] = 20,
    factor: Annotated[float, typer.Option(min=1, max=20)] = 5,
) -> None:
    """Measure what the server can recognise, then send a multiple of that without waiting."""
    rng = random.Random(0)
    photos = [photo(rng) for _ in range(64)]
    with serving(model) as server, ThreadPoolExecutor(200) as pool:
        client = server.connect(limits=httpx.Limits(max_connections=None))

        def recognize(data: bytes) -> tuple[str, float]:
            sent = time.monotonic()
            answer = client.post("/v1/recognize", content=data)
            refused = answer.status_code in (429, 503) and "retry-after" in answer.headers
            kind = "served" if answer.status_code == 200 else "refused" if refused else "other"
            return kind, time.monotonic() - sent

        recognize(photos[0])
        process, started = psutil.Process(server.process.pid), time.monotonic()
        process.cpu_percent()
        with ThreadPoolExecutor(8) as eight:
            list(eight.map(recognize, photos))
        capacity = len(photos) / (time.monotonic() - started)
        cores = round(process.cpu_percent() / 100, 2)

        started, sent = time.monotonic(), []
        for i in range(min(round(capacity * factor * seconds), 50_000)):
            time.sleep(max(started + i / (capacity * factor) - time.monotonic(), 0))
            sent.append(pool.submit(recognize, photos[i % len(photos)]))
        offered = len(sent) / (time.monotonic() - started)
        ready_under_load = server.client.get("/readyz").is_success
        answers = [each.result() for each in sent]
        elapsed = time.monotonic() - started
        recovered = recognize(photos[0])[0] == "served"
        client.close()
    served, refused, other = (
        milliseconds([taken for kind, taken in answers if kind == wanted])
        for wanted in ("served", "refused", "other")
    )
    conclude(
        bool(ready_under_load and recovered and not other["count"] and refused["p99_ms"] < 500),
        capacity_per_second=round(capacity, 1),
        server_cores_at_capacity=cores,
        offered_per_second=round(offered, 1),
        served_per_second=round(served["count"] / elapsed, 1),
        served=served,
        refused=refused,
        other=other["count"],
    )


if __name__ == "__main__":
    app()
