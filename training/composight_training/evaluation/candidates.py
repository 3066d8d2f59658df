"""The compositions that images are scored against, a block at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from composight.arrays import Bools, Floats, Ints
from composight.progress import Progress
from composight.recognition.open_world import Compose, OpenWorld
from composight_training.datasets.worlds import CompositionIds, World
from composight_training.metrics.standings import Leaders

MAX_LISTED = 500_000
_FOUND_PER_IMAGE = 10
_BLOCK_SCORES = 1 << 23
_BLOCK_ROWS = 4096


@dataclass(frozen=True)
class Candidates:
    """The first rows of `ids` have `stored` vectors; the others are composed when needed."""

    ids: CompositionIds
    stored: Floats
    compose: Compose

    def leaders(self, joint: Floats, among: Bools, depth: int = 1) -> Leaders:
        """The best of the candidates flagged in `among`, for each image of `joint` [N, D]."""
        columns = np.flatnonzero(among)
        leaders = Leaders.of(np.empty((len(joint), 0), np.float32), columns[:0], depth)
        step = min(max(_BLOCK_SCORES // max(len(joint), 1), 1), _BLOCK_ROWS)
        for start in range(0, len(columns), step):
            block = columns[start : start + step]
            leaders = leaders.merged(Leaders.of(joint @ self._vectors(block).T, block, depth))
        return leaders

    def opened(
        self,
        world: World,
        joint: Floats,
        feasibility: Floats,
        thresholds: Sequence[float],
        on_progress: Progress | None = None,
    ) -> "Candidates":
        """These candidates, followed by the rest of the open world.

        Of a world too large to list, the rest is what the server's beam finds for any of the
        images under the mask at any of the thresholds.
        """
        if world.size <= MAX_LISTED:
            found = [world.everything()]
        else:
            beam, found = OpenWorld(world.vocabulary, world.max_attributes), []
            masks = [feasibility >= np.float32(threshold) for threshold in thresholds]
            for done, vector in enumerate(joint, 1):
                for mask in masks:
                    attributes, objects, _ = beam.search(
                        vector, self.compose, mask, _FOUND_PER_IMAGE
                    )
                    found.append(CompositionIds(attributes, objects))
                if on_progress:
                    on_progress("Searching the open world", done, len(joint))
        return Candidates(CompositionIds.join([self.ids, *found]), self.stored, self.compose)

    def _vectors(self, columns: Ints) -> Floats:
        """`columns` ascend."""
        stored, others = np.split(columns, [np.searchsorted(columns, len(self.stored))])
        if not len(others):
            return self.stored[stored]
        composed = self.compose(self.ids.attributes[others], self.ids.objects[others])
        return np.concatenate([self.stored[stored], composed])
