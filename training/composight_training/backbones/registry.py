"""The families of backbones. Adding one takes an entry here, and a module that is an `Exporter`."""

import importlib
import importlib.util
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, cast

from composight.errors import MissingExtraError, ModelError
from composight.model.recipe import FeatureRecipe, Precision

if TYPE_CHECKING:
    from torch import nn


@dataclass(frozen=True)
class Profile:
    """How SigLIP is run. A timm model always runs in fp32, by default at its own size."""

    precision: Precision
    patches: int | None  # The most along a side; None is the size it was trained at.


@dataclass(frozen=True)
class Source:
    """A pretrained model's files. `digest` is the SHA-256 of those that shape its features."""

    name: str
    folder: Path
    digest: str


class Exporter(Protocol):
    """One loaded model."""

    def export_images(self, profile: Profile, size: int | None, folder: Path) -> FeatureRecipe: ...

    def export_recipe(self, recipe: FeatureRecipe, folder: Path) -> FeatureRecipe:
        """The graphs of given features. The recipe gains regions, if the model has any."""

    def export_texts(self, folder: Path) -> None:
        """Asked for only if the recipe has a text tower."""

    def reference(self, recipe: FeatureRecipe) -> "nn.Module":
        """The features in plain PyTorch, from uint8 pixels."""


@dataclass(frozen=True)
class Family:
    """`files` are needed beside the weights and config.json. `exporter` is `module:class`.

    `needs` names what it imports from the train extra.
    """

    description: str
    matches: Callable[[Mapping[str, Any]], bool]
    files: tuple[str, ...]
    exporter: str
    needs: tuple[str, ...] = ()

    def load(self, source: Source) -> Exporter:
        """Imported only now: with the export in the cache, nothing needs torch."""
        require_train_extra(f"Exporting {self.description}", *self.needs)
        module, _, name = self.exporter.partition(":")
        return cast(Exporter, getattr(importlib.import_module(module), name)(source))


FAMILIES = (
    Family(
        "a fixed-resolution SigLIP model",
        lambda config: config.get("model_type") == "siglip",
        ("preprocessor_config.json", "tokenizer.json"),
        "composight_training.backbones.siglip.towers:Siglip",
    ),
    Family(
        "a timm model",
        lambda config: "architecture" in config,
        (),
        "composight_training.backbones.timm_model:Timm",
        ("onnxscript", "timm", "torch"),
    ),
)


def require_train_extra(work: str, *modules: str) -> None:
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise MissingExtraError(f"{work} needs {module}. Run: pip install 'composight[train]'")


def family_of(name: str, config: Mapping[str, Any]) -> Family:
    for family in FAMILIES:
        if family.matches(config):
            return family
    known = " nor ".join(family.description for family in FAMILIES)
    raise ModelError(f"The backbone {name} is neither {known}.")
