"""Tell which form a data set has, and read it."""

import os
from collections import Counter
from dataclasses import replace
from pathlib import Path

from composight.errors import DatasetError
from composight.model.manifest import Manifest
from composight.vocabulary import AttributeGroup
from composight.vocabulary.composition import Composition
from composight.vocabulary.vocabulary_file import VocabularyFile
from composight_training.datasets import coco, field_layout
from composight_training.datasets.dataset import (
    PRECEDENCE,
    Dataset,
    Sample,
    Split,
    are_scenes,
    by_image,
    with_several_labels,
)
from composight_training.datasets.labels_csv import read_labels_and_groups
from composight_training.datasets.named_folders import read_folders
from composight_training.datasets.splitting import hold_out, hold_out_photos
from composight_training.datasets.vocabulary_fit import fit_vocabulary


def read_dataset(
    path: str | os.PathLike[str], seed: int = 0, model: Manifest | None = None
) -> Dataset:
    """Read labels and words; no image is decoded. `seed` matters only if a split is made.

    The data set keeps the words and the compositions of a `model` that it is to continue.
    """
    path = Path(path)
    if not path.exists():
        raise DatasetError(f"The data set {path} does not exist.")
    is_coco = not path.is_dir() and path.suffix.lower() == ".json"
    root = path if path.is_dir() else coco.root_of(path) if is_coco else path.parent
    words = _find(root, "vocabulary.yaml", "vocabulary.yml")
    labels = _find(root, "labels.csv") if path.is_dir() else path
    pairs: dict[str, list[Composition]] = {}
    groups: dict[str, AttributeGroup] = {}
    notes: list[str] = []
    if is_coco:
        samples, has_splits, groups, notes = coco.read_coco(root, [path])
    elif labels.exists():
        file = VocabularyFile.read(words) if words.exists() else VocabularyFile()
        samples, has_splits, groups, notes = read_labels_and_groups(labels, file)
    elif (root / field_layout.PAIRS).exists() or (root / field_layout.METADATA).exists():
        pairs, has_splits = field_layout.read_pair_lists(root), True
        samples, left_out = field_layout.read_metadata(root, set().union(*pairs.values()))
        if left_out:
            notes.append(f"Entries marked NA or in no pair list were left out: {left_out}.")
    elif files := coco.find_files(root):
        samples, has_splits, groups, notes = coco.read_coco(root, files)
    else:
        samples, has_splits = read_folders(root, words)

    written = {sample.composition for sample in samples}.union(*pairs.values())
    scenes = not pairs and are_scenes(samples)  # The field's protocol has one label an image.
    notes += [] if pairs else _kind_notes(samples, scenes)
    if model:
        written.update(model.seen, model.unseen)
        pairs = pairs | {"train": [*pairs.get("train", ()), *model.seen]}
    vocabulary, word_notes = fit_vocabulary(
        words,
        written,
        scenes=scenes,
        given_groups=groups,
        known=model.vocabulary if model else None,
    )
    named = {each: vocabulary.composition(each.attributes, each.object) for each in written}
    samples = [replace(sample, composition=named[sample.composition]) for sample in samples]
    if scenes:
        samples, moves = _one_split_each(samples)
        notes += moves
    given = {sample.split for sample in samples}
    samples, split_notes = _complete_splits(samples, has_splits, scenes, seed)
    declared = sorted(
        {*named.values(), *vocabulary.compositions}, key=lambda each: (each.object, each.attributes)
    )
    return Dataset(
        root=root,
        samples=(),
        vocabulary=vocabulary,
        declared=tuple(declared),
        seen=frozenset(),
        notes=(*notes, *word_notes, *split_notes),
        listed={split: frozenset(named[each] for each in pairs[split]) for split in pairs},
        read_as_scenes=scenes,
        drawn=frozenset({sample.split for sample in samples} - given),
    ).with_samples(tuple(samples))


def _find(root: Path, *names: str) -> Path:
    """A file that worked on Windows or macOS may be spelt in another case."""
    return max((f for f in root.glob("*") if f.name.lower() in names), default=root / names[0])


def _kind_notes(samples: list[Sample], scenes: bool) -> list[str]:
    images, several = len(by_image(samples)), with_several_labels(samples)
    if scenes:
        boxed = sum(sample.box is not None for sample in samples)
        return [
            f"The data set was read as scenes: {len(samples)} objects in {images} images, "
            f"{boxed or 'none'} of them with a box."
        ]
    if not several:
        return []
    return [
        f"Images with rows that differ: {len(several)} of {images}, such as {_named(several[0])}. "
        "That is too few for scenes, so each row was read as a label of the whole image. "
        "If they are separate objects, give them a `box`."
    ]


def _one_split_each(samples: list[Sample]) -> tuple[list[Sample], list[str]]:
    """Leaving a row out instead would say that its object is not in the photo."""
    torn = {
        image: rows
        for image, rows in by_image(samples).items()
        if len({each.split for each in rows}) > 1
    }
    if not torn:
        return samples, []
    splits = {
        image: min((each.split for each in rows), key=PRECEDENCE.index)
        for image, rows in torn.items()
    }
    return [replace(each, split=splits.get(each.image, each.split)) for each in samples], [
        f"Images with rows in several splits went whole to test, or else to val: {len(torn)}, "
        f"such as {_named(next(iter(torn.values())))}."
    ]


def _named(rows: list[Sample]) -> str:
    return f"{rows[0].image.name} (from row {rows[0].row})"


def _complete_splits(
    samples: list[Sample], has_splits: bool, scenes: bool, seed: int
) -> tuple[list[Sample], list[str]]:
    present = {sample.split for sample in samples}
    if "val" in present or "train" not in present:
        return samples, []
    wanted: list[Split] = ["val"] if has_splits else ["val", "test"]
    samples = (hold_out_photos if scenes else hold_out)(samples, wanted, seed)
    counted = [rows[0] for rows in by_image(samples).values()] if scenes else samples
    sizes = Counter(sample.split for sample in counted)
    return samples, [
        f"No {'val ' if has_splits else ''}split was given, so one was made with seed {seed}: "
        f"{sizes['train']} train, {sizes['val']} val and {sizes['test']} test images."
    ]
