"""Extract float features with PyTorch, for a GPU machine whose ONNX Runtime is the CPU build."""

from typing import Any, Literal

import torch
from numpy.typing import NDArray

from composight.errors import ModelError
from composight.model.recipe import FeatureRecipe
from composight_training.backbones.weights import find_checkpoint


class TorchSession:
    """Stands in for the session of image.onnx, with the module that it was checked against."""

    def __init__(self, recipe: FeatureRecipe, device: Literal["cpu", "cuda"]) -> None:
        checkpoint = find_checkpoint(recipe.backbone)
        if checkpoint.digest != recipe.weights:
            raise ModelError(f"The weights of {recipe.backbone} have changed since the export.")
        self.device = device
        self._module = checkpoint.load().reference(recipe).to(device)
        self._half = recipe.precision == "fp16"

    def run(self, **inputs: NDArray[Any]) -> list[NDArray[Any]]:
        pixels = torch.tensor(inputs["pixels"], device=self.device)
        with (
            torch.inference_mode(),
            # Convolutions default to TF32, which is too coarse to share a cache with the CPU.
            torch.backends.cudnn.flags(enabled=True, allow_tf32=False),
            torch.autocast(self.device, torch.float16, enabled=self._half),
        ):
            return [self._module(pixels).float().cpu().numpy()]
