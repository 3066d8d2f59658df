"""Inputs to check an export with, and what PyTorch gives for them with the default backbone.

`python -m tests.siglip_probes` writes the outputs.
"""

from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from composight.arrays import Floats
from composight.model.recipe import FeatureRecipe

TEXTS = ["a photo of a red striped wallet", "ripe banana"]


def tokens(width: int) -> Floats:
    return np.random.RandomState(0).standard_normal((4, 1, width)).astype(np.float32)


def image_name(recipe: FeatureRecipe) -> str:
    return f"images-{recipe.size}-{recipe.positions}"


def outputs_file(digest: str) -> Path:
    return Path(__file__).with_name(f"probes-{digest[:16]}.safetensors")


def stored_outputs(digest: str) -> dict[str, Floats]:
    """By name, for the weights with this digest. Most have none."""
    path = outputs_file(digest)
    stored = load_file(path) if path.exists() else {}
    return {name: outputs.astype(np.float32) for name, outputs in stored.items()}
