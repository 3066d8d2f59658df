"""A seeded split that holds whole compositions out and keeps every word in training."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from composight.vocabulary.composition import Composition
from composight_training.datasets.dataset import Sample, Split

_SHARE = 0.12
"""Each split takes this share of the compositions whole, and of the other ones' images."""


def hold_out(samples: Sequence[Sample], splits: Sequence[Split], seed: int) -> list[Sample]:
    """Move training samples into `splits`. The order of the rows makes no difference."""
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


def _pick_unseen(
    sizes: Mapping[Composition, int], splits: Sequence[Split]
) -> dict[Composition, Split]:
    left: Counter[tuple[str, str]] = Counter()
    for composition, size in sizes.items():
        left.update(dict.fromkeys(_words(composition), size))
    # A word must keep enough of its images to be learned: one alone would not do.
    floor = {word: 0.4 * count for word, count in left.items()}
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
