"""Seen against unseen accuracy as the bias on unseen scores grows. Figures are in percent."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from composight_training.metrics.standings import Standings

Doubles = NDArray[np.float64]

_HUGE_BIAS = 1000.0
_PLATEAU = 0.98


@dataclass(frozen=True)
class Sweep:
    """The field's four figures, and the area under the curve when no bias is skipped."""

    auc: float
    seen: float
    unseen: float
    hm: float
    exact_auc: float


class Curve:
    """Top-k accuracy at any bias. A side with no images has accuracy 0."""

    def __init__(self, standings: Standings, k: int = 1) -> None:
        points = standings.turning_points(k).astype(np.float64)
        self._seen = np.sort(points[standings.truth_seen])
        self._unseen = np.sort(points[~standings.truth_seen])
        self._gaps = standings.gaps(k)

    def at(self, biases: Doubles) -> tuple[Doubles, Doubles]:
        """Seen and unseen accuracy at each bias."""
        seen = len(self._seen) - np.searchsorted(self._seen, biases)
        unseen = np.searchsorted(self._unseen, biases)
        return 100 * seen / max(len(self._seen), 1), 100 * unseen / max(len(self._unseen), 1)

    def sweep(self) -> Sweep:
        """The protocol: about twenty biases, taken from the unseen images' own gaps."""
        gaps = np.sort(self._gaps.astype(np.float64) - 1e-4).clip(-_HUGE_BIAS, _HUGE_BIAS)
        seen, unseen = self.at(np.append(gaps[:: max(len(gaps) // 20, 1)], _HUGE_BIAS))
        return Sweep(
            auc=float(np.trapezoid(seen, unseen)) / 100,
            seen=float(seen.max()),
            unseen=float(unseen.max()),
            hm=float(harmonic_mean(seen, unseen).max()),
            exact_auc=self.area(),
        )

    def area(self) -> float:
        """The exact area: each unseen image adds a strip as high as seen accuracy then is."""
        heights, _ = self.at(np.nextafter(self._unseen[self._unseen < np.inf], np.inf))
        return float(heights.sum()) / max(len(self._unseen), 1)

    def merit(self) -> float:
        """What to maximise on val: the exact area or, if a side has no images, best accuracy."""
        if len(self._seen) and len(self._unseen):
            return self.area()
        seen, unseen = self.at(np.array([-_HUGE_BIAS, _HUGE_BIAS]))
        return float(seen[0] + unseen[1])

    def steps(self) -> Doubles:
        """One bias inside every stretch between two changes of accuracy."""
        points = np.unique(np.concatenate([self._seen, self._unseen]))
        points = points[np.isfinite(points)]
        middles: Doubles = (points[1:] + points[:-1]) / 2
        return middles

    def best_bias(self) -> float:
        """The bias for the best harmonic mean, or 0 if no bias gets both sides above 0.

        The peak is flat and noisy, so this takes the middle of the biases that come close to it.
        """
        biases = self.steps()
        means = harmonic_mean(*self.at(biases))
        if not means.any():
            return 0.0
        close = biases[means >= _PLATEAU * means.max()]
        return float(close[len(close) // 2])


def harmonic_mean(seen: Doubles, unseen: Doubles) -> Doubles:
    return 2 * seen * unseen / np.maximum(seen + unseen, 1e-12)
