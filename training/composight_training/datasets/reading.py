"""Tell which form a data set has, and read it."""

import os
from collections import Counter
from dataclasses import replace
from pathlib import Path

from composight.errors import DatasetError
from composight.vocabulary.composition import Composition
from composight_training.datasets import field_layout
from composight_training.datasets.dataset import Dataset, Sample, Split
from composight_training.datasets.labels_csv import read_labels
from composight_training.datasets.named_folders import read_folders
from composight_training.datasets.splitting import hold_out
from composight_training.datasets.vocabulary_fit import fit_vocabulary


def read_dataset(path: str | os.PathLike[str], seed: int = 0) -> Dataset:
    """Read labels and words, but no image. `seed` matters only where a split must be made."""
    path = Path(path)
    if not path.exists():
        raise DatasetError(f"The data set {path} does not exist.")
    root = path if path.is_dir() else path.parent
    words = _find(root, "vocabulary.yaml", "vocabulary.yml")
    labels = _find(root, "labels.csv") if path.is_dir() else path
    pairs: dict[str, list[Composition]] = {}
    notes = []
    if labels.exists():
        samples, has_splits = read_labels(labels)
    elif (root / field_layout.PAIRS).exists() or (root / field_layout.METADATA).exists():
        pairs, has_splits = field_layout.read_pair_lists(root), True
        samples, left_out = field_layout.read_metadata(root, set().union(*pairs.values()))
        if left_out:
            notes.append(f"Entries marked NA or in no pair list were left out: {left_out}.")
    else:
        samples, has_splits = read_folders(root, words)

    written = {sample.composition for sample in samples}.union(*pairs.values())
    vocabulary, word_notes = fit_vocabulary(words, written)
    named = {each: vocabulary.composition(each.attributes, each.object) for each in written}
    samples = [replace(sample, composition=named[sample.composition]) for sample in samples]
    samples, split_notes = _complete_splits(samples, has_splits, seed)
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
    ).with_samples(tuple(samples))


def _find(root: Path, *names: str) -> Path:
    """A file that worked on Windows or macOS may be spelt in another case."""
    return max((f for f in root.glob("*") if f.name.lower() in names), default=root / names[0])


def _complete_splits(
    samples: list[Sample], has_splits: bool, seed: int
) -> tuple[list[Sample], list[str]]:
    present = {sample.split for sample in samples}
    if "val" in present or "train" not in present:
        return samples, []
    wanted: list[Split] = ["val"] if has_splits else ["val", "test"]
    samples = hold_out(samples, wanted, seed)
    sizes = Counter(sample.split for sample in samples)
    return samples, [
        f"No {'val ' if has_splits else ''}split was given, so one was made with seed {seed}: "
        f"{sizes['train']} train, {sizes['val']} val and {sizes['test']} test images."
    ]
