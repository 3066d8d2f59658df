"""A few bytes for each image that predict its inner product with likely queries."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from composight.arrays import Floats, Ints

Codes = NDArray[np.int8]

# Images that come later may lie further out than any in the sample.
_HEADROOM = 1.3


@dataclass(frozen=True)
class Sketch:
    """For the `columns` of a vector x and a query q, q·x ≈ q·baseline + (q @ decoder)·code(x)."""

    columns: Ints
    mean: Floats
    baseline: Floats  # The mean, or zero where another sketch counts it.
    encoder: Floats  # [columns, rank]
    decoder: Floats  # [columns, rank]

    @classmethod
    def fit(cls, columns: Ints, images: Floats, queries: Floats | None, rank: int) -> "Sketch":
        """The projection of this rank with the least squared error in the queries' scores.

        Plain PCA would spend its bytes on whatever varies most among images, asked about or not.
        Without `queries`, every direction counts alike, and this is plain PCA.
        """
        mean = images[:, columns].mean(axis=0)
        centred = images[:, columns] - mean
        scores = centred
        if queries is not None:
            scores = centred @ queries[:, columns].T
        _, directions = np.linalg.eigh(scores.T @ scores)
        encoder = directions[:, -rank:]
        if queries is not None:
            encoder = queries[:, columns].T @ encoder
        projected = centred @ encoder
        reach = np.abs(projected).max(axis=0)
        scale = 127 / (_HEADROOM * np.maximum(reach, 1e-4 * reach.max() + 1e-12))
        codes = np.rint(projected * scale).astype(np.float64)
        # Least squares from the codes back to the columns serves any query, not just the sample.
        gram = codes.T @ codes + np.eye(codes.shape[1])
        decoder = np.linalg.solve(gram, codes.T @ centred).T
        encoder, decoder = (encoder * scale).astype(np.float32), decoder.astype(np.float32)
        return cls(columns, mean, mean, encoder, decoder)

    def split(self, rank: int) -> tuple["Sketch", "Sketch"]:
        """The strongest `rank` directions, and the rest. Their estimates add up to this one's."""
        coarse = replace(self, encoder=self.encoder[:, -rank:], decoder=self.decoder[:, -rank:])
        fine = replace(self, encoder=self.encoder[:, :-rank], decoder=self.decoder[:, :-rank])
        return coarse, replace(fine, baseline=np.zeros_like(self.mean))

    def encode(self, vectors: Floats) -> Codes:
        projected = (np.take(vectors, self.columns, axis=1) - self.mean) @ self.encoder
        codes: Codes = np.rint(projected).clip(-127, 127).astype(np.int8)
        return codes
