"""The bytes and the time that one image costs in each engine, on servers started on loopback.

    python -m benchmarks.engine_costs MODEL PHOTOS [--images 5000]

The photos take a job's path step by step, so that each step is timed alone. Their features come
from the training cache, and the encoder is timed on a few. Each figure is a line of JSON.
"""

import argparse
import hashlib
import json
import os
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import psutil
import psycopg
from pymilvus import MilvusClient
from redis import Redis

from composight.images import inspect
from composight.model import Model
from composight.parallel import batch_size
from composight_index import Engines, Gallery, Jobs, Upload, scan_folder
from composight_index.ingest.pipeline import MOST_IN_A_WRITE
from composight_index.ingest.redis_queue import RedisQueue
from composight_index.storage.store import Store
from composight_index.storage.tables.image_table import NewImage, pack
from composight_training.backbones import Backbone
from tests.engines import S3, Milvus, Postgres
from tests.servers import RedisServer

JOB = 256
ENCODED = 32
JOB_TABLES = ("job_images", "waiting")


def report(step, **figures):
    print(json.dumps({"step": step} | {k: round(v, 3) for k, v in figures.items()}), flush=True)


def cpu_seconds(pid):
    parent = psutil.Process(pid)
    family = [parent] if pid == os.getpid() else [parent, *parent.children()]
    own = sum(sum(process.cpu_times()[:2]) for process in family)
    return own + (0 if pid == os.getpid() else sum(parent.cpu_times()[2:4]))


@contextmanager
def timing(step, count, **pids):
    """Reports milliseconds for each image: on the clock, and of each process's CPU."""
    pids["composight"] = os.getpid()
    before, start = {name: cpu_seconds(pid) for name, pid in pids.items()}, time.perf_counter()
    yield
    seconds = {"clock": time.perf_counter() - start}
    seconds |= {f"{name}_cpu": cpu_seconds(pid) - before[name] for name, pid in pids.items()}
    report(step, **{f"{name}_ms": 1000 * value / count for name, value in seconds.items()})


def parts(items, size):
    return (items[start : start + size] for start in range(0, len(items), size))


def embed(model, uploads):
    encoder = model.encoder
    with timing("embed", len(uploads)):
        for upload in uploads:
            encoder.encode(encoder.prepare(upload.data)[None])


def ingest(store, model, uploads, features, s3, url):
    count, hashes = len(uploads), [hashlib.sha256(each.data).hexdigest() for each in uploads]
    images = [
        NewImage(
            each.id, each.data, sha256, inspect(each.data), json.dumps(each.metadata), ticket=n
        )
        for n, (each, sha256) in enumerate(zip(uploads, hashes, strict=True), 1)
    ]
    vectors = dict(zip(hashes, map(pack, features), strict=True))
    with psycopg.connect(url, autocommit=True) as database:
        postgres = psutil.Process(database.info.backend_pid).ppid()
        with timing("accept", count, postgres=postgres, s3=s3.process.pid):
            for job in parts(uploads, JOB):
                Jobs(store, lambda: model).submit(job, backlog=count)
        with timing("write", count, postgres=postgres):
            for batch in parts(images, MOST_IN_A_WRITE):
                own = {each.sha256: vectors[each.sha256] for each in batch}
                store.images.put(batch, {model.fingerprint: own})
        database.execute("VACUUM")
        sizes = "SELECT relname, pg_total_relation_size(relid) FROM pg_stat_user_tables"
        tables = dict(database.execute(sizes).fetchall())
    jobs, stored = sum(tables.pop(name) for name in JOB_TABLES), tables.pop("features")
    report(
        "postgres bytes",
        features=stored / len(vectors),
        records=sum(tables.values()) / count,
        jobs=jobs / count,
    )


def queue(redis, count):
    with (
        closing(RedisQueue(redis.url, "costs", 60)) as tickets,
        Redis.from_url(redis.url) as client,
    ):
        with timing("queue", count, redis=redis.process.pid):
            tickets.append(range(1, count + 1))
            size = client.memory_usage("composight:jobs:costs", samples=0)
            while taken := tickets.take(2 * batch_size()):
                tickets.acknowledge(taken)
        report("redis bytes", waiting=size / count)


def index(data, engines, model, milvus, count):
    pid = milvus.process.pid
    with closing(MilvusClient(milvus.uri)) as client, timing("index", count, milvus=pid):
        Gallery.open(data, model.path, engines=engines, device="cpu").close()
        client.flush(client.list_collections()[0])
    with Gallery.open(data, engines=engines, device="cpu") as gallery:
        queries = [each.label for each in model.manifest.seen[:20]]
        gallery.search(queries[0])
        with timing("one search", len(queries), milvus=pid):
            for query in queries:
                gallery.search(query)
    disk = sum(path.stat().st_size for path in milvus.data.rglob("*") if path.is_file())
    report("milvus bytes", vector=4 * model.width, disk=disk / count)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--images", type=int, default=5000)
    arguments = parser.parse_args()
    model, files = Model.load(arguments.model, "cpu"), scan_folder(arguments.photos).files
    files = files[: arguments.images]
    features = Backbone.from_model(arguments.model).features([file.path for file in files])
    uploads = [
        Upload(file.id, file.path.read_bytes(), {"shop": n % 100, "sku": n})
        for n, file in enumerate(files)
    ]
    count = len(uploads)
    widths = {"feature_width": features.shape[1], "vector_width": model.width}
    report("input", images=count, file_bytes=sum(file.size for file in files) / count, **widths)
    embed(model, uploads[:ENCODED])
    with (
        tempfile.TemporaryDirectory() as data,
        Postgres() as postgres,
        Milvus() as milvus,
        S3() as s3,
        RedisServer() as redis,
    ):
        os.environ |= s3.client_environment
        engines = Engines(postgres.new_database(), milvus.uri, s3.new_url())
        with Store(Path(data), engines) as store:
            ingest(store, model, uploads, features, s3, engines.database_url)
        queue(redis, count)
        index(Path(data), engines, model, milvus, count)


if __name__ == "__main__":
    main()
