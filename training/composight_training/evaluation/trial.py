"""One split of a data set, in a model's words and with that model's image vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from composight.arrays import Floats
from composight.errors import UnknownWordError
from composight.model import Model
from composight.vocabulary import Kind, Vocabulary
from composight.vocabulary.composition import Composition
from composight_training.datasets import Dataset, Sample


@dataclass(frozen=True)
class Trial:
    """`vectors` has a row for each image of the split."""

    model: Model
    dataset: Dataset
    split: str
    vectors: Floats

    @cached_property
    def samples(self) -> tuple[Sample, ...]:
        return self.dataset.split(self.split)

    @cached_property
    def truths(self) -> list[Composition]:
        return translate([sample.composition for sample in self.samples], self.model.vocabulary)

    @cached_property
    def seen(self) -> frozenset[Composition]:
        """What the model trained on. A model made from words alone takes the data set's word."""
        own = self.model.manifest.seen
        return frozenset(own or translate(list(self.dataset.seen), self.model.vocabulary))

    @cached_property
    def closed_world(self) -> list[Composition]:
        """The protocol's candidates, less those with a word that the model lacks."""
        listed = translate(self.dataset.candidates(self.split), self.model.vocabulary)
        candidates = dict.fromkeys([*self.model.manifest.seen, *listed])
        return [each for each in candidates if not unknown_words(each, self.model.vocabulary)]


def translate(compositions: Sequence[Composition], vocabulary: Vocabulary) -> list[Composition]:
    """With aliases resolved. A word that the vocabulary lacks stays as it is."""

    def name(word: str, kind: Kind) -> str:
        try:
            return vocabulary.resolve(word, kind)
        except UnknownWordError:
            return word

    translated = {
        each: Composition(
            tuple(dict.fromkeys(name(word, "attribute") for word in each.attributes)),
            name(each.object, "object"),
        )
        for each in set(compositions)
    }
    return [translated[each] for each in compositions]


def unknown_words(composition: Composition, vocabulary: Vocabulary) -> list[str]:
    unknown = [word for word in composition.attributes if word not in vocabulary.attribute_ids]
    return unknown + [composition.object] * (composition.object not in vocabulary.object_ids)
