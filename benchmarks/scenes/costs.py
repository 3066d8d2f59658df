"""What indexing a photo costs each system, in time and in bytes."""

import statistics
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import psutil

from benchmarks.accuracy.bench import table
from benchmarks.scenes import ours
from benchmarks.scenes.rivals import RIVALS
from benchmarks.speed.servers import Peer
from composight.parallel import cpu_count
from composight_index import Gallery

PHOTOS = 8
OWN_PHOTOS = 40  # The database grows by pages, so bytes need more photos than times do.
ROUNDS = 3
_WARM_UP = 2


def compare(bench, sides):
    paths, systems = bench.outfits.paths, {}
    few = paths[: _WARM_UP + PHOTOS]
    with ExitStack() as servers:
        if "rivals" in sides:
            systems |= {name: partial(_rival, each.encoders, few) for name, each in RIVALS.items()}
        if bench.peer:
            peer = servers.enter_context(Peer(bench))
            systems["infinity-emb, whole photo"] = partial(_peer, peer, few)
        if "composight" in sides:
            whole = {"Composight, no regions": partial(ours.untrained, regions=False)}
            for name, make in (whole | ours.UNTRAINED).items():
                model = make(bench, bench.outfits)
                systems[name] = partial(_composight, model, paths[: _WARM_UP + OWN_PHOTOS])
        # The systems take turns, so that a slow spell of the machine falls on all of them.
        rounds = [{name: measure() for name, measure in systems.items()} for _ in range(ROUNDS)]
    rows = []
    for name in systems:
        seconds, cpu_seconds, sizes = zip(*(each[name] for each in rounds), strict=True)
        speeds, milliseconds = [1 / each for each in seconds], [1000 * each for each in cpu_seconds]
        size = f"{statistics.median(sizes):,.0f}" if all(sizes) else ""
        rows.append([name, _spread(speeds, ".2f"), _spread(milliseconds, ",.0f"), size])
    print(
        f"On {cpu_count()} cores: the median and range of {ROUNDS} rounds, of {OWN_PHOTOS} photos "
        f"for Composight and {PHOTOS} for the others. A rival only decodes and encodes, and its "
        "bytes are vectors and boxes in 16 bits. Composight also stores and indexes, and its bytes "
        "are its database's and index's.\n"
    )
    table(["", "Photos a second", "CPU milliseconds a photo", "Bytes a photo"], rows)


def _spread(values, form):
    return f"{statistics.median(values):{form}} ({min(values):{form}}–{max(values):{form}})"


def _each(work, count, pid=None):
    """The seconds that `work` takes for each of `count` photos: by the clock, and of the CPU."""
    process = psutil.Process(pid)
    started, used = time.perf_counter(), sum(process.cpu_times()[:2])
    work()
    return (time.perf_counter() - started) / count, (sum(process.cpu_times()[:2]) - used) / count


def _rival(encoders, paths):
    def encode(paths):
        return [list(encoder.encode_all(paths))[-1] for encoder in encoders]

    size = sum(2 * (parts.vectors.size + parts.boxes.size) for parts in encode(paths[:_WARM_UP]))
    return *_each(lambda: encode(paths[_WARM_UP:]), PHOTOS), size


def _peer(peer, paths):
    photos = [path.read_bytes() for path in paths]
    peer.images_a_second(photos[:_WARM_UP])
    return *_each(lambda: peer.images_a_second(photos[_WARM_UP:]), PHOTOS, peer.process.pid), None


def _composight(model, paths):
    with tempfile.TemporaryDirectory(dir=model.parent) as folder:
        data = Path(folder, "data")
        with Gallery.open(data, model, device="cpu") as gallery:
            ours.add_photos(gallery, paths, range(1))
        before = _stored_bytes(data)
        with Gallery.open(data, model, device="cpu") as gallery:
            ours.add_photos(gallery, paths, range(1, _WARM_UP))
            rest = range(_WARM_UP, len(paths))
            times = _each(lambda: ours.add_photos(gallery, paths, rest), len(rest))
        return *times, (_stored_bytes(data) - before) / (len(paths) - 1)


def _stored_bytes(data):
    files = [data / "gallery.db", *data.glob("gallery.db-wal"), *data.glob("indexes/**/*")]
    return sum(file.stat().st_size for file in files if file.is_file())
