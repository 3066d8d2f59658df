"""Groups the patches of one pass of the backbone into regions."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from composight.arrays import Floats, Ints, Pixels
from composight.errors import ModelError
from composight.model.encoder import ImageEncoder
from composight.model.recipe import REGION_GRAPH
from composight.model.regions.features import (
    COLOUR_BINS,
    NO_REGION,
    Regions,
    patch_centres,
    record_type,
)
from composight.model.sessions import open_session
from composight.parallel import cpu_count

# Stored regions depend on these. To change one, raise `RegionRecipe.revision`.
_POSITION_WEIGHT = 0.3
_ATTENTION_POWER = 0.5
_REGISTER_ATTENTION = 0.75  # Against an even share. With less, the token is an ordinary patch.


class RegionEncoder(ImageEncoder):
    """Shares the session and the threads of an `ImageEncoder`.

    A row of `encode` has a photo's features and then its regions' bytes, so that both pass through
    any queue for features. `split` takes rows apart.
    """

    def __init__(self, whole: ImageEncoder, backbone_folder: Path) -> None:
        vars(self).update(vars(whole))
        recipe = whole.recipe
        if recipe.regions is None:
            raise ModelError(f"The backbone {recipe.backbone} cannot find regions.")
        self._count, self._side = recipe.regions.count, recipe.regions.side
        self._registers = np.isin(np.arange(self._side**2), recipe.regions.registers)
        self._describe = self._embed if recipe.regions.revision == 1 else _unit
        self._head = open_session(backbone_folder / REGION_GRAPH, threads=1)
        self._grouping = ThreadPoolExecutor(cpu_count(), "regions")  # For a GPU's batches.
        self.width += record_type(self._count, recipe.blocks[0], self._side**2).itemsize

    def split(self, rows: Floats) -> tuple[Floats, Regions]:
        features, rest = np.hsplit(rows, [self.recipe.width])
        return features, Regions.unpack(rest.astype(np.uint8))

    def _run(self, pixels: Pixels) -> Floats:
        features, tokens, attention = self._session.run(pixels=pixels)
        found = self._grouping.map(self._regions, pixels, tokens, attention)
        return np.hstack([features, np.vstack([each.pack() for each in found])])

    def _regions(self, pixels: Pixels, tokens: Floats, attention: Floats) -> Regions:
        patches = ~(self._registers & (attention * len(tokens) > _REGISTER_ATTENTION))
        places = _POSITION_WEIGHT * patch_centres(self._side)[patches]
        owners = np.full(len(tokens), NO_REGION)
        points = np.hstack([self._describe(tokens[patches]), places])
        owners[patches] = _clusters(points, self._count)
        masks = owners == np.arange(self._count)[:, None]
        weights = masks * (attention + np.float32(1e-7)) ** _ATTENTION_POWER
        weights /= weights.sum(axis=1, keepdims=True)
        # Not `@`: that wakes BLAS's threads, which then spin on the cores that the backbone needs.
        means, colours = (
            np.einsum("kt,tc->kc", weights, each) for each in (tokens, _colours(pixels, self._side))
        )
        embeddings = self._embed(means)
        return Regions.of(embeddings[None], colours[None], owners[None], attention[None])

    def _embed(self, tokens: Floats) -> Floats:
        vectors: Floats = self._head.run(tokens=tokens[:, None])[0]
        if not np.isfinite(vectors).all():
            raise ModelError(f"{REGION_GRAPH} is damaged, or is not the graph of its recipe.")
        return _unit(vectors)


def _unit(vectors: Floats) -> Floats:
    units: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return units


def _clusters(points: Floats, count: int) -> Ints:
    """Ward's clustering, cut at exactly `count` clusters even where merges tie."""
    from scipy.cluster.hierarchy import linkage  # Slow to import, and most models have no regions.

    merges = linkage(points, "ward")[: len(points) - count, :2].astype(np.int64)
    roots = np.arange(len(points) + len(merges))
    for step in reversed(range(len(merges))):
        roots[merges[step]] = roots[len(points) + step]
    return np.unique(roots[: len(points)], return_inverse=True)[1]


def _colours(pixels: Pixels, side: int) -> Floats:
    """[T, bins]: each patch's histogram, with four levels of each channel."""
    bins = (pixels // 64) @ np.array([16, 4, 1])
    lines = np.arange(len(pixels)) * side // len(pixels)
    cells = (lines[:, None] * side + lines) * COLOUR_BINS + bins
    counts = np.bincount(cells.ravel(), minlength=side**2 * COLOUR_BINS).reshape(-1, COLOUR_BINS)
    shares: Floats = (counts / counts.sum(axis=1, keepdims=True)).astype(np.float32)
    return shares
