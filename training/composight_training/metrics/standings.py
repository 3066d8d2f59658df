"""The few numbers an image from which every recognition figure follows."""

from dataclasses import dataclass

import numpy as np

from composight.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Leaders:
    """Each image's best candidates [N, depth], best first; an empty place scores -inf.

    Of equal scores the earlier column leads, so a model that ties everything is not always right.
    """

    scores: Floats
    columns: Ints

    @classmethod
    def of(cls, scores: Floats, columns: Ints, depth: int) -> "Leaders":
        """`columns`, [C] or [N, C], names the candidates of `scores` [N, C], which is used up."""
        rows = np.arange(len(scores))
        best = np.full((len(scores), depth), -np.inf, np.float32)
        places = np.full(best.shape, -1, np.int64)
        for rank in range(min(depth, scores.shape[1])):
            top = scores.argmax(axis=1)
            best[:, rank] = scores[rows, top]
            places[:, rank] = np.broadcast_to(columns, scores.shape)[rows, top]
            scores[rows, top] = -np.inf
        return cls(best, np.where(best > -np.inf, places, -1))

    def merged(self, other: "Leaders") -> "Leaders":
        scores = np.hstack([self.scores, other.scores])
        return Leaders.of(scores, np.hstack([self.columns, other.columns]), self.scores.shape[1])


@dataclass(frozen=True)
class Standings:
    """The best seen and the best unseen candidates of each image, before any bias."""

    seen: Leaders
    unseen: Leaders
    truth: Ints  # [N]: the true column, or -1 if the truth is no candidate
    truth_seen: Bools  # [N]

    @classmethod
    def of(cls, scores: Floats, truth: Ints, seen: Bools, depth: int = 1) -> "Standings":
        """From a whole matrix [N, C], the true columns [N] and the seen columns' flags [C]."""
        sides = [np.flatnonzero(side) for side in (seen, ~seen)]
        leaders = [Leaders.of(scores.take(side, axis=1), side, depth) for side in sides]
        return cls(leaders[0], leaders[1], truth, seen[truth] & (truth >= 0))

    def turning_points(self, k: int = 1) -> Floats:
        """[N]: a seen image has its truth in the top k below this bias, an unseen one above it."""
        own, others = self._sides()
        rank, found = self._rank(k)
        rows = np.arange(len(rank))
        true_score = np.where(found, own[rows, rank], 0)
        lead = np.where(found, true_score - others[rows, k - 1 - rank], -np.inf)
        return np.where(self.truth_seen, lead, -lead).astype(np.float32)

    def gaps(self, k: int = 1) -> Floats:
        """The k-th best seen score minus the true one, for unseen images that a bias can win."""
        rank, found = self._rank(k)
        rows = np.flatnonzero(found & ~self.truth_seen)
        gaps: Floats = self.seen.scores[rows, k - 1] - self.unseen.scores[rows, rank[rows]]
        return gaps

    def answers(self, bias: float) -> tuple[Ints, Floats]:
        """Each image's best column (-1 with no candidates) and its score, at this bias."""
        seen, unseen = self.seen.scores[:, 0], self.unseen.scores[:, 0] + np.float32(bias)
        columns = np.where(unseen > seen, self.unseen.columns[:, 0], self.seen.columns[:, 0])
        return columns, np.maximum(seen, unseen)

    def _sides(self) -> tuple[Floats, Floats]:
        """The leading scores on the side of each image's truth, and on the other side."""
        flags, seen, unseen = self.truth_seen[:, None], self.seen.scores, self.unseen.scores
        return np.where(flags, seen, unseen), np.where(flags, unseen, seen)

    def _rank(self, k: int) -> tuple[Ints, Bools]:
        """The truth's place on its own side, and whether that is in the top k."""
        columns = np.where(self.truth_seen[:, None], self.seen.columns, self.unseen.columns)
        hits = (columns[:, :k] == self.truth[:, None]) & (self.truth[:, None] >= 0)
        return hits.argmax(axis=1), hits.any(axis=1)
