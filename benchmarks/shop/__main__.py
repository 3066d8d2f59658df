"""Times a shop's chores: a feed's first ingest, a change of every price, and the duplicates.

python -m benchmarks.shop MODEL DATASET --work FOLDER [--photos 100000] [--postgres]

The encoder is stubbed, so that the ingest shows all that a GPU would wait for. The photos and the
embedded gallery stay in FOLDER, for runs with `--only`. Each figure is a line of JSON.
"""

import argparse
import json
import shutil
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from itertools import combinations
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.shop.catalogue import write_feed, write_photos
from composight.model.encoder import ImageEncoder
from composight_index import MAX_PAGE, Engines, Filter, Gallery
from composight_index.storage.database.transactions import Database
from tests.engines import Postgres

STEPS = ("ingest", "prices", "duplicates")


def report(step, **figures):
    print(json.dumps({"step": step} | {k: round(v, 3) for k, v in figures.items()}), flush=True)


@contextmanager
def timing(step, count):
    """Yields a function for `on_progress`, which notes when each stage began."""
    clock, cpu, began = time.perf_counter(), time.process_time(), {}
    yield lambda stage, *_: began.setdefault(f"{stage} from", time.perf_counter() - clock)
    seconds = time.perf_counter() - clock
    cpu_seconds = time.process_time() - cpu
    report(step, seconds=seconds, cpu_seconds=cpu_seconds, each_second=count / seconds, **began)


def stubbed_encoder(model, photos):
    """It hands out the real outputs for a few photos, at random."""
    encoder, random = (
        model.region_encoder if model.regions else model.encoder,
        np.random.default_rng(0),
    )
    rows = encoder.encode(np.stack([encoder.prepare(path) for path in photos]))
    return patch.object(
        ImageEncoder, "encode", lambda _, pixels: rows[random.integers(len(rows), size=len(pixels))]
    )


def ingest(gallery, feed, photos, count):
    stub = stubbed_encoder(gallery.recognizer.model, sorted(photos.iterdir())[:16])
    with stub, timed_turns() as turns, timing("ingest", count) as on_progress:
        assert gallery.images.sync_feed(feed, on_progress=on_progress).added == count
    clock, cpu = np.sum(turns, axis=0)
    report("writers' turns", each_second=count / clock, each_cpu_second=count / cpu)


@contextmanager
def timed_turns():
    """The seconds of each write transaction, on the clock and of CPU. No two writes overlap."""
    turns, writing = [], Database.writing

    @contextmanager
    def timed(database):
        clock, cpu = time.perf_counter(), time.thread_time()
        with writing(database) as write:
            yield write
        turns.append((time.perf_counter() - clock, time.thread_time() - cpu))

    with patch.object(Database, "writing", timed):
        yield turns


def change_prices(gallery, work, photos, count):
    feed = write_feed(work / "feed.csv", photos, raised=1000)
    with timing("prices by feed", count) as on_progress:
        assert gallery.images.sync_feed(feed, on_progress=on_progress).updated == count
        assert gallery.search(filter=Filter(metadata={"price": {"gt": 1000}})).total == count
    ids = [f"{photos.name}/{each.name}" for each in photos.iterdir()]
    with timing("prices by patch", count):
        for start in range(0, count, MAX_PAGE):
            gallery.images.update_many({id: {"price": 1} for id in ids[start : start + MAX_PAGE]})
        assert gallery.search(filter=Filter(metadata={"price": 1})).total == count


def find_duplicates(gallery, photos, count):
    """Scored by pairs. A pair that was not planted is wrong, even if the data set repeats it."""
    with timing("duplicates", count) as on_progress:
        groups = gallery.duplicates.groups(on_progress=on_progress)
    planted = {}
    for each in photos.iterdir():
        planted.setdefault(each.name.split("-")[0], []).append(each.stem)
    wanted = {pair for own in planted.values() for pair in combinations(sorted(own), 2)}
    names = (sorted(Path(id).stem for id in group.ids) for group in groups)
    found = {pair for own in names for pair in combinations(own, 2)}
    right = len(found & wanted)
    report("pairs", planted=len(wanted), precision=right / len(found), recall=right / len(wanted))
    kinds = Counter(" and ".join(name.split("-")[1] for name in pair) for pair in found - wanted)
    report("wrong pairs", **kinds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--photos", type=int, default=100_000)
    parser.add_argument("--split", choices=["val", "test"], default="test")
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--only", nargs="+", choices=STEPS)
    arguments = parser.parse_args()
    work, count = arguments.work, arguments.photos
    if not (photos := work / f"{arguments.split}-{count}").exists():
        write_photos(arguments.dataset, photos, count, arguments.split)
    steps, data = arguments.only or STEPS, work / f"gallery-{photos.name}"
    feed = write_feed(work / "feed.csv", photos)
    with ExitStack() as stack:
        url = None
        if arguments.postgres:
            data = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=work)))
            url = stack.enter_context(Postgres()).new_database()
        elif "ingest" in steps:
            shutil.rmtree(data, ignore_errors=True)
        gallery = Gallery.open(data, arguments.model, device="cpu", engines=Engines(url))
        stack.enter_context(gallery)
        if gallery.images.count() < count:
            ingest(gallery, feed, photos, count - gallery.images.count())
        if "prices" in steps:
            change_prices(gallery, work, photos, count)
        if "duplicates" in steps:
            find_duplicates(gallery, photos, count)


if __name__ == "__main__":
    main()
