"""From features and whatever labels there are to a model folder, by the default method."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from composight.arrays import Floats
from composight.model import Model
from composight.model.regions.features import Regions
from composight.model.regions.head import RegionHead
from composight_training.backbones import Backbone
from composight_training.datasets import Dataset
from composight_training.datasets.training_data import TrainingData
from composight_training.engine.run import Run
from composight_training.export import export_model
from composight_training.methods.default import fit_default
from composight_training.methods.regions.prior import region_prior, widened_prior
from composight_training.methods.regions.training import train_regions

# The heads for whole photos learn from those of one object, if they are this many and common.
_LEAST_SINGLES, _LEAST_SINGLE_SHARE = 15, 0.25
# Of the whole photo against its regions, where they have learnt and it has not.
_WHOLE_WEIGHT = 0.2


@dataclass(frozen=True)
class Photos:
    """A row for each of a data set's `photos()`, and the features of `unlabelled` ones besides."""

    hashes: Sequence[str]
    features: Floats
    regions: Regions | None = None
    unlabelled: Floats | None = None


def train_default(
    dataset: Dataset,
    photos: Photos,
    backbone: Backbone,
    out: Path,
    run: Run,
    *,
    earlier: Model | None = None,
    seed: int = 0,
    open_world: bool = False,
) -> Model:
    """The model keeps what `earlier` knew, its regions included."""
    whole, rows = _single_objects(dataset, backbone)
    data = TrainingData(whole, photos.features[rows])
    hashes = [photos.hashes[row] for row in rows]
    head, scenes = _region_head(dataset, photos, backbone, run, earlier)
    fitted = fit_default(
        data,
        backbone,
        run,
        earlier=earlier,
        hashes=hashes,
        scenes=scenes,
        unlabelled=photos.unlabelled,
    )
    if head and scenes and not rows:
        head = replace(head, settings=head.settings.model_copy(update={"whole": _WHOLE_WEIGHT}))
    run.progress("Exporting the model", 0, 1)
    model = export_model(
        fitted,
        data,
        backbone,
        out,
        method="default",
        seed=seed,
        notes=run.notes,
        open_world=open_world,
        regions=head,
    )
    run.progress("Exporting the model", 1, 1)
    return model


def _single_objects(dataset: Dataset, backbone: Backbone) -> tuple[Dataset, list[int]]:
    """The samples that say what a whole photo shows, and the row of each one's photo."""
    rows = {image: row for row, image in enumerate(dataset.photos())}
    if dataset.has_scenes:
        counts = Counter(sample.image for sample in dataset.samples)
        singles = tuple(sample for sample in dataset.samples if counts[sample.image] == 1)
        enough = max(_LEAST_SINGLES, _LEAST_SINGLE_SHARE * len(dataset.photos("train")))
        few = sum(each.split == "train" for each in singles) < enough and backbone.recipe.text
        dataset = replace(dataset, samples=() if few else singles)
    return dataset, [rows[sample.image] for sample in dataset.samples]


def _region_head(
    dataset: Dataset, photos: Photos, backbone: Backbone, run: Run, earlier: Model | None
) -> tuple[RegionHead | None, frozenset[str]]:
    """Also the hashes of the photos that it learnt from."""
    head, vocabulary = earlier.regions if earlier else None, dataset.vocabulary
    if head and head.vocabulary != vocabulary:
        head = widened_prior(head, vocabulary, backbone)
    if photos.regions is None or not dataset.has_scenes:
        return head, frozenset()
    training = dataset.photos("train")
    # For a model that has regions, one object without a box says nothing of the photo's others.
    labels = {
        row: own
        for row, (image, own) in enumerate(dataset.photos().items())
        if image in training and (head is None or len(own) > 1 or own[0].box)
    }
    if rows := list(labels):
        prior, given = head or region_prior(vocabulary, backbone), list(labels.values())
        head = train_regions(
            prior, given, photos.features[rows], photos.regions[rows], backbone, run
        )
    return head, frozenset(photos.hashes[row] for row in rows)
