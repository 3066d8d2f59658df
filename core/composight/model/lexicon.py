"""A model's words together with those that the user added."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from composight.arrays import Floats
from composight.errors import ConflictError, InvalidInputError
from composight.model.pathways import Model
from composight.model.probability import logsumexp, sigmoid
from composight.model.prompts import ANY_OBJECT, attribute_prompt, prompt
from composight.model.readout import ATTRIBUTE_MARGIN
from composight.vocabulary import Kind, Vocabulary, normalise
from composight.vocabulary.customisation import AddedWord, Alias
from composight.vocabulary.nesting import ADDED_GROUP as ADDED_GROUP

MAX_NAME_LENGTH = 64
# In nats. Unchecked, the text tower sees a word such as "sporty" in every other photo. A value of
# an exclusive group needs less, as it must also beat the others.
_RARITY = {"any": 3.5, "at-most-one": 2.0, "one": 1.0}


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


class Lexicon:
    """`log_odds` has a vector for each added word, to meet an image vector.

    That gives the text tower's log-odds of the word against the known words in its softmax, so no
    stored vector changes when a word is added. `known_attributes` and `known_objects` have the
    model's id for each name of `vocabulary`, or -1; the attributes end in a -1 for padding.
    """

    def __init__(
        self, model: Model, words: Sequence[AddedWord] = (), aliases: Sequence[Alias] = ()
    ) -> None:
        self.model = model
        self.vocabulary = model.vocabulary
        self.words: list[AddedWord] = []
        for word in words:
            with suppress(InvalidInputError, ConflictError):
                checked = check_word(model, self.vocabulary, word)
                self.vocabulary = self.vocabulary.with_word(
                    checked.name, checked.kind, checked.group
                )
                self.words.append(checked)
        self.vocabulary = self.vocabulary.with_aliases({each.alias: each.name for each in aliases})
        known = model.vocabulary
        self.known_attributes = np.array(
            [*(known.attribute_ids.get(name, -1) for name in self.vocabulary.attributes), -1]
        )
        self.known_objects = np.array(
            [known.object_ids.get(name, -1) for name in self.vocabulary.objects]
        )
        self.log_odds: dict[tuple[Kind, str], Floats] = {
            (word.kind, word.name): self._log_odds(word) for word in self.words
        }

    def softmax(self, word: AddedWord) -> int | None:
        """Which of the model's softmaxes an added word competes in, if any."""
        groups = list(self.model.vocabulary.attribute_groups)
        if word.kind == "object":
            return len(groups)
        return groups.index(word.group) if word.group in groups else None

    def rarity(self, kind: Kind, name: str) -> float:
        """What an added word's log-odds must exceed for an image to be tagged with it."""
        if kind == "object":
            return 0.0
        groups = self.vocabulary.attribute_groups.values()
        return _RARITY[next(group.pick for group in groups if name in group.values)]

    def _log_odds(self, word: AddedWord) -> Floats:
        layout, vectors = self.model.layout, self.model.read_once(word_prompts(word))
        direction = vectors[0] if word.kind == "object" else vectors[0] - vectors[1]
        if (softmax := self.softmax(word)) is None:
            return layout.query(embedding=direction, constant=-ATTRIBUTE_MARGIN)
        return layout.query(embedding=direction) - layout.text_partition(softmax)

    def pair_feasibility(self) -> Floats:
        """[A, O]: the model's estimates. A pair with an added word just passes the mask."""
        neutral = np.float32(self.model.manifest.feasibility_threshold)
        padded = np.pad(self.model.feasibility, ((0, 1), (0, 1)), constant_values=neutral)
        table: Floats = padded[np.ix_(self.known_attributes[:-1], self.known_objects)]
        added = (self.known_attributes[:-1] < 0)[:, None] | (self.known_objects < 0)
        table[added & ~self.vocabulary.applicable()] = -1
        return table

    def probabilities(self, image_vector: Floats) -> tuple[Floats, Floats]:
        """Of each attribute [A] and object [O]; added words take their share of a softmax."""
        known_attributes, known_objects = self.model.probabilities(image_vector)
        if not self.words:
            return known_attributes, known_objects
        attributes = np.append(known_attributes, np.float32(0))[self.known_attributes[:-1]]
        objects = known_objects[self.known_objects]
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
        words = [(kind, names[i]) for i in added]
        odds = np.array([self.log_odds[w] @ image - self.rarity(*w) for w in words], np.float32)
        if exclusive:
            total = logsumexp(np.append(odds, np.float32(0)))
            shares *= np.exp(-total)
            shares[added] = np.exp(odds - total)
        else:
            shares[added] = sigmoid(odds)
