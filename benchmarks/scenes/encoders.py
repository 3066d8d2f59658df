"""What each rival stores for a photo: a vector and a box for each of its parts."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import NamedTuple

import numpy as np

from composight import images
from composight.images.boxes import WHOLE
from composight.model.encoder import ImageEncoder
from composight.parallel import cpu_count
from composight_training.backbones import Backbone

GRID = [(x / 3, y / 3, (x + 1) / 3, (y + 1) / 3) for y in range(3) for x in range(3)]


class Parts(NamedTuple):
    """Vectors [..., parts, width] and boxes [..., parts, 4]."""

    vectors: np.ndarray
    boxes: np.ndarray


class Encoder:
    """A photo runs on one core and the photos share the cores, as in Composight."""

    name: str

    def encode(self, path):
        raise NotImplementedError

    def encode_all(self, paths):
        self.load()
        with ThreadPoolExecutor(cpu_count()) as pool:
            yield from pool.map(self.encode, paths)

    def load(self):
        raise NotImplementedError

    def cached(self, paths, work):
        """The parts of all these photos, in 16 bits. Each is kept as soon as it is made."""
        folder = work / "rivals" / self.name
        folder.mkdir(parents=True, exist_ok=True)
        files = {p: folder / f"{hashlib.sha256(p.read_bytes()).hexdigest()}.npz" for p in paths}
        if missing := [path for path in paths if not files[path].exists()]:
            for path, parts in zip(missing, self.encode_all(missing), strict=True):
                unfinished = files[path].with_suffix(".part.npz")
                np.savez(unfinished, *(np.asarray(each, np.float16) for each in parts))
                unfinished.replace(files[path])
        return Parts(*map(np.stack, zip(*(_read(files[path]) for path in paths), strict=True)))


def _read(file):
    with np.load(file) as arrays:
        return tuple(arrays.values())


class SiglipCrops(Encoder):
    """SigLIP 2 in int8, once for each crop."""

    def __init__(self, name, crops, size):
        self.name, self.crops, self.size = f"{name}-{size}", crops, size

    @cached_property
    def backbone(self):
        return Backbone.prepare(size=self.size, device="cpu")

    def load(self):
        if not hasattr(self, "_encoder"):
            self._encoder = ImageEncoder.load(self.backbone.folder, "cpu")

    def encode(self, path):
        recipe = self.backbone.recipe
        photo = images.decode(path, at_least=recipe.size * (3 if len(self.crops) > 1 else 1))
        crops = (photo.crop(tuple(np.multiply(box, photo.size * 2).round())) for box in self.crops)
        pixels = np.stack([self._encoder.prepare(crop) for crop in crops])
        pooled = self._encoder.encode(pixels)[:, : recipe.blocks[0]]
        return Parts(pooled / np.linalg.norm(pooled, axis=1, keepdims=True), np.array(self.crops))


class OwlVit(Encoder):
    """OWL-ViT in float32 at its own 768 pixels, with its 576 boxes.

    A box's vector ends in its shift, and is multiplied by its scale, so that its inner product
    with a vector from `texts` is the model's logit.
    """

    name = "owl-vit"
    _HUB_NAME = "google/owlvit-base-patch32"

    def load(self):
        if not hasattr(self, "_model"):
            from transformers import OwlViTForObjectDetection, OwlViTProcessor

            self._processor = OwlViTProcessor.from_pretrained(self._HUB_NAME)
            self._model = OwlViTForObjectDetection.from_pretrained(self._HUB_NAME).eval()
            self._model.requires_grad_(False)

    def encode_all(self, paths):
        import torch

        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            yield from super().encode_all(paths)
        finally:
            torch.set_num_threads(threads)

    def encode(self, path):
        import torch

        model, head = self._model, self._model.class_head
        pixels = self._processor(images=images.decode(path), return_tensors="pt").pixel_values
        feature_map = model.image_embedder(pixels)[0]
        features = feature_map.flatten(1, 2)
        centres, sizes = model.box_predictor(features, feature_map)[0].split(2, dim=-1)
        classes = torch.nn.functional.normalize(head.dense0(features), dim=-1)
        scale = head.elu(head.logit_scale(features)) + 1
        vectors = scale * torch.cat([classes, head.logit_shift(features)], dim=-1)
        boxes = torch.cat([centres - sizes / 2, centres + sizes / 2], dim=-1).clamp(0, 1)
        return Parts(vectors[0].numpy(), boxes.numpy())

    def texts(self, texts):
        self.load()
        tokens = self._processor(text=list(texts), return_tensors="pt")
        tower = self._model.owlvit
        pooled = tower.text_model(tokens.input_ids, tokens.attention_mask).pooler_output
        vectors = tower.text_projection(pooled).numpy()
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return np.column_stack([vectors, np.ones(len(vectors), np.float32)])


WHOLE_PHOTO = SiglipCrops("siglip-whole", [WHOLE], 224)  # The size that SigLIP 2 was trained at.
CROPS = SiglipCrops("siglip-crops", GRID, 160)  # About a third of these photos' sides.
OWL_VIT = OwlVit()
