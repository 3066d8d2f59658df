"""A model folder, opened: both pathways in ONNX Runtime, whichever method trained them."""

import copy
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from composight.arrays import Bools, Floats, Ints, Pixels
from composight.errors import ModelError
from composight.model.closed_list import ClosedList
from composight.model.encoder import Encode, ImageEncoder, TextEncoder
from composight.model.factorisation import Factorisation
from composight.model.factorised_readout import FactorisedReadout
from composight.model.integrity import check_fingerprint, verify_backbone, verify_model
from composight.model.layout import Layout
from composight.model.manifest import ARRAYS, BACKBONE, COMPOSER, VISUAL, Manifest
from composight.model.probability import logsumexp
from composight.model.readout import Readout
from composight.model.regions.encoder import RegionEncoder
from composight.model.regions.features import Regions
from composight.model.regions.head import RegionHead, RegionWeights
from composight.model.regions.scenes import Scenes
from composight.model.sessions import Device, open_session
from composight.vocabulary.composition import Composition, Origin

_CHUNK = 2048


class Model:
    """The score of an image and a composition is `joint(image_vectors(...)) @ compose(...).T`."""

    def __init__(
        self, path: Path, manifest: Manifest, arrays: dict[str, Floats], device: Device = "auto"
    ) -> None:
        self.path = path
        self.manifest = manifest
        self.id = manifest.id
        self.fingerprint = manifest.fingerprint
        self.vocabulary = manifest.vocabulary
        self.declared = (*manifest.seen, *manifest.unseen)
        self.feasibility = arrays["feasibility"]
        self.graph = arrays.get("graph")
        self.list_biases: dict[Composition, float] = {}
        if "list_biases" in arrays:
            self.list_biases = dict(zip(self.declared, arrays["list_biases"].tolist(), strict=True))
        self.readout = _readout(manifest, arrays)
        self.layout = Layout.of(
            self.vocabulary, self.readout.joint_width, manifest.recipe.blocks[0]
        )
        self.width = self.layout.width
        self.regions: RegionHead | None = None
        if manifest.regions:
            self.regions = RegionHead(self.vocabulary, manifest.regions, RegionWeights.read(arrays))
        self.region_fingerprint = manifest.recipe.region_fingerprint if self.regions else None
        self.text_vectors: dict[str, Floats] = {}
        self._device = device
        self._arrays = arrays
        self._declared_rows = {each: row for row, each in enumerate(self.declared)}
        # Both graphs are so small that threads or a GPU would cost more than they save.
        self._visual = open_session(path / VISUAL, threads=1)
        self._composer = open_session(path / COMPOSER, threads=1)

    @classmethod
    def load(cls, path: str | os.PathLike[str], device: Device = "auto") -> "Model":
        folder = Path(path)
        return cls(folder, verify_model(folder), load_file(folder / ARRAYS), device)

    def with_manifest(self, manifest: Manifest) -> "Model":
        """The same pathways under other biases, thresholds or calibration."""
        model = copy.copy(self)
        model.manifest = manifest
        return model

    @cached_property
    def encoder(self) -> ImageEncoder:
        """The backbone, loaded at first use: scoring stored features does not need it."""
        return ImageEncoder.load(self._backbone(), self._device)

    @cached_property
    def region_encoder(self) -> RegionEncoder:
        return RegionEncoder(self.encoder, self.path / BACKBONE)

    @cached_property
    def _text_encoder(self) -> TextEncoder:
        return TextEncoder(self._backbone())

    def _backbone(self) -> Path:
        """Checked again, since the first use may come long after the model was loaded."""
        verify_backbone(self.path / BACKBONE)
        check_fingerprint(self.path, self.manifest)
        return self.path / BACKBONE

    def extract(
        self, pixels: Pixels, encode: Encode = ImageEncoder.encode, *, regions: bool = True
    ) -> tuple[Floats, Regions | None]:
        """The features of at least one image, and its regions if the model has them."""
        if regions and self.regions:
            return self.region_encoder.split(encode(self.region_encoder, pixels))
        return encode(self.encoder, pixels), None

    def read(self, texts: Sequence[str], *, abridged: bool = True) -> Floats:
        """[texts, E]: vectors whose inner product with an image's embedding is in nats."""
        text = self.manifest.recipe.text
        if text is None:
            raise ModelError(f"The backbone {self.manifest.recipe.backbone} has no text tower.")
        return self._text_encoder.encode(list(texts), abridged) * np.float32(text.scale)

    def read_once(self, texts: Sequence[str]) -> Floats:
        """`read` for the prompts of added words, whose vectors stay in `text_vectors`."""
        if new := [text for text in texts if text not in self.text_vectors]:
            self.text_vectors.update(zip(new, self.read(new, abridged=False), strict=True))
        return np.array([self.text_vectors[text] for text in texts])

    def image_vectors(self, features: Floats) -> Floats:
        """Backbone features [N, F] to image vectors [N, width]; see `Layout`."""
        vectors = np.empty((len(features), self.width), dtype=np.float32)
        for start in range(0, len(features), _CHUNK):
            chunk = np.ascontiguousarray(features[start : start + _CHUNK], dtype=np.float32)
            joint = self._visual.run(features=chunk)[0]
            pooled = chunk[:, : self.manifest.recipe.blocks[0]]
            embedding = pooled / np.maximum(np.linalg.norm(pooled, axis=1, keepdims=True), 1e-12)
            vectors[start : start + _CHUNK] = self._read_out(joint, embedding)
        return vectors

    def _read_out(self, joint: Floats, embedding: Floats) -> Floats:
        if isinstance(self.readout, FactorisedReadout):
            return self.readout.image_vectors(self.layout, joint, embedding)
        normaliser = np.zeros((len(joint), 1), dtype=np.float32)
        if self.declared:
            normaliser = logsumexp(joint @ self._arrays["compositions"].T)
        return self.readout.image_vectors(self.layout, joint, embedding, normaliser)

    def scenes(self, features: Floats, regions: Regions) -> Scenes:
        """For a model with regions: what it sees in photos with these features [N, F]."""
        if self.regions is None:
            raise ModelError(f"Model {self.id} has no regions.")
        prompts = self.readout.prompts[len(self.vocabulary.attributes) :]
        return Scenes(self.regions, self.layout, prompts, self.image_vectors(features), regions)

    def joint(self, image_vectors: Floats, open_world: bool = False) -> Floats:
        """The part that meets composition vectors.

        In the open world, some models shift it to switch on a prior that a list makes needless.
        """
        joint = self.layout.joint_of(image_vectors)
        if isinstance(self.readout, FactorisedReadout):
            allowed = np.float32(self.manifest.feasibility_threshold) <= self.feasibility.T
            objects = self.layout.log_probabilities_of(image_vectors)[1]
            return self.readout.factorisation.joint(joint[:, :-1], objects, allowed)[0]
        return joint + self._arrays["open_shift"] if open_world else joint

    def closed_world(
        self, image_vectors: Floats, compositions: Sequence[Composition]
    ) -> tuple[Floats, Floats]:
        """`joint` and `compose`, for the scores that a list of these compositions gives."""
        joint, vectors = self.joint(image_vectors), self.compose(compositions)
        if self.list_biases:
            listed = ClosedList(self.vocabulary, compositions, vectors, self.list_biases)
            joint = listed.joint(joint)
            vectors[:, -1] += listed.biases
        return joint, vectors

    def probabilities(self, image_vectors: Floats) -> tuple[Floats, Floats]:
        """Of each attribute [N, A] and each object [N, O]."""
        attributes, objects = self.layout.log_probabilities_of(image_vectors)
        return np.exp(attributes), np.exp(objects)

    def tags(self, image_vectors: Floats) -> tuple[Bools, Ints]:
        """The attributes [N, A] that each image is taken to have, and its object [N]."""
        attributes, objects = self.probabilities(image_vectors)
        object_ids = objects.argmax(axis=1)
        present = attributes > 0.5
        groups = self.vocabulary.group_ids()
        for i, group in enumerate(self.vocabulary.attribute_groups.values()):
            if group.pick == "one" and group.values:
                best = np.where(groups == i, attributes, -1).argmax(axis=1)
                present[np.arange(len(best)), best] = True
        return present & self.vocabulary.applicable().T[object_ids], object_ids

    def origin(self, composition: Composition) -> Origin:
        if (row := self._declared_rows.get(composition)) is None:
            return "new"
        return "seen" if row < len(self.manifest.seen) else "unseen"

    def compose_ids(self, attributes: Ints, objects: Ints) -> Floats:
        """The composer's vectors [C, D] for ids as `Vocabulary.encode` gives them."""
        if not len(objects):
            return self._arrays["compositions"][:0].copy()
        vectors: Floats = self._composer.run(attributes=attributes, objects=objects)[0]
        return vectors

    def compose(self, compositions: Sequence[Composition]) -> Floats:
        """[C, D]: the stored vector of a declared composition, and the composer's of any other."""
        stored = self._arrays["compositions"]
        rows = np.array([self._declared_rows.get(each, -1) for each in compositions], np.int64)
        vectors = np.empty((len(rows), stored.shape[1]), dtype=np.float32)
        vectors[rows >= 0] = stored[rows[rows >= 0]]
        others = [each for each, row in zip(compositions, rows, strict=True) if row < 0]
        vectors[rows < 0] = self.compose_ids(*self.vocabulary.encode(others))
        return vectors


def _readout(manifest: Manifest, arrays: dict[str, Floats]) -> Readout | FactorisedReadout:
    vocabulary, biases, prompts = manifest.vocabulary, arrays["pair_biases"], arrays["word_prompts"]
    if manifest.factorised is None:
        words = arrays["word_vectors"], arrays["word_scales"], arrays["word_biases"]
        return Readout(vocabulary, *words, biases, prompts)
    possible = arrays["feasibility"].T > -1
    return FactorisedReadout(
        vocabulary,
        Factorisation(vocabulary, biases, possible, manifest.max_attributes),
        prompts,
        arrays["other_prompts"],
        manifest.factorised.other_margin,
    )
