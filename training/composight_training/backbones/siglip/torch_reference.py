"""SigLIP's features in plain PyTorch, from the model of transformers."""

import copy
import math
from pathlib import Path
from typing import Any

import torch
from torch import nn
from transformers import SiglipModel

from composight.model.recipe import FeatureRecipe
from composight_training.backbones.pretrained import Normalise, load_pretrained
from composight_training.backbones.siglip.small_input import cut_positions, softening
from composight_training.backbones.siglip.tower_graphs import fixed_regions, tapped_depths


class ImageFeatures(nn.Module):
    """From uint8 pixels to what image.onnx gives."""

    def __init__(self, vision: Any, recipe: FeatureRecipe) -> None:
        super().__init__()
        self.normalise = Normalise(recipe.mean, recipe.std)
        side = recipe.size // vision.config.patch_size
        self.vision = cut_tower(vision, side) if recipe.positions == "cut" else vision

    @classmethod
    def load(cls, folder: Path, recipe: FeatureRecipe) -> nn.Module:
        return cls(load_pretrained(SiglipModel, folder).vision_model, recipe)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        output = self.vision(
            self.normalise(pixels), interpolate_pos_encoding=True, output_hidden_states=True
        )
        head, tokens, states = self.vision.head, output.last_hidden_state, output.hidden_states
        _, attention = head.attention(head.probe.expand(len(tokens), -1, -1), tokens, tokens)
        regions = [*map(tokens.new_tensor, fixed_regions(math.isqrt(tokens.shape[1]))), attention]
        means = [
            (region @ nn.functional.layer_norm(states[depth], tokens.shape[2:]))[:, 0]
            for depth, region in zip(tapped_depths(len(states) - 1), regions, strict=True)
        ]
        return torch.cat([output.pooler_output, *means], dim=1)


def cut_tower(vision: Any, side: int) -> Any:
    """A copy of the tower whose own input is `side` patches wide."""
    vision = copy.deepcopy(vision)
    table = vision.embeddings.position_embedding.weight.numpy()
    trained_side = math.isqrt(len(table))
    positions = cut_positions(table.reshape(trained_side, trained_side, -1), side)
    vision.embeddings.position_embedding.weight.data = torch.tensor(positions)
    vision.embeddings.position_ids = torch.arange(len(positions))[None]
    for layer in vision.encoder.layers:
        for parameter in layer.self_attn.q_proj.parameters():
            parameter.mul_(softening(trained_side, side))
    return vision
