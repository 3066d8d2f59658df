"""The stored features of photos' regions. They do not depend on any vocabulary."""

import math
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from composight.arrays import Bools, Floats, Ints
from composight.model.regions.colours import COLOUR_BINS

SHAPE_COLUMNS = 8
NO_REGION = 255
SAME_OBJECT_GAP = 0.35
"""How far apart, as a share of the photo's side, two parts of one object may be."""
_SHAPE = np.dtype(("<u2", 3))  # The number of regions, their width and the number of patches.


def record_type(count: int, width: int, patches: int) -> np.dtype[np.void]:
    return np.dtype(
        [
            ("shape", _SHAPE),
            ("attention", "<f2", patches),
            ("owners", "u1", patches),
            ("colours", "u1", (count, COLOUR_BINS)),
            ("codes", "i1", (count, width)),
        ]
    )


class Regions:
    """K regions of each of N photos. A region is a set of the T patches, which need not touch."""

    def __init__(self, records: NDArray[np.void]) -> None:
        self._records = records
        self.count, _ = records.dtype["codes"].shape
        self._side = math.isqrt(records.dtype["owners"].shape[0])

    @classmethod
    def of(cls, embeddings: Floats, colours: Floats, owners: Ints, attention: Floats) -> Self:
        """`colours` [N, K, bins] are shares of pixels. `owners` [N, T] has each patch's region."""
        shape = (*embeddings.shape[1:], owners.shape[1])
        records = np.zeros(len(embeddings), record_type(*shape))
        records["shape"], records["owners"], records["attention"] = shape, owners, attention
        records["colours"] = np.rint(255 * np.sqrt(colours))
        peaks = np.maximum(np.abs(embeddings).max(axis=-1, keepdims=True), 1e-12)
        records["codes"] = np.rint(127 * embeddings / peaks)
        return cls(records)

    @classmethod
    def unpack(cls, rows: Sequence[bytes] | NDArray[np.uint8]) -> Self:
        """From the stored bytes of at least one photo."""
        data = b"".join(map(bytes, rows))
        return cls(np.frombuffer(data, record_type(*np.frombuffer(data, _SHAPE, 1)[0].tolist())))

    def pack(self) -> NDArray[np.uint8]:
        """[N, bytes]."""
        return np.frombuffer(self._records.tobytes(), np.uint8).reshape(-1, self._records.itemsize)

    def __len__(self) -> int:
        return len(self._records)

    def __getitem__(self, photos: Any) -> Self:
        """One photo gives a batch of one."""
        return type(self)(np.atleast_1d(self._records[photos]))

    @cached_property
    def embeddings(self) -> Floats:
        """[N, K, E]: unit vectors in the text tower's space."""
        vectors: Floats = self._records["codes"].astype(np.float32)
        vectors /= np.sqrt(np.maximum(np.einsum("nke,nke->nk", vectors, vectors), 1))[..., None]
        return vectors

    def products(self, directions: Floats) -> Floats:
        """[N, K, ...]: the regions' inner products with one vector [E], or with columns [E, M]."""
        embeddings = self.embeddings
        flat = embeddings.reshape(-1, embeddings.shape[-1]) @ directions
        return flat.reshape(*embeddings.shape[:2], *directions.shape[1:])

    @property
    def colours(self) -> Floats:
        """[N, K, bins]: the roots of the colours' shares."""
        roots: Floats = self._records["colours"] / np.float32(255)
        return roots

    @cached_property
    def masks(self) -> Bools:
        """[N, K, T]."""
        masks: Bools = self._records["owners"][:, None] == np.arange(self.count)[:, None]
        return masks

    @cached_property
    def attention(self) -> Floats:
        """[N, K, T]: how much the backbone's own pooling looks at each patch of each region."""
        weights: Floats = self._records["attention"].astype(np.float32) + np.float32(1e-7)
        return self.masks * weights[:, None]

    @cached_property
    def salience(self) -> Floats:
        """[N, K]: each region's part of that attention."""
        totals: Floats = self.attention.sum(axis=-1)
        return totals

    @cached_property
    def shapes(self) -> Floats:
        """[N, K, SHAPE_COLUMNS]: salience first, then area, place and extent. Each is near 1."""
        centres, reach = self._moments(self.attention)
        sizes = np.stack([self.salience, self.masks.mean(axis=-1)], axis=-1)
        parts = [np.log(20 * sizes), 4 * (centres - 0.5), 8 * (centres - 0.5) ** 2]
        return np.concatenate([*parts, np.log(6 * reach)], axis=-1, dtype=np.float32)

    def boxes(self, weights: Floats) -> Floats:
        """[N, M, 4] around M weighted sets of regions [N, M, K].

        From the mean and spread of the patches, as their bounds would follow every stray one.
        """
        centres, reach = self._moments(weights @ self.attention)
        return np.concatenate([centres - reach, centres + reach], axis=-1).clip(0, 1)

    def inside(self, boxes: Floats) -> Floats:
        """[N, K]: the share of each region's attention that lies in its photo's box [N, 4]."""
        centres, half = patch_centres(self._side), 0.5 / self._side
        ends = np.minimum(centres + half, boxes[:, None, 2:])
        covered = (ends - np.maximum(centres - half, boxes[:, None, :2])).clip(0).prod(axis=-1)
        shares: Floats = (self.attention @ covered[..., None])[..., 0] / self.salience
        return shares * self._side**2

    def within(self, distance: float) -> Bools:
        """[N, K, K]: the regions with patches at most this far apart, or next to each other."""
        centres = patch_centres(self._side)
        near = np.abs(centres[:, None] - centres).max(axis=-1) < max(distance, 1.5 / self._side)
        masks = self.masks.astype(np.float32)
        reached = masks.reshape(-1, len(near)) @ near.astype(np.float32)
        within: Bools = reached.reshape(masks.shape) @ masks.transpose(0, 2, 1) > 0
        return within

    def _moments(self, weights: Floats) -> tuple[Floats, Floats]:
        """The centre, and half the sides of the even box that has the same spread."""
        places = patch_centres(self._side)
        weights = weights / np.maximum(weights.sum(axis=-1, keepdims=True), 1e-30)
        centres = weights @ places
        spread = (weights @ places**2 - centres**2).clip(0)
        return centres, np.sqrt(3 * spread + (0.5 / self._side) ** 2)


@cache
def patch_centres(side: int) -> Floats:
    """[T, 2]: x and y, as fractions of the photo."""
    places = np.argwhere(np.ones((side, side)))[:, ::-1]
    return ((places + 0.5) / side).astype(np.float32)
