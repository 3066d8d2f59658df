"""The image index as a Milvus collection that all replicas share.

Milvus Lite does not enforce Milvus's limits, so they are kept here: 16,384 results, 64 MB a
call and 4,096 members of an array. Each use begins with a strong read, so it sees every write.
"""

import hashlib
import logging
import threading
from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from composight.arrays import Floats, Ints
from composight.errors import ConfigError, MissingExtraError, UnavailableError
from composight.model import Model
from composight_index.engines.image_index import Entries, ImageIndex, IndexKind, IndexLostError
from composight_index.engines.index_terms import Clauses, word_count
from composight_index.storage.database.transactions import Database, Mark

MAX_RESULTS = 16_384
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
    def __init__(self, uri: str, database: Database) -> None:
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
        index = MilvusIndex(self, self._database, self._name(model.id), model)
        with index.updating(_TIMEOUT):
            self._prepare(index.name, model)
        return index

    def create(self, model: Model, size: int, sample: Callable[[], Floats]) -> ImageIndex:
        index = MilvusIndex(self, self._database, self._name(model.id), model)
        with index.updating(_TIMEOUT):
            self._prepare(index.name, model)
            # Another replica may have met the same loss first, and have rebuilt part of it.
            if not self._database.has_passed(index.mark()):
                self.call("drop_collection", index.name)
                self._prepare(index.name, model)
        return index

    def keep_only(self, model_ids: Collection[str]) -> None:
        kept = {self._name(id) for id in model_ids}
        for name in self.call("list_collections"):
            if name.startswith(self._prefix) and name not in kept:
                self.call("drop_collection", name)

    def close(self) -> None:
        with self._connecting:
            if self._client is not None:
                self._client.close()
                self._client = None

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

    def __init__(self, engine: MilvusIndexes, database: Database, name: str, model: Model) -> None:
        self.name = name
        self._engine = engine
        self._database = database
        self._model = model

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

    def apply(self, entries: Entries, retired: Ints, mark: Mark) -> None:
        rows = [
            {"key": key, "vector": vector.tolist(), "terms": terms}
            for key, vector, terms in zip(
                entries.keys.tolist(), entries.vectors, entries.terms, strict=True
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

    def search(self, vector: Floats, k: int, clauses: Clauses) -> tuple[Ints, Floats]:
        # The lists follow the known words, so free words, an example image or a deep page reach
        # into more of them. What passes a filter may be in any, as may what a short answer lacks.
        wide = k > _SHALLOW or self._model.layout.reads_embedding(vector)
        level = "Strong"
        for probes in (_LISTS,) if clauses else (_LISTS // (2 if wide else 4), _LISTS):
            [hits] = self._call(
                "search",
                data=[vector.tolist()],
                anns_field="vector",
                filter=_expression(clauses),
                limit=min(k, MAX_RESULTS),
                search_params={"metric_type": "IP", "params": {"nprobe": probes}},
                consistency_level=level,
            )
            if len(hits) == k:
                break
            level = _CAUGHT_UP
        return _in_order(hits)

    def search_regions(
        self, weights: Mapping[int, float], k: int, clauses: Clauses
    ) -> tuple[Ints, Floats]:
        [hits] = self._call(
            "search",
            data=[{term + 1: weight for term, weight in weights.items()}],
            anns_field="regions",
            filter=_expression(clauses),
            limit=min(k, MAX_RESULTS),
            search_params={"metric_type": "IP"},
            consistency_level="Strong",
        )
        return _in_order([hit for hit in hits if hit["distance"] > 0])

    def count(self, clauses: Clauses, keys: Ints | None = None) -> tuple[int, Ints]:
        words, filter = word_count(self._model), _expression(clauses)
        if keys is not None:
            filter += f" and key in {[_MARK_KEY, *keys.tolist()]}"
        total = self._total(filter, "Strong")
        if total > _MOST_FETCHED:  # Milvus has no grouped count.
            filters = (f"{filter} and array_contains(terms, {i})" for i in range(words))
            return total, np.fromiter((self._total(each, _CAUGHT_UP) for each in filters), np.int64)
        rows = self._query(filter, ["terms"], _CAUGHT_UP, limit=_MOST_FETCHED)
        terms = np.array([term for row in rows for term in row["terms"] if term >= 0], np.int64)
        return len(rows), np.bincount(terms, minlength=words)

    def _total(self, filter: str, level: str) -> int:
        return int(self._query(filter, ["count(*)"], level)[0]["count(*)"])

    def needs_rebuild(self) -> bool:
        return False

    def save(self, *, closing: bool) -> None:
        pass


def _in_order(hits: Any) -> tuple[Ints, Floats]:
    keys = np.array([hit["key"] for hit in hits], dtype=np.int64)
    scores = np.array([hit["distance"] for hit in hits], dtype=np.float32)
    order = np.lexsort((keys, -scores))
    return keys[order], scores[order]


def _expression(clauses: Clauses) -> str:
    """Holds integers only: no text of a user's reaches Milvus."""
    tests = (f"array_contains_any(terms, {list(clause)})" for clause in clauses)
    return " and ".join([f"key > {_MARK_KEY}", *tests])
