"""From a region's features to a probability for each word."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from composight.arrays import Bools, Floats, Ints
from composight.model.manifest import RegionSettings
from composight.model.probability import logsumexp
from composight.model.regions.features import Regions
from composight.vocabulary import Vocabulary


@dataclass(frozen=True)
class RegionWeights:
    """Linear heads. Objects compete in one softmax, with B background words after the O objects."""

    objects: Floats  # [E, O + B]
    shapes: Floats  # [SHAPE_COLUMNS, O]
    object_biases: Floats  # [O]
    offsets: Floats  # [O]: see `RegionSettings.slope`
    attributes: Floats  # [E, A]
    colours: Floats  # [COLOUR_BINS, A]
    attribute_biases: Floats  # [A]
    plain: Floats  # [E]: the text tower's logit for a plain background against a place
    several: Floats  # [E, 2]: its logits for an outfit and for a set of things, against one item

    @classmethod
    def read(cls, arrays: Mapping[str, Floats]) -> Self:
        """A model without `several` gets zeros, which say nothing."""
        arrays = {
            "region_several": np.zeros((len(arrays["region_plain"]), 2), np.float32),
            **arrays,
        }
        return cls(*(arrays[f"region_{field.name}"] for field in fields(cls)))

    def arrays(self) -> dict[str, Floats]:
        return {f"region_{n}": np.ascontiguousarray(a, np.float32) for n, a in vars(self).items()}


@dataclass(frozen=True)
class RegionHead:
    """The attributes of a group compete in one softmax, and with 0 if the group is optional."""

    vocabulary: Vocabulary
    settings: RegionSettings
    weights: RegionWeights

    def object_logits(self, regions: Regions, context: Floats) -> tuple[Floats, Floats]:
        """Of the objects [N, K, O], and of all the background words together [N, K, 1].

        `context` [N, O] has the text tower's logits for the whole photos, which say what is likely
        to be somewhere in them.
        """
        weights = self.weights
        logits, background = np.split(regions.products(weights.objects), [context.shape[1]], axis=2)
        logits = logits + regions.shapes @ weights.shapes + weights.object_biases
        logits += self.settings.context * (context - context.max(axis=1, keepdims=True))[:, None]
        return logits, logsumexp(background)

    def attribute_logits(self, regions: Regions) -> Floats:
        """[N, K, A]."""
        weights = self.weights
        logits = regions.products(weights.attributes) + regions.colours @ weights.colours
        return logits + weights.attribute_biases

    @cached_property
    def softmaxes(self) -> Ints:
        """[A]: each attribute's softmax. One of a `pick: any` group has its own."""
        groups = self.vocabulary.group_ids()
        own = len(self.vocabulary.attribute_groups) + np.arange(len(groups))
        return np.unique(np.where(self._picks == "any", own, groups), return_inverse=True)[1]

    @cached_property
    def membership(self) -> Floats:
        """[A, softmaxes]."""
        return np.eye(self.softmaxes.max(initial=-1) + 1, dtype=np.float32)[self.softmaxes]

    @cached_property
    def optional(self) -> Bools:
        """[softmaxes]."""
        optional: Bools = (self._picks != "one") @ self.membership > 0
        return optional

    @cached_property
    def applicable(self) -> Bools:
        """[O, A]."""
        return self.vocabulary.applicable().T

    @cached_property
    def similarities(self) -> Floats:
        """[O, O]: cosines between the objects, about the mean of all words."""
        words = self.weights.objects - self.weights.objects.mean(axis=1, keepdims=True)
        words = words[:, : len(self.vocabulary.objects)]
        words /= np.maximum(np.linalg.norm(words, axis=0), 1e-12)
        cosines: Floats = words.T @ words
        return cosines

    @cached_property
    def scenery(self) -> Bools:
        """[O]."""
        return np.isin(self.vocabulary.objects, self.settings.scenery)

    @cached_property
    def _picks(self) -> NDArray[np.str_]:
        picks = np.array([each.pick for each in self.vocabulary.attribute_groups.values()], str)
        return picks[self.vocabulary.group_ids()]
