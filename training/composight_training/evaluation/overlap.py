"""Partial credit: how much of an image's label its answer holds."""

from collections import Counter
from collections.abc import Iterable

from composight.vocabulary.composition import Composition
from composight_training.evaluation.figures import WordAccuracy

_ETA = 1.1


def hard_and_soft(truth: Composition, answer: Composition | None) -> tuple[float, float]:
    """The shares of the truth's attribute subsets that the answer contains, and that it touches.

    A truth without attributes has nothing to miss, so only extra attributes cost it.
    """
    if answer is None or answer.object != truth.object:
        return 0.0, 0.0
    true, common = len(truth.attributes), len(set(truth.attributes) & set(answer.attributes))
    penalty = _ETA ** -max(0, len(answer.attributes) - true)
    if not true:
        return penalty, penalty
    subsets = 2**true - 1
    return penalty * (2**common - 1) / subsets, penalty * (2**true - 2 ** (true - common)) / subsets


def word_accuracies(outcomes: Iterable[tuple[str, bool]]) -> dict[str, WordAccuracy]:
    """From each word of each label, with whether the answer held it."""
    counts = Counter(outcomes)
    accuracies = {}
    for name in sorted({name for name, _ in counts}):
        images = counts[name, True] + counts[name, False]
        accuracies[name] = WordAccuracy(images=images, accuracy=100 * counts[name, True] / images)
    return accuracies


def overall(accuracies: dict[str, WordAccuracy]) -> float:
    total = sum(each.images for each in accuracies.values())
    return sum(each.images * each.accuracy for each in accuracies.values()) / max(total, 1)
