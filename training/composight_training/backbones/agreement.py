"""Check an exported graph against the outputs of the network that it stands for."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image

from composight.arrays import Floats, Pixels
from composight.errors import ModelError
from composight.model.recipe import FeatureRecipe
from composight.model.sessions import open_session

# For each probe, and for their median. Sound int8 has about 0.999 on the probes, but dips to
# 0.98 on a rare image, and which image that is differs by CPU. A fault shows in every one.
_LEAST_COSINE = {"fp32": 0.9999, "fp16": 0.999, "int8": 0.95}
_LEAST_MEDIAN_COSINE = 0.995


def probe_images(size: int) -> Pixels:
    """Seeded colour fields, coarse to fine. The legacy generator's numbers never change.

    None is nearly blank. On such a field a deep tower's sound int8 falls to 0.96, though it
    averages 0.998 on photos.
    """
    random = np.random.RandomState(0)
    fields = (random.randint(0, 256, (side, side, 3), np.uint8) for side in (12, 24, 48))
    return np.stack([np.asarray(Image.fromarray(field).resize((size, size))) for field in fields])


def check_image_graphs(graphs: Iterable[Path], expected: Floats, recipe: FeatureRecipe) -> None:
    """`expected` has the features of the probe images."""
    pixels = probe_images(recipe.size)
    least = _LEAST_COSINE[recipe.precision]
    for graph in graphs:
        actual = open_session(graph).run(pixels=pixels)[0]
        for block in np.split(np.arange(recipe.width), np.cumsum(recipe.blocks)[:-1]):
            check_agreement(actual[:, block], expected[:, block], least, recipe.backbone)


def check_agreement(actual: Floats, expected: Floats, least_cosine: float, backbone: str) -> None:
    # As a distance, which also catches a wrong length; for equal lengths it is 2 - 2 cos.
    lengths = np.maximum(np.square(expected).sum(1), np.finfo(np.float32).tiny)
    cosines = 1 - np.square(actual - expected).sum(1, dtype=np.float64) / (2 * lengths)
    if not (cosines.min() >= least_cosine and np.median(cosines) >= _LEAST_MEDIAN_COSINE):
        raise ModelError(
            f"The export of {backbone} does not agree with the original on this machine. "
            "Try the profile accurate, or another backbone."
        )
