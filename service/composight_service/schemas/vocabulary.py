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
