"""The confirmed labels with their features, divided into those to train on and to compare on."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from composight.arrays import Floats
from composight.errors import ConflictError, NotFoundError, UnknownWordError
from composight.model import Model
from composight.model.trained_on import TrainedOn
from composight.recognition.recognizer import Recognizer
from composight.vocabulary.composition import Composition, Instance
from composight_index.curation.labels import Label, Labels
from composight_index.curation.labels.guesses import singles, stored_regions
from composight_index.curation.labels.label import check_instances, is_scene
from composight_index.models.active_model import ActiveModel
from composight_index.records import MAX_PAGE
from composight_index.storage.tables.image_table import ImageTable, unpack

MIN_LABELS = 20

_HELD_OUT_SHARE = 0.2
_MAX_HELD_OUT = 1000
_MAX_UNLABELLED = 4000


@dataclass(frozen=True, slots=True)
class Example:
    """`regions` are the photo's region features as stored, if the current model has regions."""

    id: str
    sha256: str
    instances: tuple[Instance, ...]
    features: Floats
    regions: bytes | None

    @property
    def composition(self) -> Composition:
        return self.instances[0].composition


@dataclass(frozen=True, slots=True)
class Examples:
    """`current` is the model that the features belong to, and that the new one must beat.

    A trial model learns from `training` and is compared on `held_out`. The new one learns both.
    """

    current: Recognizer
    training: list[Example]
    held_out: list[Example]
    notes: list[str]


def gather(images: ImageTable, active: ActiveModel, entered: Labels) -> Examples:
    """Raises at once, with the remedy, if no model can be trained."""
    current = active.view.recognizer
    stored = dict(zip(*entered.features(), strict=True))
    regions = stored_regions(images, current.model, stored)
    labels, usable = list(_confirmed(entered)), {}
    # Copies of one photo count once, under the latest label, so that none lands on both sides.
    for label in sorted(labels, key=lambda each: each.updated):
        with suppress(UnknownWordError, NotFoundError):
            sha256 = images.row(label.id).sha256
            instances = check_instances(label.instances, current.vocabulary)
            if sha256 in (regions if current.model.regions else stored):
                own = stored[sha256], regions.get(sha256)
                usable[sha256] = Example(label.id, sha256, instances, *own)
    notes = []
    if left_out := len(labels) - len(usable):
        notes.append(
            f"Labels left out, as copies of a photo or for words that the model lacks: {left_out}."
        )
    if not current.model.regions and any(is_scene(each.instances) for each in usable.values()):
        notes.append(
            "Some labels have several objects or a box, but the current model has no regions, so "
            "both models name one object in a photo."
        )
    if active.view.model.id != current.model.id:
        raise ConflictError("The gallery has just switched to another model; start again.")
    if len(usable) < MIN_LABELS:
        shortage = f"Training needs {MIN_LABELS} confirmed labels, and there are {len(usable)}."
        raise ConflictError(" ".join([shortage, *notes, "Label more photos first."]))

    known = TrainedOn.read(current.model.path)
    if current.model.manifest.seen and known == TrainedOn():
        notes.append(
            "The current model does not say which photos it was trained on. If it saw the "
            "held-out ones, the figures of both models are too high."
        )
    # Hashes are as good as a shuffle, and the same every time.
    fresh = sorted(sha256 for sha256 in usable if sha256 not in known)
    if not fresh:
        raise ConflictError(
            "The current model was trained on every labelled photo, so none is left to compare "
            "on. Label more photos first."
        )
    count = min(math.ceil(_HELD_OUT_SHARE * len(usable)), _MAX_HELD_OUT)
    held_out = [usable.pop(sha256) for sha256 in fresh[:count]]
    training = [usable[sha256] for sha256 in sorted(usable)]
    return Examples(current, training, held_out, notes)


def unlabelled_features(images: ImageTable, model: Model) -> Floats:
    """[N, F] of a sample of the photos of one object that have no confirmed label."""
    stored = images.features(model.fingerprint, images.unlabelled(_MAX_UNLABELLED))
    chosen = sorted(singles(model, stored, stored_regions(images, model, stored)))
    if not chosen:
        return np.empty((0, model.manifest.recipe.width), np.float32)
    return unpack([stored[sha256] for sha256 in chosen])


def _confirmed(labels: Labels) -> Iterator[Label]:
    page = labels.page(confirmed=True, limit=MAX_PAGE)
    yield from page.items
    while page.next:
        page = labels.page(confirmed=True, after=page.next, limit=MAX_PAGE)
        yield from page.items
