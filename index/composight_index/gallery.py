"""The gallery's public face."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Self

from composight import images
from composight.composition import Composition
from composight.customisation import AddedWord, Customisation, PairRule
from composight.encoder import ImageEncoder
from composight.errors import ComposightError, StorageError, StorageFullError, UnavailableError
from composight.lexicon import word_prompts
from composight.model import Model
from composight.query import Query
from composight.recognizer import Recognizer
from composight.runtime import Device
from composight.vector_index import index_device
from composight.vocabulary import Kind, normalise
from composight_index.customisations import remove_entry, save_entry, stored_name
from composight_index.files import thumbnail_name
from composight_index.folder_sync import SyncReport, sync_folder
from composight_index.follower import Follower, View
from composight_index.image_index import IndexEngine, IndexKind
from composight_index.image_table import no_such_image, to_record
from composight_index.indexer import FOREVER
from composight_index.ingest import Encode, Incoming, ingest
from composight_index.jobs import Jobs
from composight_index.kept_models import KeptModel
from composight_index.labels import Labels
from composight_index.local_index import LocalIndexes
from composight_index.milvus_index import MilvusIndexes
from composight_index.records import (
    ImageRecord,
    Metadata,
    Page,
    Progress,
    PutResult,
    StoredFile,
    Upload,
)
from composight_index.search import Example, SearchResult, Window, search
from composight_index.store import EMBEDDED, Engines, Store
from composight_index.terms import Facets, Filter, to_clauses, to_facets

_NO_FILTER = Filter()
_NO_WORDS = Query()


class Gallery:
    """Stored images, and search over them. Threads may share one, and processes its data.

    A method that writes returns once the write is durable, and any later search finds it.
    """

    def __init__(self, store: Store, follower: Follower, encode: Encode) -> None:
        self._store = store
        self._follower = follower
        self._encode = encode
        self.jobs = Jobs(store, lambda: self.recognizer.model)
        self.labels = Labels(store, lambda: follower.refresh().recognizer)

    @classmethod
    def open(
        cls,
        data: Path,
        model: Path | None = None,
        *,
        default_model: Callable[[], Path] | None = None,
        activate: bool = True,
        device: Device = "auto",
        engines: Engines = EMBEDDED,
        encode: Encode | None = None,
        on_progress: Progress | None = None,
    ) -> Self:
        """Open a data folder, or make one.

        The active model is the recorded one, else `default_model()`. A `model` other than the one
        named last time takes its place: for good, or with `activate=False` for this object alone.
        `encode` embeds the pixels of uploads; a service puts its queue there.
        """
        local_device = index_device(device)
        with ExitStack() as undo:
            store = undo.enter_context(Store(data, engines))
            engine: IndexEngine = LocalIndexes(store.folder / "indexes", local_device)
            if engines.milvus_uri:
                engine = MilvusIndexes(engines.milvus_uri, store.database)
            follower = Follower(store, engine, device)
            undo.callback(follower.close)
            follower.start(model and Path(model), default_model, activate, on_progress)
            undo.pop_all()
        return cls(store, follower, encode or ImageEncoder.encode)

    def close(self) -> None:
        self._follower.close()
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def recognizer(self) -> Recognizer:
        """Calls no engine, so recognition outlasts an outage."""
        return self._follower.view.recognizer

    def current(self) -> tuple[Recognizer, str]:
        """The recognizer, and a name that changes whenever its answers may."""
        view = self._follower.view
        return view.recognizer, f"{view.recognizer.model.id}:{view.customised:x}"

    def version(self) -> str:
        """A name that changes whenever a search's answer may."""
        return f"{self.recognizer.model.id}:{self._store.database.state().token:x}"

    def count(self) -> int:
        return self._store.database.state().images

    @property
    def index_kind(self) -> IndexKind | None:
        """None while there is no index to search."""
        index = self._follower.view.indexer.index
        return index.kind if index else None

    @property
    def index_device(self) -> str:
        index = self._follower.view.indexer.index
        return index.device if index else "none"

    def health(self) -> dict[str, str | None]:
        """For each engine, None or why it cannot be used."""
        checks: dict[str, Callable[[], object]] = {
            "database": self._store.database.state,
            "files": self._store.files.check,
            "index": self._follower.view.indexer.check,
        }
        report: dict[str, str | None] = dict.fromkeys(checks)
        for name, check in checks.items():
            try:
                check()
            except ComposightError as error:
                report[name] = str(error)
        return report

    def put(self, id: str, data: bytes, metadata: Metadata | None = None) -> PutResult:
        [result] = self.add_many([Upload(id, data, metadata)])
        if result.error:
            raise result.error
        return result

    def add_many(self, uploads: Sequence[Upload]) -> list[PutResult]:
        """A bad image fails alone. So do those that an engine fails after others were stored."""
        incoming = (
            Incoming(u.id, len(u.data), partial(bytes, u.data), u.metadata) for u in uploads
        )
        results: list[PutResult] = []
        try:
            results.extend(self._ingest(self._encode, incoming))
        except (StorageError, UnavailableError) as error:
            if not any(result.image for result in results):
                raise
            results += [PutResult(u.id, "failed", error=error) for u in uploads[len(results) :]]
        if any(result.status == "updated" for result in results):
            self._store.contents.try_sweep()
        if any(result.image for result in results):
            try:
                with suppress(StorageFullError):  # They are stored, and the index will catch up.
                    self._follower.view.indexer.catch_up()
            except UnavailableError as error:
                advice = "Images may be stored all the same; sending them again is harmless."
                raise UnavailableError(f"{error} {advice}") from error
        return results

    def sync(
        self,
        folder: Path,
        *,
        on_progress: Progress | None = None,
        stop: threading.Event | None = None,
        exclude: Sequence[str] = (),
        moved_from: Path | None = None,
    ) -> SyncReport:
        """Add, update and remove what changed in a folder. Setting `stop` ends it early.

        `exclude` is as for `scan_folder`. `moved_from` is the path that the folder had, for when
        too little of it is unchanged to tell.
        """
        stop = stop or threading.Event()
        add = partial(self._ingest, ImageEncoder.encode)
        report = sync_folder(
            self._store.folders, add, folder, on_progress, stop, exclude, moved_from
        )
        if not stop.is_set():
            self._store.contents.try_sweep()
            self._follower.view.indexer.catch_up(FOREVER)
        return report

    def get(self, id: str) -> ImageRecord:
        return to_record(self._store.images.row(id))

    def images(self, *, after: str | None = None, limit: int = 100) -> Page[ImageRecord]:
        return self._store.images.page(after, limit)

    def delete(self, id: str) -> None:
        self._store.images.delete(id)

    def file(self, id: str) -> StoredFile:
        image = self.get(id)
        return StoredFile(self._store.images.read(id, image.sha256), image.media_type, image.sha256)

    def thumbnail(self, id: str) -> StoredFile:
        """Made when it is first asked for."""
        sha256, files = self.get(id).sha256, self._store.files
        if not (data := files.read(thumbnail_name(sha256))):
            data = images.thumbnail(self._store.images.read(id, sha256))
            with suppress(StorageError):  # A full disk need not stop anyone from looking.
                files.write(thumbnail_name(sha256), data)
        return StoredFile(data, "image/jpeg", sha256)

    def search(
        self,
        query: str | Query = _NO_WORDS,
        *,
        top_k: int = 5,
        offset: int = 0,
        min_score: float | None = None,
        like: str | bytes | None = None,
        filter: Filter = _NO_FILTER,
        explain: bool = False,
        facets: bool = False,
    ) -> SearchResult:
        """`like` is a photo, or the id of a gallery image, which is then never a hit itself."""
        window = Window(top_k, offset, min_score)
        view = self._follower.for_search()
        query = view.recognizer.parser.parse(query) if isinstance(query, str) else query
        example = None if like is None else self._example(view, like)
        table = self._store.images
        return search(
            table, view.indexer, view.recognizer, query, example, filter, window, explain, facets
        )

    def facets(self, filter: Filter = _NO_FILTER) -> Facets:
        view = self._follower.view
        clauses = to_clauses(view.recognizer, filter)
        return to_facets(view.indexer.model, *view.indexer.use(lambda index: index.count(clauses)))

    @property
    def customisation(self) -> Customisation:
        """All that is stored, whether or not the active model has the words for it."""
        return self._follower.refresh().recognizer.customisation

    def save_composition(self, attributes: Iterable[str], object: str) -> Composition:
        composition = self._follower.refresh().recognizer.vocabulary.composition(attributes, object)
        with self._follower.customising():
            save_entry(self._store.database, composition)
        return composition

    def remove_composition(self, attributes: Iterable[str], object: str) -> None:
        name = partial(stored_name, self.recognizer.vocabulary)
        names = tuple(name(word, "attribute") for word in attributes)
        composition = Composition(names, name(object, "object"))
        with self._follower.customising():
            remove_entry(self._store.database, composition, composition.label)

    def add_word(self, word: AddedWord) -> AddedWord:
        recognizer = self._follower.refresh().recognizer
        plain = AddedWord(normalise(word.name), word.kind, normalise(word.group or "") or None)
        if plain in recognizer.customisation.words:
            return plain
        word = recognizer.check_word(word)
        # Read first, since a stored word that cannot be read would stop every later start.
        recognizer.model.read_once(word_prompts(word))
        with self._follower.customising():
            save_entry(self._store.database, word)
        return word

    def remove_word(self, name: str, kind: Kind) -> None:
        with self._follower.customising():
            remove_entry(self._store.database, AddedWord(normalise(name), kind), name)

    def set_rule(self, attribute: str, object: str, allowed: bool) -> PairRule:
        resolve = self._follower.refresh().recognizer.vocabulary.resolve
        rule = PairRule(resolve(attribute, "attribute"), resolve(object, "object"), allowed)
        with self._follower.customising():
            save_entry(self._store.database, rule)
        return rule

    def remove_rule(self, attribute: str, object: str) -> None:
        name = partial(stored_name, self.recognizer.vocabulary)
        rule = PairRule(name(attribute, "attribute"), name(object, "object"), allowed=True)
        with self._follower.customising():
            remove_entry(self._store.database, rule, f"{attribute} {object}")

    def models(self) -> tuple[KeptModel, ...]:
        """The active model, and then those before it."""
        return self._store.models.all()

    def remove_model(self, id: str) -> None:
        """Delete the gallery's copy of a model that is not the active one."""
        self._store.models.remove(id)

    def switch(self, model: Path | str, *, on_progress: Progress | None = None) -> Model:
        """To a model folder or a kept model's id. The old model serves until the new one can."""
        return self._follower.switch(model, on_progress)

    def switch_back(self, *, on_progress: Progress | None = None) -> Model:
        return self.switch(self._store.models.previous(), on_progress=on_progress)

    def _ingest(self, encode: Encode, incoming: Iterable[Incoming]) -> Iterator[PutResult]:
        return ingest(self._store.images, lambda: self.recognizer.model, encode, incoming)

    def _example(self, view: View, like: str | bytes) -> Example:
        model = view.indexer.model
        if isinstance(like, bytes):
            features = self._encode(model.encoder, model.encoder.prepare(like)[None])
            return Example(model.image_vectors(features)[0])
        row = self._store.images.row(like)
        if (vector := view.indexer.image_vector(like, row.sha256)) is None:
            raise no_such_image(like)
        return Example(vector, like)
