"""Run a backbone folder: images to features, and texts to vectors."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from itertools import repeat
from pathlib import Path
from typing import Any, Self

import numpy as np
from PIL import Image
from safetensors import safe_open
from tokenizers import Tokenizer

from composight.arrays import Floats, Pixels
from composight.errors import InvalidInputError, ModelError
from composight.images import ImageSource, decode
from composight.memory import release_memory
from composight.model.abridgement import Abridgement, read_abridgements
from composight.model.cuda_twin import float_products
from composight.model.recipe import (
    CUDA_GRAPH,
    IMAGE_GRAPH,
    TEXT_GRAPH,
    TOKEN_TABLE,
    TOKENIZER_FILE,
    FeatureRecipe,
    read_recipe,
)
from composight.model.sessions import Device, Session, open_session
from composight.parallel import cpu_count

_CUDA_BATCH = 32
_TEXT_THREADS = 4  # Someone is waiting for a lone text, so it gets more than one core.
_FLOAT16_MAX = float(np.finfo(np.float16).max)


class ImageEncoder:
    """Thread-safe. On a CPU each image runs alone on one core, and callers share the cores.

    That beats spreading a batch over the cores, which meet at a barrier after every operator.
    """

    def __init__(self, recipe: FeatureRecipe, session: Session) -> None:
        self.recipe = recipe
        self.width = recipe.width
        self.device = session.device
        self._session = session
        on_cuda = self.device == "cuda"
        self._batch = _CUDA_BATCH if on_cuda else 1
        self._workers = ThreadPoolExecutor(1 if on_cuda else cpu_count(), "encoder")

    @classmethod
    def load(cls, backbone_folder: str | os.PathLike[str], device: Device = "auto") -> Self:
        recipe = read_recipe(backbone_folder)
        folder = Path(backbone_folder)
        path = folder / IMAGE_GRAPH
        if recipe.precision == "int8":
            return cls(recipe, open_session(path, device, threads=1, for_cuda=float_products))
        twin = folder / CUDA_GRAPH if recipe.precision == "fp16" else None
        return cls(recipe, open_session(path, device, threads=1, cuda_path=twin))

    def prepare(self, source: ImageSource) -> Pixels:
        """Decode and resize to [S, S, 3]."""
        size, resample = self.recipe.size, Image.Resampling[self.recipe.resample.upper()]
        return np.asarray(decode(source, at_least=size).resize((size, size), resample))

    def encode(self, pixels: Pixels) -> Floats:
        """[N, S, S, 3] to [N, F], rounded through float16 so that storing them loses nothing."""
        size = self.recipe.size
        if pixels.dtype != np.uint8 or pixels.shape[1:] != (size, size, 3):
            raise InvalidInputError(
                f"Pixels must be uint8 [N, {size}, {size}, 3], "
                f"not {pixels.dtype} {list(pixels.shape)}."
            )
        if len(pixels) == 0:
            return np.empty((0, self.width), np.float32)
        batches = (pixels[i : i + self._batch] for i in range(0, len(pixels), self._batch))
        features = np.concatenate(list(self._workers.map(self._run, batches)))
        if features.shape[1] != self.width or not np.isfinite(features).all():
            raise ModelError(f"{IMAGE_GRAPH} is damaged, or is not the graph of its recipe.")
        return features.clip(-_FLOAT16_MAX, _FLOAT16_MAX).astype(np.float16).astype(np.float32)

    def _run(self, pixels: Pixels) -> Floats:
        return self._session.run(pixels=pixels)[0]


Encode = Callable[[ImageEncoder, Pixels], Floats]
"""`ImageEncoder.encode`, or the same through a queue."""


class TextEncoder:
    """Thread-safe. Nothing is loaded until the first text, since most servers never see one.

    The tower is int8, so it runs on the CPU whatever the images run on.
    """

    def __init__(self, backbone_folder: str | os.PathLike[str]) -> None:
        self._folder = Path(backbone_folder)
        self._tower: _TextTower | None = None
        self._loading = threading.Lock()

    def encode(self, texts: Sequence[str], abridged: bool = False) -> Floats:
        """[N, E], unit length. Case and spacing do not matter.

        With `abridged`, a short prompt takes a third of the time, for nearly the same vector.
        """
        with self._loading:
            tower = self._tower = self._tower or _TextTower(self._folder)
        # A lone surrogate, as from a mangled command line, would stop the tokenizer.
        plain = (" ".join(text.lower().split()).encode(errors="replace").decode() for text in texts)
        vectors = list(tower.workers.map(tower.vector, plain, repeat(abridged)))
        return np.array(vectors, np.float32).reshape(len(texts), tower.width)


class _TextTower:
    def __init__(self, folder: Path) -> None:
        recipe = read_recipe(folder)
        if recipe.text is None:
            raise ModelError(f"The backbone {recipe.backbone} has no text tower.")
        self.width = recipe.text.width
        session = open_session(folder / TEXT_GRAPH, threads=min(cpu_count(), _TEXT_THREADS))
        try:
            tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
            # Mapped, not loaded: of a quarter of a million rows, a text touches a few.
            table: Any = safe_open(folder / TOKEN_TABLE, "numpy")
            # Through a mapping of their own, whose pages then leave the process's memory.
            with safe_open(folder / TOKEN_TABLE, "numpy") as file:
                abridgements = list(read_abridgements(file))
        except Exception as error:  # Both libraries raise a bare Exception.
            raise ModelError(f"The text tower in {folder} is damaged: {error}") from error
        release_memory()  # Parsing the tokenizer leaves 200 MB of freed blocks.
        self.workers = ThreadPoolExecutor(cpu_count(), "text-encoder")
        # Not a method: a cycle through `self` would hold the tower long after its model has gone.
        vector = partial(_text_vector, tokenizer, table, session, abridgements)
        self.vector = lru_cache(maxsize=1024)(vector)


def _text_vector(
    tokenizer: Any,
    table: Any,
    session: Session,
    abridgements: list[Abridgement],
    text: str,
    abridged: bool,
) -> Floats:
    ids = tokenizer.encode(text).ids  # The file sets the padding and the truncation.
    rows, scales = table.get_slice("rows"), table.get_slice("scales")
    tokens = np.concatenate([rows[i : i + 1] * scales[i : i + 1] for i in ids])
    fitting = [each for each in abridgements if each.fits(ids)]
    inputs = fitting[0 if abridged else -1].inputs(tokens) if fitting else {"tokens": tokens[None]}
    vector: Floats = session.run(**inputs)[0][0]
    return vector / np.linalg.norm(vector)
