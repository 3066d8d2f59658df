"""Export SigLIP and SigLIP 2 models of fixed resolution."""

import math
import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save_file
from tokenizers import Tokenizer

from composight.arrays import Floats, Ints
from composight.errors import ConfigError, ModelError
from composight.model.abridgement import Abridgement, named_arrays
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
from composight_training.backbones.agreement import (
    check_agreement,
    check_image_graphs,
    probe_images,
)
from composight_training.backbones.registry import Profile, Source
from composight_training.backbones.siglip import probes
from composight_training.backbones.siglip.abridging import fit_abridgements, sample_prompts
from composight_training.backbones.siglip.graph_builder import Graph
from composight_training.backbones.siglip.int8 import int8_linear
from composight_training.backbones.siglip.parameters import Module, read_towers
from composight_training.backbones.siglip.small_input import can_cut, register_tokens
from composight_training.backbones.siglip.tower_graphs import (
    Linear,
    float_linear,
    half_linear,
    image_tower,
    position_embeddings,
    region_head,
    text_tower,
)
from composight_training.backbones.weights import read_json

if TYPE_CHECKING:
    from torch import nn

_TOKEN_EMBEDDINGS = "embeddings.token_embedding.weight"
_REGIONS = 16  # With one more, SQLite's pages would be half empty, and a photo would take 17 KB.
_LINEARS: dict[Precision, dict[str, Linear]] = {
    "fp32": {IMAGE_GRAPH: float_linear},
    "fp16": {IMAGE_GRAPH: float_linear, CUDA_GRAPH: half_linear},
    "int8": {IMAGE_GRAPH: int8_linear},
}


class Siglip:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._model, self._vision, self._text = read_towers(source.folder)

    def size(self, patches: int | None) -> int:
        """The input size with at most so many patches along a side."""
        patch: int = self._vision.config.patch_size
        trained: int = self._vision.config.image_size // patch
        return patch * min(trained, patches or trained)

    def recipe(self, precision: Precision, size: int) -> FeatureRecipe:
        name, patch = self._source.name, self._vision.config.patch_size
        if size % patch:
            raise ConfigError(
                f"The input size of {name} must be a multiple of {patch}, not {size}."
            )
        preprocessor = read_json(self._source.folder / "preprocessor_config.json")
        cut = can_cut(self._vision.config.image_size // patch, size // patch)
        return FeatureRecipe(
            backbone=name,
            weights=self._source.digest,
            size=size,
            precision=precision,
            resample="bicubic" if cut else "bilinear",
            positions="cut" if cut else "interpolated",
            mean=preprocessor.get("image_mean", [0.5] * 3),
            std=preprocessor.get("image_std", [0.5] * 3),
            blocks=(self._vision.config.hidden_size,) * 4,
            text=TextRecipe(
                width=self._text.shape("head.weight")[0],
                scale=math.exp(self._model["logit_scale"].item()),
                bias=self._model["logit_bias"].item(),
            ),
        )

    def reference(self, recipe: FeatureRecipe) -> "nn.Module":
        from composight_training.backbones.siglip.torch_reference import ImageFeatures

        return ImageFeatures.load(self._source.folder, recipe)

    def export_images(self, profile: Profile, size: int | None, folder: Path) -> FeatureRecipe:
        recipe = self.recipe(profile.precision, size or self.size(profile.patches))
        return self.export_recipe(recipe, folder)

    def export_recipe(self, recipe: FeatureRecipe, folder: Path) -> FeatureRecipe:
        vision, side = self._vision, recipe.size // self._vision.config.patch_size
        # Interpolation leaves no marks.
        marked = recipe.positions == "cut" or recipe.size == self.size(None)
        registers = register_tokens(position_embeddings(vision, recipe)) if marked else ()
        count = min(_REGIONS, (side**2 - len(registers)) // 2)
        if count + 1 >= MAX_PHRASES:  # The whole photo can meet a phrase too.
            regions = RegionRecipe(side=side, count=count, registers=registers, revision=2)
            recipe = recipe.model_copy(update={"regions": regions})
            self._export_region_head(recipe, folder / REGION_GRAPH)
        linears = {folder / name: linear for name, linear in _LINEARS[recipe.precision].items()}

        def write(path: Path, linear: Linear) -> None:
            _save(image_tower(vision, recipe, linear), path, "features", recipe.width)

        for path, linear in linears.items():
            write(path, linear)
        name, pixels = probes.image_name(recipe), probe_images(recipe.size)
        check_image_graphs(linears, self._expected(name, write, folder, pixels=pixels), recipe)
        return recipe

    def export_texts(self, folder: Path) -> None:
        text, tokenizer = self._text, self._tokenizer()
        tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)
        sample_ids = sample_prompts(tokenizer)
        probe_ids = np.array([encoding.ids for encoding in tokenizer.encode_batch(probes.TEXTS)])
        del tokenizer
        config = text.config
        whole = Abridgement.none(probe_ids.shape[1], config.num_hidden_layers, config.hidden_size)

        def write(path: Path, linear: Linear) -> None:
            _save(text_tower(text, linear), path, "vectors", text.shape("head.weight")[0])

        write(folder / TEXT_GRAPH, int8_linear)
        rows, scales = _quantise_rows(text)

        def embed(ids: Ints) -> Floats:
            return rows[ids] * scales[ids]

        each = [whole.inputs(embed(ids)) for ids in probe_ids]
        inputs = {name: np.concatenate([one[name] for one in each]) for name in each[0]}
        expected = self._expected("texts", write, folder, **inputs)
        tower = open_session(folder / TEXT_GRAPH, threads=1)
        check_agreement(tower.run(**inputs)[0], expected, 0.99, self._source.name)
        fitted = fit_abridgements(tower, sample_ids, embed, whole, config.num_attention_heads)
        arrays = named_arrays([*fitted, whole])
        del tower
        save_file({"rows": rows, "scales": scales, **arrays}, folder / TOKEN_TABLE)
        # It is made for its owner alone.
        shutil.copymode(folder / TOKENIZER_FILE, folder / TOKEN_TABLE)

    def _export_region_head(self, recipe: FeatureRecipe, path: Path) -> None:
        head, width = self._vision / "head", self._vision.config.hidden_size

        def write(path: Path, linear: Linear) -> None:
            _save(region_head(head, linear), path, "vectors", width)

        write(path, _LINEARS[recipe.precision][IMAGE_GRAPH])
        tokens = probes.tokens(width)
        actual = open_session(path).run(tokens=tokens)[0]
        expected = self._expected("regions", write, path.parent, tokens=tokens)
        check_agreement(actual, expected, 0.99, self._source.name)

    def _expected(
        self, name: str, write: Callable[[Path, Linear], None], folder: Path, **inputs: NDArray[Any]
    ) -> Floats:
        """PyTorch's outputs for the probes where they are stored, and else those of fp32."""
        stored = probes.stored_outputs(self._source.digest)
        if name in stored:
            return stored[name]
        with TemporaryDirectory(dir=folder) as scratch:
            write(path := Path(scratch, "float.onnx"), float_linear)
            return open_session(path).run(**inputs)[0]

    def _tokenizer(self) -> Any:
        """The tower was trained without an attention mask, so the padding is part of its input."""
        path = self._source.folder / "tokenizer.json"
        try:
            tokenizer = Tokenizer.from_file(str(path))
        except Exception as error:  # The library raises a bare Exception.
            raise ModelError(f"{path} cannot be read: {error}") from error
        length = self._text.shape("embeddings.position_embedding.weight")[0]
        # SigLIP 2 pads with <pad>, the first SigLIP with </s>.
        pad = "</s>" if tokenizer.token_to_id("</s>") == 1 else "<pad>"
        tokenizer.enable_padding(length=length, pad_id=tokenizer.token_to_id(pad), pad_token=pad)
        tokenizer.enable_truncation(length)
        return tokenizer


def _save(built: tuple[Graph, str], path: Path, name: str, width: int) -> None:
    graph, output = built
    graph.save(path, output, name, width)


def _quantise_rows(text: Module) -> tuple[NDArray[np.int8], Floats]:
    """int8 rows and a scale for each. In pieces, since the table is most of the model."""
    count, width = text.shape(_TOKEN_EMBEDDINGS)
    rows, scales = np.empty((count, width), np.int8), np.empty((count, 1), np.float32)
    for start in range(0, count, 2048):
        some = slice(start, min(start + 2048, count))
        piece = text.rows(_TOKEN_EMBEDDINGS, some)
        scales[some] = np.maximum(np.abs(piece).max(1, keepdims=True), 1e-12) / 127
        rows[some] = np.rint(piece / scales[some])
    return rows, scales
