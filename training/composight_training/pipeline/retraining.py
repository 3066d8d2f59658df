"""Trains a gallery's next model from its stored features, as a process that the service starts.

`python -m composight_training.pipeline.retraining FOLDER` runs the `RetrainingJob` in that folder,
and prints a `RetrainingReport` on each line.
"""

import os
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from composight.arrays import Floats
from composight.errors import ComposightError
from composight.model import Model
from composight.model.regions import Regions
from composight.retraining_job import RetrainingJob, RetrainingReport
from composight.vocabulary.composition import Composition, Instance
from composight_training.backbones import Backbone
from composight_training.config import GraphSettings, TrainingConfig, WordSettings
from composight_training.datasets import Dataset, Sample
from composight_training.datasets.splitting import hold_out
from composight_training.datasets.vocabulary_fit import fit_vocabulary
from composight_training.engine.run import Run, torch_device
from composight_training.export import export_model
from composight_training.methods.regions.prior import widened_prior
from composight_training.methods.regions.training import train_regions, whole_pathways

# With fewer, a val split would take labels from training and tune the model to its own noise.
_LABELS_FOR_VAL = 200
# Only val can give the blend's graph a weight, so without it the graph is not worth any time.
_WITHOUT_VAL = TrainingConfig(
    epochs=1, words=WordSettings(source="one-hot"), graph=GraphSettings(width=64)
)


def retrain(
    current: Path,
    words: Path,
    labels: Sequence[Composition],
    features: Floats,
    out: Path,
    run: Run,
    *,
    instances: Sequence[Sequence[Instance]] = (),
    regions: Regions | None = None,
) -> None:
    """The new model keeps the backbone, the words, the world and any regions of the `current` one.

    `instances` and `regions` have an entry for each photo, as `labels` and `features` do.
    """
    model = Model.load(current, "cpu")
    manifest, backbone = model.manifest, Backbone.from_model(current, "cpu")
    photos = instances if regions is not None else [(Instance(each),) for each in labels]
    dataset = _dataset(words, photos, model.declared)
    config = TrainingConfig() if dataset.split("val") else _WITHOUT_VAL
    run.progress("Reading the vocabulary", 0, 1)
    pathways, data = whole_pathways(dataset, features, backbone, config, run)
    head = model.regions
    if head and head.vocabulary != dataset.vocabulary:
        head = widened_prior(head, dataset.vocabulary, backbone)
    # One object without a box says nothing of the photo's others.
    rows = [row for row, own in enumerate(photos) if len(own) > 1 or own[0].box]
    if head and regions is not None and rows:
        named = list(dataset.photos().values())
        chosen = [named[row] for row in rows]
        head = train_regions(head, chosen, features[rows], regions[rows], backbone, run)
    run.progress("Exporting the model", 0, 1)
    export_model(
        pathways,
        data,
        backbone,
        out,
        method=config.method,
        seed=config.seed,
        notes=(*dataset.notes, *run.notes),
        # A closed world of the few labelled compositions could name nothing else.
        open_world=manifest.open_world or not (manifest.seen or manifest.unseen),
        regions=head,
    )


def _dataset(
    words: Path, photos: Sequence[Sequence[Instance]], kept: Sequence[Composition]
) -> Dataset:
    labels = [each.composition for own in photos for each in own]
    vocabulary, notes = fit_vocabulary(words, {*labels, *kept})
    named = {
        each: vocabulary.composition(each.attributes, each.object) for each in (*kept, *labels)
    }
    samples = [
        Sample(Path(str(row)), named[each.composition], "train", row, each.box)
        for row, own in enumerate(photos)
        for each in own
    ]
    if sum(len(own) == 1 for own in photos) >= _LABELS_FOR_VAL:
        samples = hold_out(samples, ["val"], seed=0)
    dataset = Dataset(Path(), (), vocabulary, tuple(named.values()), frozenset(), tuple(notes))
    return dataset.with_samples(tuple(samples))


def _report(report: RetrainingReport) -> None:
    print(report.model_dump_json(), flush=True)


def _on_progress(stage: str, done: int, total: int) -> None:
    _report(RetrainingReport(stage=stage, done=done, total=total))


def _follow_parent() -> None:
    """The parent holds standard input open, so even its SIGKILL leaves no training behind."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _main(folder: Path) -> None:
    job = RetrainingJob.read(folder)
    try:
        run = Run(torch_device(job.device), on_progress=_on_progress)
        features = np.load(job.features_file)
        regions = Regions.unpack(np.load(job.regions_file)) if job.regions_file.exists() else None
        given = job.model, job.vocabulary_file, job.labels, features
        retrain(*given, job.new_model, run, instances=job.instances, regions=regions)
    except ComposightError as error:
        _report(RetrainingReport(error=str(error)))
        sys.exit(1)


if __name__ == "__main__":
    threading.Thread(target=_follow_parent, daemon=True).start()
    _main(Path(sys.argv[1]))
