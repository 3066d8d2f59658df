"""What turns an image into features. Features of different recipes are never mixed."""

import hashlib
import json
import os
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, PositiveInt, ValidationError

from composight.errors import ModelError

Precision = Literal["fp32", "fp16", "int8"]

# The files of a backbone folder.
RECIPE_FILE = "recipe.json"
IMAGE_GRAPH = "image.onnx"
CUDA_GRAPH = "image-cuda.onnx"  # For fp16. The first release wrote one for int8 too.
REGION_GRAPH = "regions.onnx"  # From a token, or a mean of tokens, to the text tower's space.
TEXT_GRAPH = "text.onnx"
TOKENIZER_FILE = "tokenizer.json"
TOKEN_TABLE = "tokens.safetensors"
BACKBONE_FILES = (
    *(RECIPE_FILE, IMAGE_GRAPH, CUDA_GRAPH, REGION_GRAPH),
    *(TEXT_GRAPH, TOKENIZER_FILE, TOKEN_TABLE),
)
CHECKSUMS_FILE = "checksums.json"  # Of those files.


class TextRecipe(BaseModel):
    """A text tower. An image matches a text with the logit `scale * cosine + bias`."""

    model_config = ConfigDict(frozen=True)

    width: PositiveInt
    scale: float
    bias: float


class RegionRecipe(BaseModel):
    """The image graph also gives the tokens of `side` x `side` patches, for `count` regions."""

    model_config = ConfigDict(frozen=True)

    side: PositiveInt
    count: PositiveInt
    registers: tuple[int, ...] = ()
    """The tokens that the backbone may use for the whole image. They then belong to no region."""
    revision: PositiveInt = 1
    """1 groups the patches by their embeddings. 2 uses their tokens, shares each patch among
    the regions that it resembles, and keeps the rest of the photo out of each region."""


class FeatureRecipe(BaseModel):
    """An image is resized to `size` x `size` without cropping; the graph normalises it."""

    model_config = ConfigDict(frozen=True)

    backbone: str
    weights: str
    """SHA-256 of the backbone's own files."""
    revision: PositiveInt = 1
    """Of the exporter. It rises whenever the same weights would give other features."""
    size: PositiveInt
    precision: Precision
    resample: Literal["bilinear", "bicubic"] = "bilinear"
    positions: Literal["interpolated", "cut"] = "interpolated"
    """How position embeddings are fitted to a size that the backbone was not trained at."""
    mean: tuple[float, float, float]
    std: tuple[float, float, float]
    blocks: tuple[PositiveInt, ...]
    """Widths of the feature's parts. The first is the pooled output, in the text tower's space."""
    text: TextRecipe | None = None
    regions: RegionRecipe | None = None

    @property
    def width(self) -> int:
        return sum(self.blocks)

    @property
    def fingerprint(self) -> str:
        # The name is left out: a copy of the weights in another folder gives the same features.
        fields = self.model_dump(exclude={"backbone", "text", "regions"}, exclude_defaults=True)
        return _digest(fields)

    @property
    def region_fingerprint(self) -> str | None:
        """Regions are stored apart, so models with and without them share all other features."""
        return _digest([self.fingerprint, self.regions.model_dump()]) if self.regions else None


def _digest(fields: object) -> str:
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()[:16]


def read_recipe(backbone_folder: str | os.PathLike[str]) -> FeatureRecipe:
    path = Path(backbone_folder) / RECIPE_FILE
    try:
        return FeatureRecipe.model_validate_json(path.read_bytes())
    except OSError as error:
        raise ModelError(f"{path} cannot be read: {error.strerror}.") from error
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join([*map(str, first["loc"]), first["msg"]])
        raise ModelError(f"{path} is damaged ({cause}). Copy or make it again.") from error
