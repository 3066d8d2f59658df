"""The vocabulary, compositions and feasibility, with what users add to them."""

from pydantic import Field

from composight.vocabulary import Kind, Pick
from composight.vocabulary.composition import Origin
from composight_service.schemas.base import Answer, Body, Name, Names


class CompositionWords(Body):
    attributes: Names = Field(default_factory=list)
    object: Name


class Composition(Answer):
    label: str
    attributes: list[str]
    object: str
    origin: Origin
    feasibility: float
    saved: bool


class Compositions(Answer):
    compositions: list[Composition]


class WordName(Body):
    name: Name
    kind: Kind


class NewWord(WordName):
    group: Name | None = None
    """A group of its kind to join, whose `pick` and `applies_to` then hold for it."""


class AddedWord(Answer):
    name: str
    kind: Kind
    group: str | None


class AliasName(Body):
    alias: Name


class NewAlias(AliasName):
    name: Name
    """The name or parent that it stands for."""


class Alias(Answer):
    alias: str
    name: str


class Aliases(Answer):
    aliases: list[Alias]


class Reading(Answer):
    attributes: list[str]
    object: str | None
    excluded: list[str]
    other_words: list[str]
    """The words that are not in the vocabulary."""
    corrections: dict[str, str]
    """What each misspelt or translated word was read as."""
    choices: dict[str, list[str]]
    """For each parent that is no name itself, the names that it stands for."""


class AttributeGroup(Answer):
    pick: Pick
    values: list[str]
    applies_to: list[str] | None
    """Object groups; null for all of them."""


class Vocabulary(Answer):
    model: str
    attributes: list[str]
    objects: list[str]
    attribute_groups: dict[str, AttributeGroup]
    object_groups: dict[str, list[str]]
    aliases: dict[str, str]
    """The model's own, and those added that it has the words for."""
    attribute_parents: dict[str, list[str]]
    """Each parent's children. Group names are parents too."""
    object_parents: dict[str, list[str]]
    added_aliases: list[Alias]
    added: list[AddedWord]
    """The words that users added. They are in the lists above if the model can read them."""


class PairWords(Body):
    attribute: Name
    object: Name


class NewRule(PairWords):
    allowed: bool


class Rule(Answer):
    attribute: str
    object: str
    allowed: bool


class Rules(Answer):
    rules: list[Rule]


class Pair(Answer):
    attribute: str
    object: str
    feasibility: float
    masked: bool
    """Whether the model's threshold removes it from the open world."""


class Feasibility(Answer):
    model: str
    feasibility_threshold: float
    pairs: list[Pair]
    """The most feasible first."""
    more: bool
