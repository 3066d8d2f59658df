"""The parts' methods under the names that they have on `Gallery` itself.

Programs written for the first release call these. New methods go on the parts only.
"""

import threading
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from composight.model import Model
from composight.progress import Progress
from composight.vocabulary import Kind
from composight.vocabulary.composition import Composition
from composight.vocabulary.customisation import AddedWord, Customisation, PairRule
from composight_index.curation.words import Words
from composight_index.ingest.folder_sync import SyncReport
from composight_index.ingest.images import Images
from composight_index.models.switching import Models
from composight_index.records import ImageRecord, Metadata, PutResult, StoredFile, Upload


class Shortcuts:
    words: Words

    if TYPE_CHECKING:

        @property
        def images(self) -> Images: ...

        @property
        def models(self) -> Models: ...

    def count(self) -> int:
        return self.images.count()

    def put(self, id: str, data: bytes, metadata: Metadata | None = None) -> PutResult:
        return self.images.put(id, data, metadata)

    def add_many(self, uploads: Sequence[Upload]) -> list[PutResult]:
        return self.images.add_many(uploads)

    def sync(
        self,
        folder: Path,
        *,
        on_progress: Progress | None = None,
        stop: threading.Event | None = None,
    ) -> SyncReport:
        return self.images.sync(folder, on_progress=on_progress, stop=stop)

    def get(self, id: str) -> ImageRecord:
        return self.images.get(id)

    def delete(self, id: str) -> None:
        self.images.delete(id)

    def file(self, id: str) -> StoredFile:
        return self.images.file(id)

    def thumbnail(self, id: str) -> StoredFile:
        return self.images.thumbnail(id)

    @property
    def customisation(self) -> Customisation:
        return self.words.customisation

    def save_composition(self, attributes: Iterable[str], object: str) -> Composition:
        return self.words.save_composition(attributes, object)

    def remove_composition(self, attributes: Iterable[str], object: str) -> None:
        self.words.remove_composition(attributes, object)

    def add_word(self, word: AddedWord) -> AddedWord:
        return self.words.add(word)

    def remove_word(self, name: str, kind: Kind) -> None:
        self.words.remove(name, kind)

    def set_rule(self, attribute: str, object: str, allowed: bool) -> PairRule:
        return self.words.set_rule(attribute, object, allowed)

    def remove_rule(self, attribute: str, object: str) -> None:
        self.words.remove_rule(attribute, object)

    def switch(self, model: Path | str, *, on_progress: Progress | None = None) -> Model:
        return self.models.switch(model, on_progress=on_progress)

    def switch_back(self, *, on_progress: Progress | None = None) -> Model:
        return self.models.switch_back(on_progress=on_progress)
