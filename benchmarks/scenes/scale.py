"""Search by regions in a large gallery: time, recall against exact search, memory and disk.

python -m benchmarks.scenes.scale MODEL OUTFITS --work FOLDER [--size 1000000]

The gallery is the train and val photos' features and regions, each repeated with Gaussian noise,
written straight into the database. A million take about 26 GB in FOLDER, where a later run finds
them again. Each figure is a line of JSON.
"""

import argparse
import hashlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from pathlib import Path

import numpy as np

from benchmarks.search_scale import (
    NOISE,
    alone,
    build,
    disk_bytes,
    insert,
    latency,
    peak_megabytes,
    report,
    timed,
)
from composight import Recognizer
from composight.model.regions.features import NO_REGION, Regions
from composight.parallel import ahead, cpu_count
from composight_index import Engines, Filter, Gallery
from composight_index.storage.store import Store

CHUNK = 500
TOP = 10
QUERIES = 24
ONE_PERCENT = Filter(metadata={"shop": 7})


def queries(photos):
    """Labels, and pairs of one photo's labels, from the commonest to the rarest."""
    labels = [
        sorted(i.composition.label for i in own if i.composition.attributes) for own in photos
    ]
    kinds = {}
    for kind, count in (("one phrase", 1), ("two phrases", 2)):
        found = Counter(" and ".join(each) for own in labels for each in combinations(own, count))
        texts = [text for text, _ in found.most_common()]
        kinds[kind] = texts[:: len(texts) // QUERIES][:QUERIES]
    return kinds


def fill(data, recognizer, features, regions, size, texts):
    """Writes the gallery, and returns the exact log-scores [size, texts]."""
    model, planner = recognizer.model, recognizer.planner
    plans = [planner.plan_scene(planner.parse(text)) for text in texts]
    owners = np.where(regions.masks.any(axis=1), regions.masks.argmax(axis=1), NO_REGION)
    real = features, regions.embeddings
    # Drawing fresh noise for every photo would take longer than all the rest.
    noises = [
        NOISE
        * each.std(axis=0)
        * np.random.default_rng(0).standard_normal((4096, *each.shape[1:]), np.float32)
        for each in real
    ]

    def make(start):
        random = np.random.default_rng(start)
        rows = random.integers(len(features), size=min(CHUNK, size - start))
        whole, parts = (
            each[rows] + noise[random.integers(len(noise), size=len(rows))]
            for each, noise in zip(real, noises, strict=True)
        )
        whole, own = whole.astype(np.float16).astype(np.float32), regions[rows]
        own = Regions.of(parts, own.colours**2, owners[rows], own.attention.sum(axis=1))
        scenes = model.scenes(whole, own)
        return start, whole, own, np.column_stack([p.match(scenes).log_scores for p in plans])

    scores = []
    with Store(data, Engines()) as store, ThreadPoolExecutor(cpu_count()) as pool:
        for start, whole, own, exact in ahead(pool, make, range(0, size, CHUNK), cpu_count()):
            insert(store, model.fingerprint, start, whole)
            hashes = (hashlib.sha256(str(start + i).encode()).hexdigest() for i in range(len(own)))
            with store.database.writing() as write:
                packed = dict(zip(hashes, map(bytes, own.pack()), strict=True))
                store.images.add_features(write, model.region_fingerprint, packed)
            scores.append(exact)
    return np.vstack(scores)


def serve(data, kinds, filter):
    """Times whole `Gallery.search` calls. Each text is asked once, since scores are remembered."""
    start, gallery = timed(Gallery.open, data, device="cpu")
    with gallery:
        _ = gallery.recognizer.model.encoder
        gallery.search(gallery.recognizer.vocabulary.objects[0])
        answers = {}
        for kind, texts in kinds.items():
            runs = [timed(gallery.search, text, top_k=TOP, filter=filter) for text in texts]
            found = [[int(hit.image.id) for hit in result.hits] for _, result in runs]
            answers[kind] = [seconds for seconds, _ in runs], found
        return start, gallery.index_kind, answers, peak_megabytes()


def main():
    from composight_training.backbones import Backbone  # Kept out of the processes measured.
    from composight_training.datasets import read_dataset

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("outfits", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--size", type=int, default=1_000_000)
    arguments = parser.parse_args()
    recognizer, size = Recognizer.load(arguments.model, "cpu"), arguments.size
    dataset = read_dataset(arguments.outfits)
    photos = dataset.photos("train") | dataset.photos("val")
    kinds = queries(photos.values())
    texts = [text for own in kinds.values() for text in own]
    folder = arguments.work / f"{recognizer.model.id}-{size}"
    data, saved = folder / "data", folder / "exact.npy"
    if not saved.exists():
        real = Backbone.from_model(arguments.model).regions(list(photos))
        np.save(saved, fill(data, recognizer, *real, size, texts))
        seconds, memory = alone(build, data, arguments.model)
        report(images=size, build_s=seconds, build_mb=memory)
    exact = dict(zip(texts, np.load(saved).T, strict=True))
    for filter in (Filter(), ONE_PERCENT):
        start, index, answers, memory = alone(serve, data, kinds, filter)
        report(images=size, index=index, start_s=start, serve_mb=memory, **disk_bytes(data, size))
        for kind, (seconds, found) in answers.items():
            recalls = []
            for text, ids in zip(kinds[kind], found, strict=True):
                bar = np.partition(exact[text][7::100] if filter else exact[text], -TOP)[-TOP]
                recalls.append((exact[text][ids] >= bar - 1e-4).sum() / TOP)
            figures = latency(seconds) | {"recall": float(np.mean(recalls))}
            report(images=size, queries=kind, filtered=bool(filter), **figures)


if __name__ == "__main__":
    main()
