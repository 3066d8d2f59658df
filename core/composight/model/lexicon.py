"""A model's words together with those that the user added."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import compress

import numpy as np

from composight.arrays import Floats, Ints
from composight.errors import ConflictError, InvalidInputError
from composight.model.pathways import Model
from composight.model.probability import logsumexp, sigmoid
from composight.model.prompts import ANY_OBJECT, attribute_prompt, prompt
from composight.model.readout import ATTRIBUTE_MARGIN
from composight.vocabulary import AttributeGroup, Kind, Vocabulary, normalise
from composight.vocabulary.composition import Composition
from composight.vocabulary.customisation import AddedWord

ADDED_GROUP = "added"
MAX_NAME_LENGTH = 64


def check_word(model: Model, vocabulary: Vocabulary, word: AddedWord) -> AddedWord:
    """The word in its normal spelling, if it can be added to this vocabulary."""
    name, group = normalise(word.name), normalise(word.group or "") or None
    if model.manifest.recipe.text is None:
        raise InvalidInputError(
            f"Words cannot be added to this model: its backbone, {model.manifest.recipe.backbone},"
            " has no text tower. Train it again with the word in its labels."
        )
    if not (any(map(str.isalnum, name)) and name.isprintable() and len(name) <= MAX_NAME_LENGTH):
        raise InvalidInputError(
            f"{word.name[:80]!r} is not a name: it needs a letter or digit, and at most "
            f"{MAX_NAME_LENGTH} printable characters."
        )
    attribute = word.kind == "attribute"
    known = vocabulary.attribute_ids if attribute else vocabulary.object_ids
    if name in known or vocabulary.aliases.get(name) in known:
        raise ConflictError(f"{name!r} is already a known {word.kind}.")
    groups = vocabulary.attribute_groups if attribute else vocabulary.object_groups
    if group not in (None, ADDED_GROUP, *groups):
        raise InvalidInputError(
            f"{group!r} is not an {word.kind} group. The groups are: {', '.join(groups)}."
        )
    return AddedWord(name, word.kind, group)


def word_prompts(word: AddedWord) -> list[str]:
    """What the text tower reads for a word. An attribute is what it adds to a thing of any kind."""
    if word.kind == "object":
        return [prompt([word.name])]
    return [attribute_prompt(word.name), prompt([ANY_OBJECT])]


def _with_word(vocabulary: Vocabulary, word: AddedWord) -> Vocabulary:
    attributes, objects = dict(vocabulary.attribute_groups), dict(vocabulary.object_groups)
    name = word.group or ADDED_GROUP
    if word.kind == "attribute":
        group = attributes.get(name, AttributeGroup(values=()))
        attributes[name] = group.model_copy(update={"values": (*group.values, word.name)})
    else:
        objects[name] = (*objects.get(name, ()), word.name)
    return Vocabulary(
        attribute_groups=attributes, object_groups=objects, aliases=vocabulary.aliases
    )


class Lexicon:
    """Composes vectors that meet the first `width` columns of an image vector.

    An added word scores the log-partition of the known words in its softmax, plus the text tower's
    log-odds of the word against them. Both are linear in the image vector, so no stored vector
    changes when a word is added.
    """

    def __init__(self, model: Model, words: Sequence[AddedWord] = ()) -> None:
        self.model = model
        self.vocabulary = model.vocabulary
        self.words: list[AddedWord] = []
        for word in words:
            with suppress(InvalidInputError, ConflictError):
                checked = check_word(model, self.vocabulary, word)
                self.vocabulary = _with_word(self.vocabulary, checked)
                self.words.append(checked)
        layout, known = model.layout, model.vocabulary
        self.width = layout.composition_width(added_words=bool(self.words))
        # The model's id for each of our names, or -1; the extra last entry is for padding.
        self._attributes = np.array(
            [*(known.attribute_ids.get(name, -1) for name in self.vocabulary.attributes), -1]
        )
        self._objects = np.array([known.object_ids.get(o, -1) for o in self.vocabulary.objects])
        self.log_odds: dict[tuple[Kind, str], Floats] = {}
        self._terms = np.zeros((len(self._attributes) + len(self._objects), self.width), np.float32)
        for word in self.words:
            self._learn(word)

    def _learn(self, word: AddedWord) -> None:
        layout, groups = self.model.layout, list(self.model.vocabulary.attribute_groups)
        vectors = self.model.read_once(word_prompts(word))
        if word.kind == "object":
            direction, softmax = vectors[0], len(groups)
            row = len(self._attributes) + self.vocabulary.object_ids[word.name]
        else:
            direction = vectors[0] - vectors[1]
            softmax = groups.index(word.group) if word.group in groups else -1
            row = self.vocabulary.attribute_ids[word.name]
        if softmax < 0:
            term = odds = layout.query(embedding=direction, constant=-ATTRIBUTE_MARGIN)
        else:
            odds = layout.query(embedding=direction) - layout.text_partition(softmax)
            term = odds + layout.partition(softmax)
        self._terms[row] = self.scored_part(term)
        self.log_odds[word.kind, word.name] = odds

    def rarity(self, kind: Kind, name: str) -> float:
        """What an added word's log-odds must exceed for an image to be tagged with it."""
        return 0.0

    def scored_part(self, image_vectors: Floats) -> Floats:
        """The columns that this lexicon's composition vectors meet."""
        return self.model.layout.composition_part_of(image_vectors, added_words=bool(self.words))

    def compose_ids(self, attributes: Ints, objects: Ints) -> Floats:
        """[C, width] for ids of `vocabulary`."""
        if not self.words:
            return self.model.compose_ids(attributes, objects)
        known_attributes, known_objects = self._attributes[attributes], self._objects[objects]
        joint = self.model.compose_ids(known_attributes, np.maximum(known_objects, 0))
        # The composer has no node for an added object, so the attributes enter by their sum.
        added = known_attributes[known_objects < 0]
        joint[known_objects < 0] = (
            self.model.readout.vectors[added] * (added >= 0)[..., None]
        ).sum(1)
        rows = np.where(attributes < 0, len(self._attributes) - 1, attributes)
        vectors: Floats = self._terms[rows].sum(1) + self._terms[len(self._attributes) + objects]
        return self.model.layout.with_joint(vectors, joint)

    def compose(self, compositions: Sequence[Composition]) -> Floats:
        known = np.array([self._is_known(each) for each in compositions], dtype=bool)
        vectors = np.zeros((len(known), self.width), dtype=np.float32)
        joint = self.model.compose(list(compress(compositions, known)))
        vectors[known] = self.model.layout.with_joint(vectors[known], joint)
        others = list(compress(compositions, ~known))
        vectors[~known] = self.compose_ids(*self.vocabulary.encode(others))
        return vectors

    def _is_known(self, composition: Composition) -> bool:
        """Whether the model itself has all of its words."""
        known = self.model.vocabulary
        return composition.object in known.object_ids and all(
            name in known.attribute_ids for name in composition.attributes
        )

    def pair_feasibility(self) -> Floats:
        """[A, O]: the model's estimates. A pair with an added word just passes the mask."""
        neutral = np.float32(self.model.manifest.feasibility_threshold)
        padded = np.pad(self.model.feasibility, ((0, 1), (0, 1)), constant_values=neutral)
        table: Floats = padded[np.ix_(self._attributes[:-1], self._objects)]
        added = (self._attributes[:-1] < 0)[:, None] | (self._objects < 0)
        table[added & ~self.vocabulary.applicable()] = -1
        return table

    def probabilities(self, image_vector: Floats) -> tuple[Floats, Floats]:
        """Of each attribute [A] and object [O]; added words take their share of a softmax."""
        known_attributes, known_objects = self.model.probabilities(image_vector)
        if not self.words:
            return known_attributes, known_objects
        attributes = np.append(known_attributes, np.float32(0))[self._attributes[:-1]]
        objects = known_objects[self._objects]
        self._share(objects, "object", self.vocabulary.objects, image_vector)
        start = 0
        for group in self.vocabulary.attribute_groups.values():
            own = attributes[start : (start := start + len(group.values))]
            self._share(own, "attribute", group.values, image_vector, group.pick != "any")
        return attributes, objects

    def _share(
        self,
        shares: Floats,
        kind: Kind,
        names: Sequence[str],
        image: Floats,
        exclusive: bool = True,
    ) -> None:
        added = [i for i, name in enumerate(names) if (kind, name) in self.log_odds]
        odds = np.array([self.log_odds[kind, names[i]] @ image for i in added], dtype=np.float32)
        if exclusive:
            total = logsumexp(np.append(odds, np.float32(0)))
            shares *= np.exp(-total)
            shares[added] = np.exp(odds - total)
        else:
            shares[added] = sigmoid(odds)
