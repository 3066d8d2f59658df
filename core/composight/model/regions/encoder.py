"""Groups the patches of one pass of the backbone into regions."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from composight.arrays import Bools, Floats, Ints, Pixels, unit_rows
from composight.errors import ModelError
from composight.model.encoder import ImageEncoder
from composight.model.recipe import REGION_GRAPH
from composight.model.regions.colours import patch_colours
from composight.model.regions.features import NO_REGION, Regions, patch_centres, record_type
from composight.model.sessions import open_session
from composight.parallel import cpu_count

# Stored regions depend on these. To change one, raise `RegionRecipe.revision`.
_POSITION_WEIGHT = 0.3
_REGISTER_ATTENTION = 0.75  # Against an even share. With less, the token is an ordinary patch.
_ATTENTION_POWER, _FIRST_ATTENTION_POWER = 0.7, 0.5  # The latter is that of revision 1.
_SOFTNESS = 0.12  # A squared distance. A patch also counts in a cluster that is nearly as close.
_PHOTO_SHARE = 0.3  # Of the photo's mean token. Attention has mixed that into every patch.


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
        self._revision = recipe.regions.revision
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
        tokens, salience = tokens[patches], attention[patches] + np.float32(1e-7)
        describe = self._embed if self._revision == 1 else unit_rows
        points = np.hstack([describe(tokens), places])
        owners[patches] = _clusters(points, self._count)
        masks = owners[patches] == np.arange(self._count)[:, None]
        if self._revision == 1:
            weights = masks * salience**_FIRST_ATTENTION_POWER
        else:
            weights = _memberships(points, masks) * salience**_ATTENTION_POWER
            tokens = tokens - _PHOTO_SHARE * _means(salience[None], tokens)
        embeddings = self._embed(_means(weights, tokens))
        counts = patch_colours(pixels, self._side, with_backdrop=self._revision == 1)
        colours = _means(weights, counts[patches])
        colours /= colours.sum(axis=1, keepdims=True)
        return Regions.of(embeddings[None], colours[None], owners[None], attention[None])

    def _embed(self, tokens: Floats) -> Floats:
        vectors: Floats = self._head.run(tokens=tokens[:, None])[0]
        if not np.isfinite(vectors).all():
            raise ModelError(f"{REGION_GRAPH} is damaged, or is not the graph of its recipe.")
        return unit_rows(vectors)


def _means(weights: Floats, rows: Floats) -> Floats:
    """[K, C] from weights [K, T] and rows [T, C]."""
    # Not `@`: that wakes BLAS's threads, which then spin on the cores that the backbone needs.
    means: Floats = np.einsum("kt,tc->kc", weights / weights.sum(axis=1, keepdims=True), rows)
    return means


def _memberships(points: Floats, masks: Bools) -> Floats:
    """[K, T]: how each point is shared among the clusters `masks` [K, T]."""
    centres = _means(masks.astype(np.float32), points)
    nearness = 2 * np.einsum("kc,tc->kt", centres, points) - np.square(centres).sum(1)[:, None]
    odds = np.exp((nearness - nearness.max(axis=0)) / np.float32(_SOFTNESS))
    shares: Floats = odds / odds.sum(axis=0)
    return shares


def _clusters(points: Floats, count: int) -> Ints:
    """Ward's clustering, cut at exactly `count` clusters even where merges tie."""
    from scipy.cluster.hierarchy import linkage  # Slow to import, and most models have no regions.

    merges = linkage(points, "ward")[: len(points) - count, :2].astype(np.int64)
    roots = np.arange(len(points) + len(merges))
    for step in reversed(range(len(merges))):
        roots[merges[step]] = roots[len(points) + step]
    return np.unique(roots[: len(points)], return_inverse=True)[1]
