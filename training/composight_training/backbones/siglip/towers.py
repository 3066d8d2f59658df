"""Export SigLIP and SigLIP 2 models of fixed resolution."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.numpy import save
from tokenizers import Tokenizer
from torch import nn
from transformers import SiglipModel

from composight.errors import ConfigError, ModelError
from composight.model.recipe import (
    CUDA_GRAPH,
    IMAGE_GRAPH,
    REGION_GRAPH,
    TEXT_GRAPH,
    TOKEN_TABLE,
    TOKENIZER_FILE,
    FeatureRecipe,
    Precision,
    RegionRecipe,
    TextRecipe,
)
from composight.model.sessions import open_session
from composight.search.query import MAX_PHRASES
from composight_training.backbones.agreement import Normalise, check_agreement, check_image_graphs
from composight_training.backbones.pretrained import load_pretrained
from composight_training.backbones.registry import Profile, Source
from composight_training.backbones.siglip.int8 import expanded_linear, int8_linear
from composight_training.backbones.siglip.small_input import can_cut, cut_tower, register_tokens
from composight_training.backbones.siglip.tower_graphs import (
    Linear,
    fixed_regions,
    float_linear,
    half_linear,
    image_tower,
    region_head,
    tapped_depths,
    text_tower,
)
from composight_training.backbones.weights import read_json

_PROBE_TEXTS = ["a photo of a red striped wallet", "ripe banana"]
_REGIONS = 17  # The most that keep a photo's regions, with their index, within 16 KB.
_LINEARS: dict[Precision, dict[str, Linear]] = {
    "fp32": {IMAGE_GRAPH: float_linear},
    "fp16": {IMAGE_GRAPH: float_linear, CUDA_GRAPH: half_linear},
    "int8": {IMAGE_GRAPH: int8_linear, CUDA_GRAPH: expanded_linear},
}


class Siglip:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._model = load_pretrained(SiglipModel, source.folder)
        self._vision = self._model.config.vision_config

    def size(self, patches: int | None) -> int:
        """The input size with at most so many patches along a side."""
        patch: int = self._vision.patch_size
        trained: int = self._vision.image_size // patch
        return patch * min(trained, patches or trained)

    def recipe(self, precision: Precision, size: int) -> FeatureRecipe:
        name, patch = self._source.name, self._vision.patch_size
        if size % patch:
            raise ConfigError(
                f"The input size of {name} must be a multiple of {patch}, not {size}."
            )
        preprocessor = read_json(self._source.folder / "preprocessor_config.json")
        cut = can_cut(self._vision.image_size // patch, size // patch)
        return FeatureRecipe(
            backbone=name,
            weights=self._source.digest,
            size=size,
            precision=precision,
            resample="bicubic" if cut else "bilinear",
            positions="cut" if cut else "interpolated",
            mean=preprocessor.get("image_mean", [0.5] * 3),
            std=preprocessor.get("image_std", [0.5] * 3),
            blocks=(self._vision.hidden_size,) * 4,
            text=TextRecipe(
                width=self._model.text_model.head.out_features,
                scale=math.exp(self._model.logit_scale.item()),
                bias=self._model.logit_bias.item(),
            ),
        )

    def reference(self, recipe: FeatureRecipe) -> nn.Module:
        return _ImageFeatures(self._tower(recipe), recipe)

    def export_images(self, profile: Profile, size: int | None, folder: Path) -> FeatureRecipe:
        recipe = self.recipe(profile.precision, size or self.size(profile.patches))
        return self.export_recipe(recipe, folder)

    def export_recipe(self, recipe: FeatureRecipe, folder: Path) -> FeatureRecipe:
        vision, side = self._tower(recipe), recipe.size // self._vision.patch_size
        registers = register_tokens(vision, side)
        count = min(_REGIONS, (side**2 - len(registers)) // 2)
        if count >= MAX_PHRASES:
            regions = RegionRecipe(side=side, count=count, registers=registers)
            recipe = recipe.model_copy(update={"regions": regions})
            self._export_region_head(recipe, folder / REGION_GRAPH)
        linears = {folder / name: linear for name, linear in _LINEARS[recipe.precision].items()}
        for path, linear in linears.items():
            graph, features = image_tower(vision, recipe, linear)
            graph.save(path, features, "features", recipe.width)
        check_image_graphs(linears, _ImageFeatures(vision, recipe), recipe)
        return recipe

    def export_texts(self, folder: Path) -> None:
        text = self._model.text_model
        tokenizer = self._tokenizer()
        tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)
        rows, scales = _quantise_rows(text.embeddings.token_embedding.weight)
        # Not save_file, whose files only their owner can read.
        (folder / TOKEN_TABLE).write_bytes(save({"rows": rows, "scales": scales}))
        graph, vectors = text_tower(text, int8_linear)
        graph.save(folder / TEXT_GRAPH, vectors, "vectors", text.head.out_features)

        ids = np.array([encoding.ids for encoding in tokenizer.encode_batch(_PROBE_TEXTS)])
        actual = open_session(folder / TEXT_GRAPH).run(tokens=rows[ids] * scales[ids])[0]
        expected = text(torch.from_numpy(ids)).pooler_output.numpy()
        check_agreement(actual, expected, 0.99, self._source.name)

    def _export_region_head(self, recipe: FeatureRecipe, path: Path) -> None:
        head, width = self._model.vision_model.head, self._vision.hidden_size
        graph, vectors = region_head(head, _LINEARS[recipe.precision][IMAGE_GRAPH])
        graph.save(path, vectors, "vectors", width)
        tokens = np.random.default_rng(0).standard_normal((4, 1, width), np.float32)
        actual = open_session(path).run(tokens=tokens)[0]
        check_agreement(actual, head(torch.from_numpy(tokens)).numpy(), 0.99, self._source.name)

    def _tower(self, recipe: FeatureRecipe) -> Any:
        if recipe.positions == "cut":
            return cut_tower(self._model.vision_model, recipe.size // self._vision.patch_size)
        return self._model.vision_model

    def _tokenizer(self) -> Any:
        """The tower was trained without an attention mask, so the padding is part of its input."""
        path = self._source.folder / "tokenizer.json"
        try:
            tokenizer = Tokenizer.from_file(str(path))
        except Exception as error:  # The library raises a bare Exception.
            raise ModelError(f"{path} cannot be read: {error}") from error
        length = self._model.config.text_config.max_position_embeddings
        # SigLIP 2 pads with <pad>, the first SigLIP with </s>.
        pad = "</s>" if tokenizer.token_to_id("</s>") == 1 else "<pad>"
        tokenizer.enable_padding(length=length, pad_id=tokenizer.token_to_id(pad), pad_token=pad)
        tokenizer.enable_truncation(length)
        return tokenizer


class _ImageFeatures(nn.Module):
    """The features in plain PyTorch: what the graph is checked against."""

    def __init__(self, vision: Any, recipe: FeatureRecipe) -> None:
        super().__init__()
        self.normalise = Normalise(recipe.mean, recipe.std)
        self.vision = vision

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


def _quantise_rows(table: torch.Tensor) -> tuple[Any, Any]:
    """int8 rows and a scale for each. In pieces, since the table is most of the model."""
    rows, scales = [], []
    for piece in torch.split(table, 4096):
        scales.append(piece.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127)
        rows.append((piece / scales[-1]).round().to(torch.int8))
    return torch.cat(rows).numpy(), torch.cat(scales).numpy()
