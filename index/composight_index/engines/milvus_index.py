"""The image index as a Milvus collection that all replicas share.

Milvus Lite does not enforce Milvus's limits, so they are kept here: 16,384 results, 64 MB a
call and 4,096 members of an array. Each use begins with a strong read, so it sees every write.
"""

import hashlib
import logging
import threading
from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from composight.arrays import Bools, Floats, Ints
from composight.errors import ConfigError, MissingExtraError, UnavailableError
from composight.model import Model
from composight_index.engines.filtering.filter_index import FilterIndex, Rows
from composight_index.engines.image_index import Entries, ImageIndex, IndexKind, IndexLostError
from composight_index.engines.index_file import IndexFile, remove_index_files
from composight_index.engines.milvus_filters import MAX_RESULTS, search_kept
from composight_index.engines.predicted_words import word_count
from composight_index.engines.ranking import PooledRanking, Ranking, Scoring
from composight_index.storage.database.transactions import Database, Mark

MAX_CALL_BYTES = 64 << 20
MAX_ARRAY = 4096
_LISTS = 128  # in each of Milvus's segments
_SHALLOW = 200
_MARK_TIMEOUT = 4.0  # Every search and health check begins with it.
_TIMEOUT = 10.0
_LOAD_TIMEOUT = 600.0
# No image has this key. Its row holds the mark, which is thus lost whenever the data is.
_MARK_KEY = 0
# A sparse vector may not be empty, so each has this term. The regions' own are one higher.
_NO_REGIONS = {0: 1.0}
_MOST_FETCHED = MAX_RESULTS // 2
# The collection is not found, or not loaded. Passing faults, such as 106, can read the same.
_CODES_OF_LOSS = (100, 101)
# Only after a strong read, which has made the query nodes apply every earlier write. Another
# strong read would wait for Milvus's next time tick, and see nothing that matters.
_CAUGHT_UP = "Bounded"
_GRPC = {
    # After a long outage, gRPC would otherwise wait up to two minutes to try again.
    "grpc.max_reconnect_backoff_ms": 1000,
    # pymilvus pings every 10 s. A server with gRPC's default limits, as Milvus Lite is, hangs up on
    # that, and a call under way fails.
    "grpc.keepalive_time_ms": 300_000,
    "grpc.keepalive_permit_without_calls": 0,
}


class MilvusIndexes:
    """`folder` is where this replica saves its filter indexes."""

    def __init__(self, uri: str, database: Database, folder: Path) -> None:
        if not uri.startswith(("http://", "https://", "tcp://")):
            raise ConfigError("The Milvus URI must be like http://host:19530.")
        try:
            import pymilvus
        except ImportError as error:
            raise MissingExtraError("Milvus needs composight[scale].") from error
        # It would print a traceback for each failed call, and we report each ourselves.
        logging.getLogger("pymilvus").setLevel(logging.CRITICAL)
        self._pymilvus = pymilvus
        self._uri = uri
        self._folder = folder
        self._database = database
        self._prefix = f"composight_{database.state().name}_"
        self._client: Any = None
        self._connecting = threading.Lock()

    def call(self, method: str, *arguments: Any, timeout: float = _TIMEOUT, **options: Any) -> Any:
        import grpc

        try:
            return getattr(self._connected(), method)(*arguments, timeout=timeout, **options)
        except (self._pymilvus.MilvusException, grpc.RpcError) as error:
            raise UnavailableError(f"Milvus is not available: {error}") from error

    def _connected(self) -> Any:
        with self._connecting:
            if self._client is None:
                self._client = self._pymilvus.MilvusClient(self._uri, timeout=2, grpc_options=_GRPC)
            return self._client

    def load(self, model: Model) -> ImageIndex | None:
        """Makes the collection if need be, for another replica may be about to fill it."""
        index = self._open(model)
        with index.updating(_TIMEOUT):
            self._prepare(index.name, model)
        index.restore()
        return index

    def create(self, model: Model, size: int, sample: Callable[[], Floats]) -> ImageIndex:
        index = self._open(model)
        with index.updating(_TIMEOUT):
            self._prepare(index.name, model)
            # Another replica may have met the same loss first, and have rebuilt part of it.
            if not self._database.has_passed(index.mark()):
                self.call("drop_collection", index.name)
                self._prepare(index.name, model)
        return index

    def keep_only(self, model_ids: Collection[str]) -> None:
        remove_index_files(self._folder, model_ids)
        kept = {self._name(id) for id in model_ids}
        for name in self.call("list_collections"):
            if name.startswith(self._prefix) and name not in kept:
                self.call("drop_collection", name)

    def close(self) -> None:
        with self._connecting:
            if self._client is not None:
                self._client.close()
                self._client = None

    def _open(self, model: Model) -> "MilvusIndex":
        file = IndexFile(self._folder / f"{model.id}.filters")
        return MilvusIndex(self, self._database, self._name(model.id), model, file)

    def _name(self, model_id: str) -> str:
        return self._prefix + hashlib.sha256(model_id.encode()).hexdigest()[:16]

    def _prepare(self, name: str, model: Model) -> None:
        """Each step is checked on its own, since a crash may have come between any two."""
        client, types = self._pymilvus.MilvusClient, self._pymilvus.DataType
        if not self.call("has_collection", name):
            schema = client.create_schema(auto_id=False)
            schema.add_field("key", types.INT64, is_primary=True)
            schema.add_field("vector", types.FLOAT_VECTOR, dim=model.width)
            schema.add_field("terms", types.ARRAY, element_type=types.INT64, max_capacity=MAX_ARRAY)
            if model.regions:
                schema.add_field("regions", types.SPARSE_FLOAT_VECTOR)
            self.call("create_collection", name, schema=schema, consistency_level="Strong")
        # Not the default, HNSW: its graph links images by their inner products with each other,
        # which say little of those with a query, and it misses most of the best hits.
        wanted = [("vector", "IVF_FLAT", {"nlist": _LISTS})]
        if model.regions:
            wanted.append(("regions", "SPARSE_INVERTED_INDEX", {}))
        for field, kind, settings in wanted[len(self.call("list_indexes", name)) :]:
            indexes = client.prepare_index_params()
            indexes.add_index(field, kind, metric_type="IP", params=settings)
            self.call("create_index", name, indexes, timeout=_LOAD_TIMEOUT)
        self.call("load_collection", name, timeout=_LOAD_TIMEOUT)


class MilvusIndex:
    kind: IndexKind = "milvus"
    device = "milvus"

    def __init__(
        self, engine: MilvusIndexes, database: Database, name: str, model: Model, file: IndexFile
    ) -> None:
        self.name = name
        self.filters = FilterIndex(word_count(model))
        self._file = file
        self._engine = engine
        self._database = database
        self._model = model

    def restore(self) -> None:
        """Start from the filters that this replica saved, if they are of this gallery's past."""

        def restore(mark: Mark, arrays: Mapping[str, Any]) -> FilterIndex:
            filters = FilterIndex(word_count(self._model))
            filters.restore(arrays)
            return filters

        if (saved := self._file.load(restore)) and self._database.has_passed(saved.mark):
            self.filters, self._file.mark = saved, saved.mark

    def _call(self, method: str, **options: Any) -> Any:
        try:
            return self._engine.call(method, self.name, **options)
        except UnavailableError as error:
            if getattr(error.__cause__, "code", None) in _CODES_OF_LOSS:
                raise IndexLostError(f"Milvus has lost the collection {self.name}.") from error
            raise

    def _query(self, filter: str, fields: list[str], level: str, **options: Any) -> Any:
        return self._call(
            "query", filter=filter, output_fields=fields, consistency_level=level, **options
        )

    def mark(self) -> Mark:
        rows = self._query(f"key == {_MARK_KEY}", ["terms"], "Strong", timeout=_MARK_TIMEOUT)
        return Mark(*rows[0]["terms"]) if rows else Mark()

    def updating(self, timeout: float) -> AbstractContextManager[None]:
        return self._database.exclusive(self.name, timeout)

    def prepare(self, entries: Entries) -> Entries:
        return entries

    def apply(self, entries: Entries, retired: Ints, mark: Mark) -> None:
        rows = [
            {"key": key, "vector": vector.tolist(), "terms": np.flatnonzero(words).tolist()}
            for key, vector, words in zip(
                entries.keys.tolist(), entries.vectors, entries.words, strict=True
            )
        ]
        if sparse := entries.regions:
            for row, terms, values in zip(rows, sparse.terms, sparse.values, strict=True):
                pairs = zip((terms + 1).tolist(), values.tolist(), strict=True)
                row["regions"] = _NO_REGIONS | {term: value for term, value in pairs if value}
        # An upsert, so that repeating a step that was cut short doubles nothing.
        step = MAX_CALL_BYTES // 2 // (4 * self._model.width + 10 * MAX_ARRAY)
        for start in range(0, len(rows), step):
            self._call("upsert", data=rows[start : start + step])
        self.remove(retired)
        last = {"key": _MARK_KEY, "vector": [0.0] * self._model.width, "terms": list(mark)}
        self._call(
            "upsert", data=[last | ({"regions": _NO_REGIONS} if self._model.regions else {})]
        )

    def remove(self, keys: Ints) -> None:
        for start in range(0, len(keys), MAX_RESULTS):
            self._call("delete", ids=keys[start : start + MAX_RESULTS].tolist())

    def list_images(self, until: int) -> None:
        first = max(self.filters.last_key(), self.filters.mark.sequence)
        for start in range(first, until, _MOST_FETCHED):
            some = f"key > {start} and key <= {min(start + _MOST_FETCHED, until)}"
            level = "Strong" if start == first else _CAUGHT_UP
            found = self._query(some, ["terms"], level, limit=_MOST_FETCHED)
            terms = dict(sorted((row["key"], list(row["terms"])) for row in found))
            words = np.zeros((len(terms), word_count(self._model)), bool)
            for own, listed in zip(words, terms.values(), strict=True):
                # The first release listed metadata here too, as negative numbers.
                own[[term for term in listed if term >= 0]] = True
            self.filters.append(np.array(list(terms), np.int64), words)

    def rank(self, scoring: Scoring, rows: Rows) -> Ranking:
        search, read = partial(self._search_vectors, rows), partial(self._vectors, rows)
        return PooledRanking(scoring, search, read, MAX_RESULTS)

    def search_regions(
        self, weights: Mapping[int, float], k: int, rows: Rows, keep: Bools, above: float = 0
    ) -> tuple[Ints, Floats]:
        vector = {term + 1: weight for term, weight in weights.items()}
        found, scores = search_kept(partial(self._search, "regions", vector, {}), k, rows, keep)
        return found[scores > above], scores[scores > above]

    def _search_vectors(
        self, rows: Rows, vector: Floats, k: int, keep: Bools
    ) -> tuple[Ints, Floats]:
        # The lists follow the known words, so free words, an example image or a deep page reach
        # into more of them. What passes a filter may be in any, as may what a short answer lacks.
        wide = k > _SHALLOW or self._model.layout.reads_embedding(vector)
        kept = int(np.count_nonzero(keep))
        filtered = 10 * kept < 9 * np.count_nonzero(rows.alive)
        for probes in (_LISTS,) if filtered else (_LISTS // (2 if wide else 4), _LISTS):
            search = partial(self._search, "vector", vector.tolist(), {"nprobe": probes})
            found = search_kept(search, k, rows, keep)
            if len(found[0]) >= min(k, kept):
                break
        return found

    def _search(
        self, field: str, vector: object, settings: dict[str, int], filter: str, limit: int
    ) -> tuple[Ints, Floats]:
        [hits] = self._call(
            "search",
            data=[vector],
            anns_field=field,
            filter=filter,
            limit=limit,
            search_params={"metric_type": "IP", "params": settings},
            consistency_level="Strong",
        )
        keys = np.array([hit["key"] for hit in hits], np.int64)
        return keys, np.array([hit["distance"] for hit in hits], np.float32)

    def _vectors(self, rows: Rows, chosen: Ints) -> Floats:
        """Zeros for an image that was removed since."""
        vectors = np.zeros((len(chosen), self._model.width), np.float32)
        places = {key: place for place, key in enumerate(rows.keys[chosen].tolist())}
        keys, step = list(places), MAX_CALL_BYTES // 4 // (4 * self._model.width)
        for start in range(0, len(keys), step := min(step, _MOST_FETCHED)):
            some = f"key in {keys[start : start + step]}"
            for row in self._query(some, ["vector"], _CAUGHT_UP, limit=step):
                vectors[places[row["key"]]] = row["vector"]
        return vectors

    def needs_rebuild(self) -> bool:
        return False

    def save(self, *, closing: bool) -> None:
        if self._file.is_due(self.filters.mark, len(self.filters.rows()), closing):
            with self.filters.updater:  # Rows past the mark might be of another history later.
                mark, arrays = self.filters.mark, self.filters.arrays()
            self._file.save(mark, arrays)
