"""What a model sees in each region of some photos."""

from functools import cached_property

import numpy as np

from composight.arrays import Floats
from composight.model.layout import LEAST_LOG_PROBABILITY, Layout
from composight.model.probability import log_sigmoid, logsumexp, sigmoid
from composight.model.regions.features import Regions
from composight.model.regions.head import RegionHead

_LARGEST_LOGIT = 60.0  # Its exponential is still a float32.
# A product shot has a plain background, and object regions that resemble each other; with one
# product, more so. For each sign: where it is as likely as not, and how steeply that changes.
# Chosen on validation photos of products, fruit, outfits and everyday scenes.
_PLAIN, _SIMILAR, _ALIKE = (1.5, 3.0), (0.58, 60.0), (0.65, 60.0)
# An outfit in a studio, or a set of things laid out, has those signs too, but the text tower knows
# them. Regions that are alike count against a set, so that a heap of one fruit is none.
_OUTFIT, _SET = (2.6, 3.0), (-1.9, 3.0)
_USUAL_COHERENCE, _COHERENCE_WEIGHT = 0.7, 4.5


class Scenes:
    """N photos with K regions each. `whole` [N, width] has their image vectors: region 0.

    Probabilities are logarithms. That of an attribute holds given that the region is an object.
    `prompts` [O, E] are the text tower's logits for the objects.
    """

    def __init__(
        self, head: RegionHead, layout: Layout, prompts: Floats, whole: Floats, regions: Regions
    ) -> None:
        self.head, self.whole, self.regions = head, whole, regions
        self.embedding = layout.embedding_of(whole)
        self.whole_attributes, self._whole_objects = layout.log_probabilities_of(whole)
        context = self.embedding @ prompts.T
        self._best_context = context.max(axis=1, keepdims=True)
        logits, background = head.object_logits(regions, context)
        self._partition = np.logaddexp(logsumexp(logits), background)
        self._shares = logits - self._partition

    def __len__(self) -> int:
        return len(self.whole)

    @cached_property
    def whole_objects(self) -> Floats:
        """[N, O]. A scene that is mostly of something else may still hold one of the objects."""
        inside = np.minimum(logsumexp(self._whole_objects), 0)
        return self._whole_objects - (1 - self.product_shot[:, None]) * inside

    @cached_property
    def objects(self) -> Floats:
        """[N, K, O]."""
        return log_sigmoid(self.head.settings.slope * self._shares + self.head.weights.offsets)

    @cached_property
    def things(self) -> Floats:
        """[N, K]: of each region's likeliest object."""
        logits = self.head.settings.slope * self._shares + self.head.weights.offsets
        return log_sigmoid(logits.max(axis=-1))

    def object(self, ids: int | list[int]) -> Floats:
        """Columns of `objects`, without the cost of the others."""
        slope, offsets = self.head.settings.slope, self.head.weights.offsets
        return log_sigmoid(slope * self._shares[..., ids] + offsets[ids])

    @cached_property
    def attributes(self) -> Floats:
        """[N, K, A]."""
        logits, partitions = self._attribute_logits
        shares: Floats = logits - partitions[..., self.head.softmaxes]
        return np.maximum(shares, LEAST_LOG_PROBABILITY)

    def new_object(self, prompt: Floats) -> Floats:
        """[N, K] for a word that the model lacks, from the text tower's logits [E] for it."""
        settings = self.head.settings
        context = np.minimum(self.embedding @ prompt[:, None] - self._best_context, 0)
        logits = settings.object_scale * self.regions.products(prompt) + settings.context * context
        logits += settings.salience * self.regions.shapes[..., 0]
        shares = log_sigmoid(logits - self._partition[..., 0])
        return log_sigmoid(settings.slope * shares + settings.offset)

    def new_attribute(self, direction: Floats, rival: int | None) -> Floats:
        """The same for an attribute, which competes in the softmax of the attribute `rival`."""
        logits = self.head.settings.attribute_scale * self.regions.products(direction)
        if rival is None:
            return log_sigmoid(logits - self.head.settings.margin)
        softmax = self.head.softmaxes[rival]
        bias = self.head.weights.attribute_biases[self.head.softmaxes == softmax].mean()
        return log_sigmoid(logits + bias - self._attribute_logits[1][..., softmax])

    @cached_property
    def still_life(self) -> Floats:
        """[N]: the probability that a photo is of things that stand apart on a plain background."""
        plain = _step(self.embedding @ self.head.weights.plain, *_PLAIN)
        return plain * _step(self._coherence, *_SIMILAR) * (1 - self._several[0])

    @cached_property
    def product_shot(self) -> Floats:
        """[N]: the probability that it is a still life, and about one product."""
        return self.still_life * (1 - self._several[1])

    @cached_property
    def single(self) -> Floats:
        """[N]: the probability that it is a product shot, and of one object alone."""
        return self.product_shot * _step(self._coherence, *_ALIKE)

    @cached_property
    def _several(self) -> tuple[Floats, Floats]:
        """[N] each: the probabilities of an outfit, and of a set of different things."""
        outfit, things = (self.embedding @ self.head.weights.several).T
        if not self.head.weights.several.any():
            return outfit, things
        things = things - np.float32(_COHERENCE_WEIGHT) * (self._coherence - _USUAL_COHERENCE)
        return _step(outfit, *_OUTFIT), _step(things, *_SET)

    @cached_property
    def _coherence(self) -> Floats:
        """[N]: the mean cosine between a photo's regions, by how much each is an object."""
        weights = self.regions.salience * (np.exp(self.things) + np.float32(1e-9))
        weights /= weights.sum(axis=1, keepdims=True)
        cosines: Floats = np.square(weights[:, None] @ self.regions.embeddings).sum(axis=(1, 2))
        return cosines

    @cached_property
    def _attribute_logits(self) -> tuple[Floats, Floats]:
        """With the log-partition of each softmax."""
        head = self.head
        logits = head.attribute_logits(self.regions).clip(-_LARGEST_LOGIT, _LARGEST_LOGIT)
        return logits, np.log(np.exp(logits) @ head.membership + head.optional)


def _step(values: Floats, middle: float, steepness: float) -> Floats:
    return sigmoid(np.float32(steepness) * (values - np.float32(middle)))
