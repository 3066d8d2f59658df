"""Search time, recall and memory as the gallery grows; the model switch; the folder rescan.

    python benchmarks/search_scale.py MODEL PHOTOS [--other-model MODEL] [--sizes 10000 100000]

A gallery is the features of the photos, each repeated with Gaussian noise, written straight into
the database. A million take about 15 GB in the `--work` folder. Each figure is a line of JSON.
On a busy machine, set BENCH_CPU_TIME=1 and OMP_NUM_THREADS=1 to time by the CPU's clock.
"""

import argparse
import hashlib
import json
import multiprocessing
import os
import re
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from pathlib import Path

import faiss
import numpy as np

from composight.recognition.recognizer import Recognizer
from composight_index import Engines, Filter, Gallery, scan_folder
from composight_index.storage.database import schema
from composight_index.storage.store import Store
from composight_index.storage.tables.image_table import pack

NOISE = 0.3  # Of each feature's standard deviation over the photos.
CHUNK = 10_000
TOP = 5
FLAT_BYTES = 1_228_800_000  # A larger flat index is timed at this size, and its time scaled up.
ONE_PERCENT = Filter(metadata={"shop": 7})
SHOP = {
    "filter": Filter(metadata={"price": {"gte": 10, "lt": 50}}),
    "group_by": "sku",
    "facets": True,
    "facet_by": ["brand"],
    "top_k": 20,
}
# Words that a catalogue's search box gets, whether or not any photo shows them.
QUALITIES = """floral hooded shiny vintage sporty elegant knitted glittery padded sleeveless quilted
ribbed suede pleated embroidered faded velvet oversized tropical minimalist"""
THINGS = """umbrella piano cat mountain candle bicycle necklace skull stars anchor helmet butterfly
ribbon teapot motorcycle rainbow cricket lion headphones snow"""


def queries(recognizer):
    """Texts by kind. Those of known words mix seen, unseen and new compositions, and lone words."""
    random, model = np.random.default_rng(0), recognizer.model
    vocabulary = model.vocabulary

    def some(items, count):
        return [items[i] for i in random.permutation(len(items))[:count]]

    pairs = np.argwhere(model.feasibility >= model.manifest.feasibility_threshold)
    new = [vocabulary.decode([attribute], object) for attribute, object in some(pairs, 40)]
    compositions = [*some(model.manifest.seen, 50), *some(model.manifest.unseen, 50), *new]
    known = [each.label for each in compositions]
    known += some(vocabulary.attributes, 10) + some(vocabulary.objects, 10)
    known += [f"{each.object} not {each.attributes[0]}" for each in new[:20]]
    objects, labels = cycle(some(vocabulary.objects, 20)), cycle(known[40:60])
    free = [f"{word} {next(rest)}" for rest in (objects, labels) for word in QUALITIES.split()]
    return {"known words": known, "free words": free + QUALITIES.split() + THINGS.split()}


def chunks(real, size):
    random, spread = np.random.default_rng(1), NOISE * real.std(axis=0)
    for start in range(0, size, CHUNK):
        count = min(CHUNK, size - start)
        noise = random.standard_normal((count, real.shape[1]), dtype=np.float32) * spread
        yield start, (random.choice(real, count) + noise).astype(np.float16).astype(np.float32)


def insert(store, fingerprint, start, features, files=None, source=None):
    with store.database.writing() as write:
        images, vectors = [], {}
        for i, vector in enumerate(features, start):
            sha256 = hashlib.sha256(str(i).encode()).hexdigest()
            vectors[sha256] = pack(vector)
            images.append(
                {"key": write.number(), "id": files[i].id if files else str(i), "sha256": sha256}
                | {"media_type": "image/jpeg", "width": 1, "height": 1, "size": 1, "added": 0}
                | {"metadata": json.dumps(product(i)), "source": source}
                | {"stamp": files[i].stamp if files else None}
            )
        write.execute(schema.images.insert(), images)
        store.images.add_features(write, fingerprint, vectors)
        write.state.images += len(images)


def product(i):
    """Three photos to a product, and 200 brands."""
    sku = i // 3
    price = sku * 7919 % 20_000 / 100
    return {"shop": i % 100, "sku": f"S{sku}", "price": price, "brand": f"B{sku * 31 % 200}"}


def fill(data, recognizer, real, size, texts):
    """Write the gallery. Returns the exact values [texts, size], in the order of the scores."""
    model, planner = recognizer.model, recognizer.planner
    plans = [planner.plan(planner.parse(text)) for text in texts]
    readings = np.vstack([plan.readings for plan in plans])
    ends = np.cumsum([len(plan.readings) for plan in plans])
    exact = np.empty((len(texts), size), np.float32)
    with Store(data, Engines()) as store:
        for start, features in chunks(real, size):
            insert(store, model.fingerprint, start, features)
            products = np.split(model.image_vectors(features) @ readings.T, ends[:-1], axis=1)
            for row, plan, own in zip(exact, plans, products, strict=True):
                # As logarithms, so that a tie means the same for both kinds of plan.
                values = own[:, 0] if plan.linear else np.log(plan.combine(own) + 1e-30)
                row[start : start + len(features)] = values
    return exact


def flat_seconds(real, width, size):
    """The median time of flat FAISS. Its time goes by its size, and not by what its rows hold."""
    index = faiss.IndexFlatIP(width)
    rows = min(size, FLAT_BYTES // (4 * width))
    index.add(np.resize(real[:, :width], (rows, width)))
    times = [timed(index.search, real[i : i + 1, :width], TOP)[0] for i in range(9)]
    return float(np.median(times)) * size / rows


def timed(function, *arguments, **options):
    clock = time.process_time if os.environ.get("BENCH_CPU_TIME") else time.perf_counter
    start = clock()
    result = function(*arguments, **options)
    return clock() - start, result


def peak_megabytes():
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) // 1024


def build(data, model):
    seconds, gallery = timed(Gallery.open, data, model, device="cpu")
    gallery.close()
    return seconds, peak_megabytes()


def serve(data, kinds):
    """Times whole `Gallery.search` calls. Free words are run once first, to leave out the tower."""
    start, gallery = timed(Gallery.open, data, device="cpu")
    with gallery:
        _ = gallery.recognizer.model.encoder
        for text in kinds["free words"]:
            gallery.search(text)
        answers = {}
        for kind, texts in kinds.items():
            for filter in (Filter(), ONE_PERCENT):
                runs = [timed(gallery.search, text, top_k=TOP, filter=filter) for text in texts]
                answers[kind, bool(filter.metadata)] = [
                    (seconds, [int(hit.image.id) for hit in result.hits])
                    for seconds, result in runs
                ]
        known, free = kinds.values()
        searches = {
            "like": [{"like": str(i)} for i in range(20)],
            "shop, known words": [{"query": text, **SHOP} for text in known],
            "shop, free words": [{"query": text, **SHOP} for text in free[::2]],
            "shop, no words": [SHOP] * 5,
            "a code": [{"query": f"S{i}"} for i in range(3)] * 5,
            "deep page": [{"query": text, "offset": 9000, "top_k": 20} for text in known[::9]],
        }
        for each in searches["a code"][:3]:
            gallery.search(**each)
        times = {
            kind: [timed(gallery.search, **each)[0] for each in own]
            for kind, own in searches.items()
        }
        return start, gallery.index_kind, answers, times, peak_megabytes()


def alone(function, *arguments):
    """In a new process, whose memory is then its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def report(**figures):
    rounded = {name: round(v, 3) if isinstance(v, float) else v for name, v in figures.items()}
    print(json.dumps(rounded), flush=True)


def latency(seconds):
    median, tail = 1000 * np.quantile(seconds, [0.5, 0.95])
    return {"p50_ms": median, "p95_ms": tail}


def disk_bytes(data, size):
    """For each photo."""
    index = sum(path.stat().st_size for path in data.glob("indexes/*"))
    return {
        "index_bytes": index // size,
        "database_bytes": (data / "gallery.db").stat().st_size // size,
    }


def search_at(data, recognizer, real, size):
    kinds, saved = queries(recognizer), data / "exact.npy"
    texts = [text for own in kinds.values() for text in own]
    if not saved.exists():
        np.save(saved, fill(data, recognizer, real, size, texts))
    exact = dict(zip(texts, np.load(saved, mmap_mode="r"), strict=True))
    if not any(data.glob("indexes/*.npz")):
        seconds, memory = alone(build, data, recognizer.model.path)
        report(images=size, build_s=seconds, build_mb=memory)
    start, index, answers, times, memory = alone(serve, data, kinds)
    report(images=size, index=index, start_s=start, serve_mb=memory, **disk_bytes(data, size))
    widths = {"features": real.shape[1], "pooled": recognizer.model.manifest.recipe.blocks[0]}
    flat = {f"flat_{name}_ms": 1000 * flat_seconds(real, w, size) for name, w in widths.items()}
    report(images=size, **flat)
    for (kind, filtered), runs in answers.items():
        found = []
        for text, (_, ids) in zip(kinds[kind], runs, strict=True):
            allowed = exact[text][7::100] if filtered else exact[text]
            # An image that ties with the fifth best, to float32's rounding, is as right as it is.
            bar = np.partition(allowed, -TOP)[-TOP]
            found.append((exact[text][ids] >= bar - 1e-5 * abs(bar) - 2e-7).sum() / TOP)
        figures = latency([seconds for seconds, _ in runs])
        report(
            images=size, queries=kind, filtered=filtered, **figures, recall=float(np.mean(found))
        )
    for kind, seconds in times.items():
        report(images=size, queries=kind, **latency(seconds))


def switch(data, other_model, photos):
    with Gallery.open(data, device="cpu") as gallery:
        encoder, some = gallery.recognizer.model.encoder, photos[:48]
        embedding, _ = timed(lambda: encoder.encode(np.stack([encoder.prepare(p) for p in some])))
        seconds, _ = timed(gallery.switch, other_model)
        again = embedding / len(some) * gallery.count()
        report(
            images=gallery.count(),
            switch_s=seconds,
            embedding_s=again,
            times_faster=again / seconds,
        )


def rescan(work, model, real, size):
    """The files are empty, so any that the scan read would be reported as a failure."""
    folder = (work / "photos").resolve()
    for i in range(size):
        (folder / str(i // 1000)).mkdir(parents=True, exist_ok=True)
        (folder / str(i // 1000) / f"{i}.jpg").touch()
    files = scan_folder(folder).files
    with Store(work / "data", Engines()) as store:
        for start, features in chunks(real, size):
            insert(store, model.fingerprint, start, features, files, str(folder))
    with Gallery.open(work / "data", model.path, device="cpu") as gallery:
        seconds, result = timed(gallery.sync, folder)
    report(files=size, rescan_s=seconds, unchanged=result.unchanged, read=len(result.failures))


def main():
    from composight_training.backbones import Backbone  # Kept out of the processes measured.

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--other-model", type=Path, help="on the same backbone, to switch to")
    parser.add_argument("--sizes", type=int, nargs="*", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--switch-at", type=int, default=100_000)
    parser.add_argument("--rescan", type=int, default=100_000, help="files; 0 skips it")
    parser.add_argument("--work", type=Path)
    parser.add_argument("--keep", action="store_true", help="the galleries, for the next run")
    arguments = parser.parse_args()
    recognizer = Recognizer.load(arguments.model, "cpu")
    photos = [file.path for file in scan_folder(arguments.photos).files]
    real = Backbone.from_model(arguments.model).features(photos)
    report(photos=len(photos), feature_width=real.shape[1], vector_width=recognizer.model.width)
    for size in arguments.sizes:
        with tempfile.TemporaryDirectory(dir=arguments.work) as work:
            kept = Path(work).with_name(f"{recognizer.model.id}-{size}")
            search_at(kept if arguments.keep else Path(work), recognizer, real, size)
            if arguments.other_model and size == arguments.switch_at and not arguments.keep:
                switch(Path(work), arguments.other_model, photos)
    if arguments.rescan:
        with tempfile.TemporaryDirectory(dir=arguments.work) as work:
            rescan(Path(work), recognizer.model, real, arguments.rescan)


if __name__ == "__main__":
    main()
