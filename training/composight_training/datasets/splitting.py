"""Seeded splits that keep every word in training."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from composight.vocabulary.composition import Composition
from composight_training.datasets.dataset import Sample, Split, by_image

_SHARE = 0.12
"""Each split takes this share of the compositions whole, and of the other ones' images."""
_KEPT = 0.4
"""A word must keep this share of its images to be learned: one alone would not do."""


def hold_out(samples: Sequence[Sample], splits: Sequence[Split], seed: int) -> list[Sample]:
    """Move training samples into `splits`, and some compositions whole.

    The order of the rows makes no difference.
    """
    rng = random.Random(seed)
    members: dict[Composition, list[Sample]] = defaultdict(list)
    for sample in sorted(samples, key=lambda each: each.image.as_posix()):
        if sample.split == "train":
            members[sample.composition].append(sample)
    order = sorted(members, key=lambda each: (each.object, sorted(each.attributes)))
    rng.shuffle(order)

    unseen = _pick_unseen({each: len(members[each]) for each in order}, splits)
    moved = {sample: split for each, split in unseen.items() for sample in members[each]}
    # Fractions carry over, so that compositions of two or three images also give some.
    owed = dict.fromkeys(splits, 0.5)
    for composition in order:
        if composition in unseen:
            continue
        spare = rng.sample(members[composition], len(members[composition]) - 1)
        for split in splits:
            owed[split] += _SHARE * len(members[composition])
            while spare and owed[split] >= 1:
                moved[spare.pop()] = split
                owed[split] -= 1
            owed[split] = min(owed[split], 1)
    return [replace(sample, split=moved.get(sample, sample.split)) for sample in samples]


def hold_out_photos(samples: Sequence[Sample], splits: Sequence[Split], seed: int) -> list[Sample]:
    """Move training photos into `splits`, each with all its rows."""
    words = {
        image: {word for each in rows for word in _words(each.composition)}
        for image, rows in by_image(each for each in samples if each.split == "train").items()
    }
    order = sorted(words, key=Path.as_posix)
    random.Random(seed).shuffle(order)
    left = Counter(word for own in words.values() for word in own)
    floor = {word: _KEPT * count for word, count in left.items()}
    turns = [*splits] * max(1, round(_SHARE * len(order)))
    moved: dict[Path, Split] = {}
    for image in order:
        if len(moved) < len(turns) and all(left[word] - 1 >= floor[word] for word in words[image]):
            left.subtract(words[image])
            moved[image] = turns[len(moved)]
    return [replace(sample, split=moved.get(sample.image, sample.split)) for sample in samples]


def _pick_unseen(
    sizes: Mapping[Composition, int], splits: Sequence[Split]
) -> dict[Composition, Split]:
    left: Counter[tuple[str, str]] = Counter()
    for composition, size in sizes.items():
        left.update(dict.fromkeys(_words(composition), size))
    floor = {word: _KEPT * count for word, count in left.items()}
    rounds = max(1, round(_SHARE * len(sizes)))
    turns = [*splits] * rounds
    unseen: dict[Composition, Split] = {}
    for composition, size in sizes.items():
        words = _words(composition)
        if len(unseen) < len(turns) and all(left[word] - size >= floor[word] for word in words):
            left.subtract(dict.fromkeys(words, size))
            unseen[composition] = turns[len(unseen)]
    return unseen


def _words(composition: Composition) -> list[tuple[str, str]]:
    return [("object", composition.object), *(("attribute", a) for a in composition.attributes)]
