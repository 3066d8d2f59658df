"""A few bytes for each image that predict its inner product with likely queries."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from composight.arrays import Floats, Ints

Codes = NDArray[np.int8]

# Images that come later may lie further out than any in the sample.
_HEADROOM = 1.3


@dataclass(frozen=True)
class Sketch:
    """For the `columns` of a vector x and a query q, q·x ≈ q·mean + (q @ decoder)·code(x)."""

    columns: Ints
    mean: Floats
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
        return cls(columns, mean, (encoder * scale).astype(np.float32), decoder.astype(np.float32))

    def encode(self, vectors: Floats) -> Codes:
        projected = (np.take(vectors, self.columns, axis=1) - self.mean) @ self.encoder
        codes: Codes = np.rint(projected).clip(-127, 127).astype(np.int8)
        return codes
