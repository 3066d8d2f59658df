"""Export any timm model, with its pooled output as the features."""

import logging
import warnings
from pathlib import Path
from typing import Any

import timm
import torch
from torch import nn

from composight.errors import ModelError
from composight.model.recipe import IMAGE_GRAPH, FeatureRecipe
from composight_training.backbones.agreement import check_image_graphs, probe_images
from composight_training.backbones.pretrained import Normalise
from composight_training.backbones.registry import Profile, Source
from composight_training.backbones.weights import read_json


class Timm:
    def __init__(self, source: Source) -> None:
        self._source = source

    def export_images(self, profile: Profile, size: int | None, folder: Path) -> FeatureRecipe:
        return _export(self._source, size, folder)

    def export_recipe(self, recipe: FeatureRecipe, folder: Path) -> FeatureRecipe:
        return _export(self._source, recipe.size, folder)

    def export_texts(self, folder: Path) -> None:
        raise ModelError(f"The backbone {self._source.name} has no text tower.")

    def reference(self, recipe: FeatureRecipe) -> nn.Module:
        return _load(self._source, recipe.size)[0]


def _load(source: Source, size: int | None) -> tuple[nn.Module, FeatureRecipe]:
    """A module from uint8 pixels to features, and its recipe."""
    config = read_json(source.folder / "config.json")
    config = config.get("pretrained_cfg", config)
    # Transformers size their position embeddings when they are built.
    options: dict[str, Any] = {"img_size": size} if size and config.get("fixed_input_size") else {}
    try:
        size = size or config["input_size"][-1]
        model = timm.create_model(
            f"local-dir:{source.folder}", pretrained=True, exportable=True, **options
        )
        model.reset_classifier(0)
        module = nn.Sequential(Normalise(config["mean"], config["std"]), model).eval()
        with torch.inference_mode():
            _, width = module(torch.from_numpy(probe_images(size)[:1])).shape
    except Exception as error:  # Each architecture refuses a size or a file in its own way.
        raise ModelError(f"timm cannot run {source.name} at size {size}: {error}") from error
    return module, FeatureRecipe(
        backbone=source.name,
        weights=source.digest,
        size=size,
        precision="fp32",
        mean=config["mean"],
        std=config["std"],
        blocks=(width,),
    )


def _export(source: Source, size: int | None, folder: Path) -> FeatureRecipe:
    module, recipe = _load(source, size)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", r"`isinstance\(treespec, LeafSpec\)` is deprecated")
            torch.onnx.export(
                module,
                (torch.from_numpy(probe_images(recipe.size)),),
                folder / IMAGE_GRAPH,
                input_names=["pixels"],
                output_names=["features"],
                dynamic_shapes=({0: torch.export.Dim.DYNAMIC},),
                external_data=False,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        raise ModelError(f"{source.name} cannot be exported: {error.__cause__}") from error
    with torch.inference_mode():
        expected = module(torch.from_numpy(probe_images(recipe.size))).numpy()
    check_image_graphs([folder / IMAGE_GRAPH], expected, recipe)
    return recipe
