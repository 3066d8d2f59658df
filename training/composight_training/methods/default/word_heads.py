"""What the default method fits: a linear head for each word, and a bias for each pair."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import onnx
import onnxruntime

from composight.arrays import Floats
from composight.vocabulary import Vocabulary


@dataclass(frozen=True)
class Inputs:
    """The first `width` features, with their `pooled` block at unit length.

    `inherited` is the visual pathway of a model of another kind. Its output follows the features.
    """

    pooled: int
    width: int
    inherited: onnx.ModelProto | None = None

    def __call__(self, features: Floats) -> Floats:
        pooled = features[:, : self.pooled]
        lengths = np.maximum(np.linalg.norm(pooled, axis=1, keepdims=True), 1e-6)
        parts = [pooled / lengths, features[:, self.pooled : self.width]]
        if self.inherited:
            parts += self._session.run(None, {"features": features})
        return np.hstack(parts, dtype=np.float32)

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        graph = self.inherited and self.inherited.SerializeToString()
        return onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"])


@dataclass(frozen=True)
class WordHeads:
    """Columns of `weights` [inputs, A + O] and `biases` are the attributes, then the objects.

    An attribute's logit with an object also has their entry of `pair_biases` [O, A].
    """

    vocabulary: Vocabulary
    inputs: Inputs
    weights: Floats
    biases: Floats
    pair_biases: Floats

    def logits(self, features: Floats) -> tuple[Floats, Floats]:
        """Of the attributes [N, A], and of the objects [N, O]."""
        logits = self.inputs(features) @ self.weights + self.biases
        count = len(self.vocabulary.attributes)
        return logits[:, :count], logits[:, count:]

    def over(self, width: int) -> "WordHeads":
        """The same heads, with weights of zero for any more features up to `width`."""
        more = np.zeros((width - self.inputs.width, len(self.biases)), np.float32)
        weights = np.insert(self.weights, [self.inputs.width] * len(more), more, axis=0)
        return replace(self, inputs=replace(self.inputs, width=width), weights=weights)

    def scaled(self, attributes: Floats, objects: float) -> "WordHeads":
        """With each attribute's logit times its factor in `attributes` [A], and so the objects'."""
        factors = np.append(attributes, [objects] * len(self.pair_biases)).astype(np.float32)
        return replace(
            self,
            weights=self.weights * factors,
            biases=self.biases * factors,
            pair_biases=self.pair_biases * factors[: len(attributes)],
        )
