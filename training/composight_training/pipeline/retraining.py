"""Trains a gallery's next model from its stored features, as a process that the service starts.

`python -m composight_training.pipeline.retraining FOLDER` runs the `RetrainingJob` in that folder,
and prints a `RetrainingReport` on each line.
"""

import hashlib
import os
import sys
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from composight.arrays import Floats
from composight.errors import ComposightError
from composight.model import Model
from composight.model.manifest import Manifest
from composight.model.regions.features import Regions
from composight.retraining_job import RetrainingJob, RetrainingReport
from composight.vocabulary.composition import Composition, Instance
from composight_training.backbones import Backbone
from composight_training.datasets import Dataset, Sample
from composight_training.datasets.vocabulary_fit import fit_vocabulary
from composight_training.engine.run import Run
from composight_training.pipeline.default_model import Photos, train_default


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
    hashes: Sequence[str] = (),
    unlabelled: Floats | None = None,
) -> None:
    """The new model continues from the `current` one, with its backbone, its words and its world.

    `instances`, `regions` and `hashes` have an entry for each photo, as `labels` and `features` do.
    """
    model = Model.load(current, "cpu")
    run.progress("Reading the vocabulary", 0, 1)
    objects = instances if regions is not None else [(Instance(each),) for each in labels]
    dataset = _dataset(words, objects, model.manifest)
    run = replace(run, notes=list(dataset.notes))
    hashes = hashes or [hashlib.sha256(row.tobytes()).hexdigest() for row in features]
    train_default(
        dataset,
        Photos(hashes, features, regions, unlabelled),
        Backbone.from_model(current, "cpu"),
        out,
        run,
        earlier=model,
        # A closed world of the few labelled compositions could name nothing else.
        open_world=model.manifest.open_world or not model.declared,
    )


def _dataset(words: Path, photos: Sequence[Sequence[Instance]], model: Manifest) -> Dataset:
    labels = [each.composition for own in photos for each in own]
    written = (*model.seen, *model.unseen, *labels)
    # As in scenes, a label may leave a `pick: one` group unknown.
    vocabulary, notes = fit_vocabulary(words, set(written), scenes=True)
    named = {each: vocabulary.composition(each.attributes, each.object) for each in written}
    samples = [
        Sample(Path(str(row)), named[each.composition], "train", row, each.box)
        for row, own in enumerate(photos)
        for each in own
    ]
    return Dataset(
        Path(),
        (),
        vocabulary,
        tuple(dict.fromkeys(named.values())),
        frozenset(),
        tuple(notes),
        listed={"train": frozenset(named[each] for each in model.seen)},
        read_as_scenes=any(len(own) > 1 or own[0].box for own in photos),
    ).with_samples(tuple(samples))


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
        features, unlabelled = np.load(job.features_file), np.load(job.unlabelled_file)
        regions = Regions.unpack(np.load(job.regions_file)) if job.regions_file.exists() else None
        every = len(job.labels)
        for count, out in ((every - job.held_out, job.trial_model), (every, job.new_model)):
            retrain(
                job.model,
                job.vocabulary_file,
                job.labels[:count],
                features[:count],
                out,
                Run(on_progress=_on_progress),
                instances=job.instances[:count],
                regions=None if regions is None else regions[:count],
                hashes=job.hashes[:count],
                unlabelled=unlabelled,
            )
    except ComposightError as error:
        _report(RetrainingReport(error=str(error)))
        sys.exit(1)


if __name__ == "__main__":
    threading.Thread(target=_follow_parent, daemon=True).start()
    _main(Path(sys.argv[1]))
