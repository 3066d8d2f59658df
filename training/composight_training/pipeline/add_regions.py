"""Gives regions to a model that has none."""

import os
from pathlib import Path

from composight.errors import ConflictError, ModelError
from composight.model import Model
from composight.progress import Progress
from composight_training.backbones import Backbone
from composight_training.backbones.exports import exported_again
from composight_training.export import check_destination
from composight_training.export.folder import export_with_regions
from composight_training.methods.regions.prior import region_prior


def add_regions(
    model: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    backbone: str | os.PathLike[str] | None = None,
    on_progress: Progress | None = None,
) -> Model:
    """Write the same model into `out`, with heads for regions from its text tower.

    Its answers for whole photos stay as they are, and so do the features that it has stored.
    `backbone` says where its backbone's original files are, if they have moved.
    """
    check_destination(Path(out))
    old = Model.load(model, "cpu")
    recipe = old.manifest.recipe
    if old.regions:
        raise ConflictError(f"Model {old.id} has regions already.")
    if recipe.text is None:
        raise ModelError(
            f"The backbone of model {old.id}, {recipe.backbone}, cannot find regions. "
            "Train the model again with SigLIP 2, the default."
        )
    if recipe.regions:
        extractor = Backbone.from_model(old.path, "cpu")
    else:
        name = os.fspath(backbone or recipe.backbone)
        extractor = Backbone(exported_again(recipe, name, on_progress), "cpu")
    return export_with_regions(old, region_prior(old.vocabulary, extractor), extractor, Path(out))
