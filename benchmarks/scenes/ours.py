"""Composight's models, each behind a gallery of its own."""

import csv
import shutil
from contextlib import contextmanager
from functools import partial

import numpy as np

from composight_index import MAX_PAGE, Gallery, Upload
from composight_training.evaluation.scenes.metrics import Naming
from composight_training.pipeline import train
from composight_training.pipeline.zero_shot import init_model

_UPLOADS = 32


def folder(bench):
    return bench.work / "composight"


def untrained(bench, photos, regions=True, profile=None):
    root, kind = photos.dataset.root, "init" if regions else "whole"
    if not (out := folder(bench) / f"{root.name}-{kind}-{profile or 'default'}").exists():
        init_model(out, root / "vocabulary.yaml", regions=regions, profile=profile)
    return out


def with_boxes(bench, photos, profile=None):
    root = photos.dataset.root
    if not (out := folder(bench) / f"{root.name}-boxes-{profile or 'default'}").exists():
        train(root, out, profile=profile)
    return out


def without_boxes(bench, photos):
    dataset = photos.dataset
    if not (out := folder(bench) / f"{dataset.root.name}-no-boxes").exists():
        copy = out.with_name(f"{out.name}-data")
        copy.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(dataset.root / "vocabulary.yaml", copy / "vocabulary.yaml")
        with (copy / "labels.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(["image", "attributes", "object", "split"])
            for each in dataset.samples:
                label = each.composition
                writer.writerow([each.image, ";".join(label.attributes), label.object, each.split])
        train(copy, out)
    return out


UNTRAINED = {
    "Composight, no labels": untrained,
    "Composight, no labels, `balanced`": partial(untrained, profile="balanced"),
}
TRAINED = {
    "Composight, trained without boxes": without_boxes,
    "Composight, trained with boxes": with_boxes,
    "Composight, trained with boxes, `balanced`": partial(with_boxes, profile="balanced"),
}


def add_photos(gallery, paths, rows):
    """A photo's id is its row."""
    for start in range(0, len(rows), _UPLOADS):
        uploads = [Upload(str(row), paths[row].read_bytes()) for row in rows[start:][:_UPLOADS]]
        for result in gallery.add_many(uploads):
            if result.error:
                raise result.error


@contextmanager
def served(bench, photos, model):
    """The models share a gallery, so that its photos are encoded once for each profile."""
    data = folder(bench) / f"{photos.dataset.root.name}-{photos.split}-{len(photos.paths)}"
    with Gallery.open(data, model, device="cpu") as gallery:
        if gallery.count() < len(photos.paths):
            add_photos(gallery, photos.paths, range(len(photos.paths)))
        yield Served(gallery, photos)


class Served:
    def __init__(self, gallery, photos):
        self.gallery, self.photos = gallery, photos

    def search(self, query):
        """The query goes in as typed. A photo that is no hit comes last, and has no box."""
        count = len(self.photos.paths)
        scores, boxes = np.full(count, -np.inf), np.zeros((count, len(query.phrases), 4))
        for rank, hit in enumerate(self.gallery.search(query.text, top_k=MAX_PAGE).hits):
            scores[int(hit.image.id)] = -rank
            boxes[int(hit.image.id)] = [match.box for match in hit.matches]
        return scores, boxes

    def naming(self):
        recognizer = self.gallery.recognizer
        found = (recognizer.recognize(path, regions=True).regions for path in self.photos.paths)
        answers = [{region.composition.object for region in regions} for regions in found]
        return Naming.of(self.photos.labels, answers)
