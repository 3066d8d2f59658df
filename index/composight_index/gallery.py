"""The gallery's public face: it opens the parts, and each part does its own work."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Self

from composight.errors import ComposightError
from composight.model.encoder import Encode, ImageEncoder
from composight.model.sessions import Device
from composight.progress import Progress
from composight.recognition.recognizer import Recognizer
from composight.search.query import Query
from composight.vectors.flat_index import index_device
from composight_index.curation.labels import Labels
from composight_index.curation.retraining.trainer import Retraining
from composight_index.curation.words import Words
from composight_index.duplicates.finder import Duplicates
from composight_index.engines.image_index import IndexEngine, IndexKind
from composight_index.engines.local_index import LocalIndexes
from composight_index.engines.milvus_index import MilvusIndexes
from composight_index.export import export_gallery
from composight_index.ingest.images import Images
from composight_index.ingest.jobs import Jobs
from composight_index.models.active_model import ActiveModel
from composight_index.models.switching import Models
from composight_index.search.facets import Facets
from composight_index.search.filters import NO_FILTER, Filter
from composight_index.search.results import SearchResult, Window
from composight_index.search.searcher import PRICE_FIELD, Searcher
from composight_index.shortcuts import Shortcuts
from composight_index.storage.store import EMBEDDED, Engines, Store

_NO_WORDS = Query()


class Gallery(Shortcuts):
    """Stored images, and search over them. Threads may share one, and processes its data."""

    def __init__(
        self, store: Store, active: ActiveModel, encode: Encode, price_field: str = PRICE_FIELD
    ) -> None:
        self._store = store
        self._active = active
        self._encode = encode
        self._searcher = Searcher(store, active, encode, price_field)
        self.labels = Labels(store, lambda: active.refresh().recognizer)
        self.words = Words(store, active)
        self.duplicates = Duplicates(store)
        self.jobs = Jobs(store, lambda: active.view.model)
        self.retraining = Retraining(store, active, self.labels)

    @classmethod
    def open(
        cls,
        data: str | os.PathLike[str],
        model: str | os.PathLike[str] | None = None,
        *,
        default_model: Callable[[], Path] | None = None,
        activate: bool = True,
        device: Device = "auto",
        engines: Engines = EMBEDDED,
        encode: Encode | None = None,
        on_progress: Progress | None = None,
        price_field: str = PRICE_FIELD,
    ) -> Self:
        """Open a data folder, or make one.

        The active model is the recorded one, else `default_model()`. A `model` other than the one
        named last time takes its place: for good, or with `activate=False` for this object alone.
        `encode` embeds the pixels of uploads; a service puts a `BatchQueue` there.
        `price_field` is the metadata field that "under $50" limits.
        """
        local_device = index_device(device)
        with ExitStack() as undo:
            store = undo.enter_context(Store(Path(data), engines))
            engine: IndexEngine = LocalIndexes(store.folder / "indexes", local_device)
            if engines.milvus_uri:
                engine = MilvusIndexes(engines.milvus_uri, store.database, store.folder / "indexes")
            active = ActiveModel(store, engine, device)
            undo.callback(active.close)
            active.start(Path(model) if model else None, default_model, activate, on_progress)
            undo.pop_all()
        return cls(store, active, encode or ImageEncoder.encode, price_field)

    def close(self) -> None:
        self._active.close()
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Properties, so that a subclass can still override the methods that had these names.
    @cached_property
    def images(self) -> Images:
        return Images(self._store, self._active, self._encode)

    @cached_property
    def models(self) -> Models:
        return Models(self._store, self._active)

    def search(
        self,
        query: str | Query = _NO_WORDS,
        *,
        top_k: int = 5,
        offset: int = 0,
        min_score: float | None = None,
        like: str | bytes | None = None,
        filter: Filter = NO_FILTER,
        explain: bool = False,
        facets: bool = False,
        box: Sequence[float] | None = None,
        sort: str | None = None,
        group_by: str | None = None,
        facet_by: Sequence[str] = (),
    ) -> SearchResult:
        """`like` is a photo, or the id of a gallery image, which is then never a hit itself.

        With a `box` of that photo, the search is for the object in it. `sort`, `group_by` and
        `facet_by` name metadata fields; `sort` may also be "-price", "newest" or "oldest".
        """
        fields = (facet_by,) if isinstance(facet_by, str) else tuple(dict.fromkeys(facet_by))
        window = Window(top_k, offset, min_score, sort, group_by, fields, facets, explain)
        return self._searcher.search(query, like, box, filter, window)

    def needs_text_tower(self, query: str | Query) -> bool:
        """Whether a search for this has words that the vocabulary lacks, and so is slower."""
        return self._searcher.needs_text_tower(query)

    def facets(self, filter: Filter = NO_FILTER, facet_by: Sequence[str] = ()) -> Facets:
        """The words and the fields of the images that the filter keeps."""
        return self._searcher.facets(filter, facet_by)

    def export(
        self,
        file: str | os.PathLike[str],
        *,
        embeddings: bool = False,
        on_progress: Progress | None = None,
    ) -> int:
        """Write each image's id, metadata and tags to a .csv, .jsonl or .parquet file."""
        return export_gallery(self._store, self._active.refresh(), file, embeddings, on_progress)

    def version(self) -> str:
        """A name that changes whenever a search's answer may."""
        return self._searcher.version()

    @property
    def recognizer(self) -> Recognizer:
        """Calls no engine, so recognition outlasts an outage."""
        return self._active.view.recognizer

    def current(self) -> tuple[Recognizer, str]:
        """The recognizer, and a name that changes whenever its answers may."""
        view = self._active.view
        return view.recognizer, f"{view.recognizer.model.id}:{view.customised:x}"

    @property
    def index_kind(self) -> IndexKind | None:
        """None while there is no index to search."""
        return self._active.view.indexer.kind

    @property
    def index_device(self) -> str:
        return self._active.view.indexer.device

    def health(self) -> dict[str, str | None]:
        """For each engine, None or why it cannot be used."""
        checks: dict[str, Callable[[], object]] = {
            "database": self._store.database.state,
            "files": self._store.files.check,
            "index": self._active.view.indexer.check,
        }
        report: dict[str, str | None] = dict.fromkeys(checks)
        for name, check in checks.items():
            try:
                check()
            except ComposightError as error:
                report[name] = str(error)
        return report
