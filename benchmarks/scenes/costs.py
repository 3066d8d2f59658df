"""What indexing a photo costs each system, in time and in bytes."""

import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.accuracy.bench import table
from benchmarks.scenes import ours
from benchmarks.scenes.rivals import RIVALS
from composight.parallel import cpu_count
from composight_index import Gallery

PHOTOS = 24
ROUNDS = 3
_WARM_UP = 2


def compare(bench, sides):
    paths = bench.outfits.paths[: _WARM_UP + PHOTOS]
    systems = {}
    if "rivals" in sides:
        systems |= {name: (_rival, each.encoders) for name, each in RIVALS.items()}
    if "composight" in sides:
        systems["Composight"] = (_composight, ours.untrained(bench, bench.outfits))
    # The systems take turns, so that a slow spell of the machine falls on all of them.
    rounds = [
        {name: measure(subject, paths) for name, (measure, subject) in systems.items()}
        for _ in range(ROUNDS)
    ]
    rows = []
    for name in systems:
        speeds, sizes = zip(*(each[name] for each in rounds), strict=True)
        speed = f"{statistics.median(speeds):.2f} ({min(speeds):.2f}–{max(speeds):.2f})"
        rows.append([name, speed, f"{statistics.median(sizes):,.0f}"])
    print(
        f"{len(paths) - _WARM_UP} photos on {cpu_count()} cores: the median and range of {ROUNDS} "
        "rounds. A rival only decodes and encodes, and its bytes are vectors and boxes in 16 bits. "
        "Composight also stores and indexes, and its bytes are its database's and index's.\n"
    )
    table(["", "Photos a second", "Bytes a photo"], rows)


def _rival(encoders, paths):
    seconds, size = 0, 0
    for encoder in encoders:
        list(encoder.encode_all(paths[:_WARM_UP]))
        started = time.perf_counter()
        parts, *_ = encoder.encode_all(paths[_WARM_UP:])
        seconds += time.perf_counter() - started
        size += 2 * (parts.vectors.size + parts.boxes.size)
    return (len(paths) - _WARM_UP) / seconds, size


def _composight(model, paths):
    with tempfile.TemporaryDirectory(dir=model.parent) as folder:
        data = Path(folder, "data")
        with Gallery.open(data, model, device="cpu") as gallery:
            ours.add_photos(gallery, paths, range(1))
        before = _stored_bytes(data)
        with Gallery.open(data, model, device="cpu") as gallery:
            ours.add_photos(gallery, paths, range(1, _WARM_UP))
            started = time.perf_counter()
            ours.add_photos(gallery, paths, range(_WARM_UP, len(paths)))
            seconds = time.perf_counter() - started
        return (len(paths) - _WARM_UP) / seconds, (_stored_bytes(data) - before) / (len(paths) - 1)


def _stored_bytes(data):
    files = [data / "gallery.db", *data.glob("gallery.db-wal"), *data.glob("indexes/**/*")]
    return sum(file.stat().st_size for file in files if file.is_file())
