"""A backbone folder with its caches: what training sees of a backbone."""

import hashlib
import importlib.util
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from composight import images
from composight.arrays import Floats, Pixels
from composight.errors import ImageError, ModelError
from composight.model.encoder import ImageEncoder, TextEncoder
from composight.model.integrity import verify_backbone
from composight.model.manifest import BACKBONE
from composight.model.recipe import read_recipe
from composight.model.regions.encoder import RegionEncoder
from composight.model.regions.features import Regions
from composight.model.sessions import Device, has_cuda_provider
from composight.parallel import cpu_count
from composight.progress import Progress
from composight_training.backbones.builtin_prompts import stored_vectors
from composight_training.backbones.exports import (
    DEFAULT_BACKBONE,
    copy_backbone,
    exported_folder,
)
from composight_training.backbones.vector_cache import VectorCache

ImagePath = str | os.PathLike[str]

_CHUNK = 64  # Results are saved after each chunk, so an interruption loses at most one.


class Backbone:
    def __init__(self, folder: Path, device: Device = "auto") -> None:
        self.folder = folder
        self.recipe = read_recipe(folder)
        self._device: Device = device
        self._features = VectorCache(f"images-{self.recipe.fingerprint}", self.recipe.width)
        self._text_encoder = TextEncoder(folder)

    @classmethod
    def prepare(
        cls,
        name: str | os.PathLike[str] = DEFAULT_BACKBONE,
        *,
        profile: str = "balanced",
        size: int | None = None,
        device: Device = "auto",
        on_progress: Progress | None = None,
    ) -> Self:
        """`name` is a SigLIP or timm model, by name or folder. It is exported on first use."""
        return cls(exported_folder(os.fspath(name), profile, size, on_progress or _quiet), device)

    @classmethod
    def from_model(cls, model_folder: str | os.PathLike[str], device: Device = "auto") -> Self:
        verify_backbone(Path(model_folder) / BACKBONE)
        return cls(Path(model_folder) / BACKBONE, device)

    def install(self, destination: str | os.PathLike[str]) -> None:
        """Make `destination` a backbone folder."""
        copy_backbone(self.folder, Path(destination))

    def features(self, paths: Sequence[ImagePath], on_progress: Progress | None = None) -> Floats:
        """[N, F], exactly as the server makes them. An unusable image raises, with its path."""
        return self._extract(paths, self._features, lambda: self._image_encoder, on_progress)

    def regions(
        self, paths: Sequence[ImagePath], on_progress: Progress | None = None
    ) -> tuple[Floats, Regions]:
        """`features` of at least one image, with the regions from the same pass."""
        encoder = RegionEncoder(ImageEncoder.load(self.folder, self._device), self.folder)
        cache = VectorCache(f"regions-{self.recipe.region_fingerprint}", encoder.width)
        return encoder.split(self._extract(paths, cache, lambda: encoder, on_progress))

    def _extract(
        self,
        paths: Sequence[ImagePath],
        cache: VectorCache,
        load: Callable[[], ImageEncoder],
        on_progress: Progress | None,
    ) -> Floats:
        with ThreadPoolExecutor(cpu_count()) as decoders:
            keys = list(decoders.map(_content_hash, paths))

            def extract(chunks: list[list[int]]) -> Iterator[Floats]:
                encoder = load()

                def prepare(row: int) -> Pixels:
                    with _named(paths[row]):
                        return encoder.prepare(paths[row])

                # One chunk is decoded while the one before it is encoded.
                ahead = decoders.map(prepare, chunks[0])
                for following in [*chunks[1:], []]:
                    pixels, ahead = np.stack(list(ahead)), decoders.map(prepare, following)
                    yield encoder.encode(pixels)

            return _through(cache, keys, extract, "Extracting features", on_progress)

    def remember(self, sha256_hexes: Sequence[str], features: Floats) -> None:
        """Seed the cache with features that this recipe made elsewhere, as in a gallery."""
        self._features.put(sha256_hexes, features)

    def texts(self, texts: Sequence[str], on_progress: Progress | None = None) -> Floats:
        """[N, E], unit length."""
        recipe = self.recipe
        if recipe.text is None:
            raise ModelError(f"The backbone {recipe.backbone} has no text tower.")
        cache = VectorCache(f"texts-{recipe.weights[:16]}-{recipe.revision}", recipe.text.width)
        known = stored_vectors(recipe.weights, texts)
        others = [text for text in texts if text not in known]
        keys = [hashlib.sha256(text.encode(errors="replace")).hexdigest() for text in others]

        def encode(chunks: list[list[int]]) -> Iterator[Floats]:
            return (self._text_encoder.encode([others[row] for row in rows]) for rows in chunks)

        read = _through(cache, keys, encode, "Encoding texts", on_progress)
        known.update(zip(others, read, strict=True))
        vectors = np.array([known[text] for text in texts], np.float32).reshape(-1, read.shape[1])
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    @cached_property
    def _image_encoder(self) -> ImageEncoder:
        int8 = self.recipe.precision == "int8"
        may_use_torch = self._device == "cuda" or (self._device == "auto" and not int8)
        if not (may_use_torch and _only_torch_has_cuda()):
            return ImageEncoder.load(self.folder, self._device)
        if not int8:
            from composight_training.backbones.torch_session import TorchSession

            with suppress(ModelError):  # An inherited backbone's source files may be gone.
                return ImageEncoder(self.recipe, TorchSession(self.recipe, "cuda"))
        return ImageEncoder.load(self.folder, "cpu")  # The GPU still serves the training itself.


def _only_torch_has_cuda() -> bool:
    if has_cuda_provider() or importlib.util.find_spec("torch") is None:
        return False
    import torch

    return torch.cuda.is_available()


def _through(
    cache: VectorCache,
    keys: Sequence[str],
    compute: Callable[[list[list[int]]], Iterator[Floats]],
    stage: str,
    on_progress: Progress | None,
) -> Floats:
    """A vector for each key. `compute` gets chunks of the rows that the cache lacks."""
    vectors, missing = cache.get(keys)
    report = on_progress or _quiet
    done = len(keys) - sum(map(len, missing.values()))
    report(stage, done, len(keys))
    firsts = [rows[0] for rows in missing.values()]
    chunks = [firsts[i : i + _CHUNK] for i in range(0, len(firsts), _CHUNK)]
    for chunk, computed in zip(chunks, compute(chunks) if chunks else (), strict=True):
        cache.put([keys[row] for row in chunk], computed)
        for row, vector in zip(chunk, computed, strict=True):
            vectors[missing[keys[row]]] = vector.astype(np.float16)  # As a later run will read it.
            done += len(missing[keys[row]])
        report(stage, done, len(keys))
    return vectors


def _content_hash(path: ImagePath) -> str:
    with _named(path):
        return hashlib.sha256(images.read(path)).hexdigest()


@contextmanager
def _named(path: ImagePath) -> Iterator[None]:
    try:
        yield
    except ImageError as error:
        raise type(error)(f"{os.fspath(path)}: {error}") from error


def _quiet(stage: str, done: int, total: int) -> None:
    pass
