"""How each rival answers a search from what it stored."""

from functools import cache
from itertools import product

import numpy as np

from benchmarks.scenes.encoders import CROPS, OWL_VIT, WHOLE_PHOTO
from composight.model.probability import logsumexp
from composight.model.prompts import prompt
from composight_training.evaluation.scenes.metrics import Naming, mean_average_precision

BACKGROUND = (
    *("person", "face", "hair", "arm", "leg", "street", "pavement"),
    *("wall", "building", "sky", "tree", "grass", "floor", "car"),
)
OWL_TEMPLATES = ("a photo of a {}.", "{}")


class Rival:
    """A phrase scores as its best part of the photo, and phrases add."""

    encoders = ()

    def __init__(self, photos, work):
        self.photos, self.vocabulary = photos, photos.dataset.vocabulary
        parts = [encoder.cached(photos.paths, work) for encoder in self.encoders]
        self.vectors, self.boxes = (
            np.concatenate(arrays, axis=1, dtype=np.float32) for arrays in zip(*parts, strict=True)
        )

    def logits(self, names):
        """[N, parts, names]"""
        raise NotImplementedError

    def object_scores(self, name):
        """[N, parts]: log P(object | part)."""
        raise NotImplementedError

    def phrase_scores(self, phrase):
        """[N, parts]: log P(object | part) + log P(attribute | object, part)."""
        scores = self.object_scores(phrase.object)
        for name in phrase.attributes:
            groups = self.vocabulary.attribute_groups.values()
            values = next(group.values for group in groups if name in group.values)
            logits = self.logits([f"{value} {phrase.object}" for value in values])
            scores = scores + (logits - logsumexp(logits))[..., values.index(name)]
        return scores

    def search(self, query):
        scores = np.stack([self.phrase_scores(phrase) for phrase in query.phrases], axis=1)
        boxes = np.take_along_axis(self.boxes, scores.argmax(axis=2)[..., None], axis=1)
        return scores.max(axis=2).sum(axis=1), boxes

    def naming(self):
        """At the one threshold that suits these very photos best, which flatters the rival."""
        objects = self.vocabulary.objects
        labelled = Naming.of(self.photos.labels, [()] * len(self.vectors)).labelled
        scores = np.column_stack([self.object_scores(name).max(axis=1) for name in objects])
        order = np.argsort(-scores, axis=None)
        f1 = labelled.ravel()[order].cumsum() / (np.arange(order.size) + 1 + labelled.sum())
        return Naming(objects, labelled, scores >= scores.ravel()[order[f1.argmax()]])


class Grid(Rival):
    """P(object) is a softmax over the objects and some background."""

    encoders = (WHOLE_PHOTO, CROPS)
    background = BACKGROUND

    def __init__(self, photos, work):
        super().__init__(photos, work)
        self.names = list(dict.fromkeys([*self.vocabulary.objects, *self.background]))
        # A softer softmax leaves the attribute a say.
        logits = (0.5 if self.vocabulary.attributes else 1) * self.logits(self.names)
        self.objects = logits - logsumexp(logits)

    def logits(self, names):
        backbone = WHOLE_PHOTO.backbone
        texts = backbone.texts([prompt([name]) for name in names])
        return backbone.recipe.text.scale * (self.vectors @ texts.T)

    def object_scores(self, name):
        return self.objects[..., self.names.index(name)]


class WholePhoto(Grid):
    """A query is one prompt. A bare object keeps the softmax over the objects."""

    encoders = (WHOLE_PHOTO,)
    background = ()

    def search(self, query):
        scores, boxes = super().search(query)
        if any(phrase.attributes for phrase in query.phrases):
            scores = self.logits([query.text])[:, 0, 0]
        return scores, boxes


class Owl(Rival):
    """`apart` scores the object and then its attribute; otherwise a phrase is one prompt."""

    encoders = (OWL_VIT,)
    template, apart = OWL_TEMPLATES[0], False

    def logits(self, names):
        texts = np.stack([_owl_text(self.template.format(name)) for name in names])
        return self.vectors @ texts.T

    def object_scores(self, name):
        return -np.logaddexp(0, -self.logits([name])[..., 0])

    def phrase_scores(self, phrase):
        return super().phrase_scores(phrase) if self.apart else self.object_scores(phrase.label)


class TunedOwl(Owl):
    """It is asked in the way that suits these very photos best, which flatters it."""

    def __init__(self, photos, work):
        super().__init__(photos, work)
        kind, found = "phrase" if self.vocabulary.attributes else "object", {}
        for way in product(OWL_TEMPLATES, (False, True)):
            self.template, self.apart = way
            found[way] = mean_average_precision(photos.searches(self, kind)).percent
        self.template, self.apart = max(found, key=found.get)
        how = "the object and then its attribute" if self.apart else "each phrase whole"
        print(f"OWL-ViT's best prompt is {self.template!r}, for {how}.\n", flush=True)


@cache
def _owl_text(text):
    return OWL_VIT.texts([text])[0]


RIVALS = {
    "SigLIP 2, whole photo": WholePhoto,
    "SigLIP 2, whole photo and 3 x 3 crops": Grid,
    "OWL-ViT": TunedOwl,
}
