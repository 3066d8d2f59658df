"""What a user adds to a model without training it again."""

from dataclasses import dataclass

from composight.vocabulary.composition import Composition
from composight.vocabulary.names import Kind


@dataclass(frozen=True, slots=True)
class AddedWord:
    """A name that the text tower reads for the model. It may join a group of its kind."""

    name: str
    kind: Kind
    group: str | None = None


@dataclass(frozen=True, slots=True)
class Alias:
    """Another word for a name or a parent."""

    alias: str
    name: str


@dataclass(frozen=True, slots=True)
class PairRule:
    """Overrules the estimated feasibility of an attribute with an object."""

    attribute: str
    object: str
    allowed: bool


@dataclass(frozen=True, slots=True)
class Customisation:
    """A recognizer passes over any part that its model has no words for."""

    compositions: tuple[Composition, ...] = ()
    words: tuple[AddedWord, ...] = ()
    rules: tuple[PairRule, ...] = ()
    aliases: tuple[Alias, ...] = ()

    @property
    def wording(self) -> tuple[AddedWord | Alias, ...]:
        """The parts that change how a text is read."""
        return (*self.words, *self.aliases)
