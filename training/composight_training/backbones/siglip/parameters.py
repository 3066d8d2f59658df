"""A SigLIP model's settings and weights, read from its files without PyTorch."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, PositiveFloat, PositiveInt, ValidationError
from safetensors import SafetensorError, safe_open

from composight.arrays import Floats
from composight.errors import ModelError
from composight_training.backbones.weights import WEIGHTS_FILE, read_json


class TowerConfig(BaseModel):
    """A config.json leaves out what has these defaults, which are those of transformers."""

    hidden_size: PositiveInt = 768
    num_hidden_layers: PositiveInt = 12
    num_attention_heads: PositiveInt = 12
    hidden_act: Literal["gelu_pytorch_tanh"] = "gelu_pytorch_tanh"
    layer_norm_eps: PositiveFloat = 1e-6
    image_size: PositiveInt = 224
    patch_size: PositiveInt = 16


class _Config(BaseModel):
    vision_config: TowerConfig = TowerConfig()
    text_config: TowerConfig = TowerConfig()


@dataclass(frozen=True)
class Module:
    """A part of a tower. `module / "mlp"` is a part of it, and `module["bias"]` a parameter."""

    file: Path
    config: TowerConfig
    prefix: str = ""

    def __truediv__(self, name: str) -> Self:
        return replace(self, prefix=f"{self.prefix}{name}.")

    def __getitem__(self, name: str) -> Floats:
        return self.rows(name, slice(None))

    def rows(self, name: str, rows: slice) -> Floats:
        return np.asarray(self._open(name)[rows], np.float32)

    def shape(self, name: str) -> list[int]:
        return list(self._open(name).get_shape())

    @property
    def layers(self) -> list[Self]:
        return [self / f"encoder.layers.{i}" for i in range(self.config.num_hidden_layers)]

    def _open(self, name: str) -> Any:
        """Mapped anew each time, so that what has been read does not stay in memory."""
        try:
            file: Any = safe_open(self.file, "numpy")
            return file.get_slice(self.prefix + name)
        except (OSError, SafetensorError) as error:
            raise ModelError(f"{self.file} cannot be loaded: {error}") from error


def read_towers(folder: Path) -> tuple[Module, Module, Module]:
    """The whole model, its image tower and its text tower."""
    path = folder / "config.json"
    try:
        config = _Config.model_validate(read_json(path))
    except ValidationError as error:
        first = error.errors()[0]
        setting = ".".join(map(str, first["loc"]))
        raise ModelError(
            f"{path} has {setting} = {first['input']!r}, which cannot be exported: {first['msg']}."
        ) from error
    vision, text = (
        Module(folder / WEIGHTS_FILE, each) for each in (config.vision_config, config.text_config)
    )
    return vision, vision / "vision_model", text / "text_model"
