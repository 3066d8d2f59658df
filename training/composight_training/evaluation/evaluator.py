"""Score a model folder on one split of a data set."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from composight.errors import DatasetError, InvalidInputError
from composight.files.output_file import check_output, output_file
from composight.images import read as read_image
from composight.model import Model
from composight.model.sessions import Device
from composight.model.trained_on import TrainedOn
from composight.progress import Progress
from composight_training.backbones import Backbone
from composight_training.datasets import Dataset, read_dataset, usable_samples
from composight_training.evaluation.figures import Evaluation
from composight_training.evaluation.outcome import Outcome
from composight_training.evaluation.predictions import PREDICTIONS_OPENING, predictions_csv
from composight_training.evaluation.report import REPORT_OPENING, report_html
from composight_training.evaluation.scenes.figures import SceneEvaluation
from composight_training.evaluation.scenes.outcome import SceneOutcome
from composight_training.evaluation.scenes.predictions import (
    SCENE_PREDICTIONS_OPENING,
    scene_predictions_csv,
)
from composight_training.evaluation.scenes.report import scene_report_html
from composight_training.evaluation.trial import Trial, translate, unknown_words

PathLike = str | os.PathLike[str]

_ANY_PREDICTIONS = f"{PREDICTIONS_OPENING}|{SCENE_PREDICTIONS_OPENING}"


def evaluate(
    dataset_path: PathLike,
    model_path: PathLike,
    *,
    split: str = "test",
    open_world: bool = False,
    min_feasibility: float | None = None,
    report: PathLike | None = None,
    predictions: PathLike | None = None,
    device: Device = "auto",
    on_progress: Progress | None = None,
) -> Evaluation | SceneEvaluation:
    """`report` is an HTML file to write, and `predictions` a CSV file.

    In the open world `min_feasibility` defaults to the model's threshold, and -1 lifts the mask.
    A data set of scenes has figures of its own.
    """
    if min_feasibility is not None and not open_world:
        raise InvalidInputError("min_feasibility masks the open world; ask for the open world too.")
    if min_feasibility is not None and not -1 <= min_feasibility <= 1:
        raise InvalidInputError(f"min_feasibility is {min_feasibility}; it runs from -1 to 1.")
    for path, opening in ((report, REPORT_OPENING), (predictions, _ANY_PREDICTIONS)):
        if path is not None:
            check_output(Path(path), opening)
    if report and predictions and Path(report).resolve() == Path(predictions).resolve():
        raise InvalidInputError(f"The report and the predictions cannot both go to {report}.")
    model = Model.load(model_path, device)
    if open_world and min_feasibility is None:
        min_feasibility = model.manifest.feasibility_threshold

    # With the model's seed, a data set that gives no splits is split as it was for training.
    dataset = read_dataset(dataset_path, model.manifest.seed)
    _check_labels(dataset, split, model)
    samples, left_out = usable_samples(dataset, dataset.split(split), on_progress)
    if not samples:
        raise DatasetError(f"{dataset.root} has no usable {split} image. {left_out[0]}")
    dataset = replace(dataset, samples=tuple(samples))
    notes = [*dataset.notes, *map(str, left_out), *_trained_on(model, dataset, split)]
    if dataset.has_scenes:
        scenes = SceneOutcome.of(model, dataset, split, min_feasibility, device, on_progress)
        scene_figures = scenes.figures(notes)
        _write(predictions, _ANY_PREDICTIONS, lambda: scene_predictions_csv(scenes))
        _write(report, REPORT_OPENING, lambda: scene_report_html(scenes, scene_figures))
        return scene_figures
    images = [sample.image for sample in samples]
    features = Backbone.from_model(model.path, device).features(images, on_progress)
    trial = Trial(model, dataset, split, model.image_vectors(features))
    outcome = Outcome.of(trial, min_feasibility, on_progress)
    figures = outcome.figures(notes)
    _write(predictions, _ANY_PREDICTIONS, lambda: predictions_csv(outcome))
    _write(report, REPORT_OPENING, lambda: report_html(outcome, figures))
    return figures


def _trained_on(model: Model, dataset: Dataset, split: str) -> list[str]:
    record, photos = TrainedOn.read(model.path), dataset.photos()
    if split == "train" or record == TrainedOn():
        return []
    count = sum(hashlib.sha256(read_image(each)).hexdigest() in record for each in photos)
    note = (
        f"The model learnt from {count} of these {len(photos)} photos, so the figures are too "
        "high. To keep photos out of training, give them the split test in the labels."
    )
    return [note] if count else []


def _write(path: PathLike | None, opening: str, text: Callable[[], str]) -> None:
    if path is not None:
        with output_file(Path(path), opening) as file:
            file.write(text())


def _check_labels(dataset: Dataset, split: str, model: Model) -> None:
    samples = dataset.split(split)
    if not samples:
        present = ", ".join(sorted({sample.split for sample in dataset.samples}))
        raise DatasetError(f"{dataset.root} has no image in a split {split!r}. It has: {present}.")
    truths = translate([sample.composition for sample in samples], model.vocabulary)
    if all(unknown_words(truth, model.vocabulary) for truth in truths):
        raise DatasetError(
            f"Every label in the {split} split has a word that model {model.id} lacks, such as "
            f"{unknown_words(truths[0], model.vocabulary)[0]!r}. Train on this data set, or make "
            f"a model of its words with `composight init --vocabulary {dataset.root}`."
        )
