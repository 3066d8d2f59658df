"""The gallery's models: which it keeps, and changing the active one."""

from pathlib import Path

from composight.model import Model
from composight.progress import Progress
from composight_index.models.active_model import ActiveModel
from composight_index.storage.store import Store
from composight_index.storage.tables.kept_models import KeptModel


class Models:
    def __init__(self, store: Store, active: ActiveModel) -> None:
        self._kept = store.models
        self._active = active

    def __call__(self) -> tuple[KeptModel, ...]:
        """The same as `kept`."""
        return self.kept()

    def kept(self) -> tuple[KeptModel, ...]:
        """The active model, and then those before it."""
        return self._kept.all()

    def switch(self, model: Path | str, *, on_progress: Progress | None = None) -> Model:
        """To a model folder or a kept model's id. The old model serves until the new one can."""
        return self._active.switch(model, on_progress)

    def switch_back(self, *, on_progress: Progress | None = None) -> Model:
        return self.switch(self._kept.previous(), on_progress=on_progress)

    def remove(self, id: str) -> None:
        """Delete the gallery's copy of a model that is not the active one."""
        self._kept.remove(id)

    def prune(self, keep: int = 2) -> tuple[KeptModel, ...]:
        """Remove all but the `keep` models used last, and return them."""
        return self._kept.prune(keep)
