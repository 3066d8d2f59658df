"""What a search asks for."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

MAX_PHRASES = 5
MAX_ALTERNATIVES = 16


Keep = Callable[[str], bool]
"""Says of a word that it is meant as typed: a brand or a code in the gallery's text."""


@dataclass(frozen=True, slots=True)
class PriceRange:
    """Limits on a price, in whatever currency the gallery's prices have."""

    gte: float | None = None
    gt: float | None = None
    lte: float | None = None
    lt: float | None = None


@dataclass(frozen=True, slots=True)
class Query:
    """Vocabulary names or parents and, in `other_words`, whatever else was asked for.

    `excluded` holds vocabulary names or other words. `other_words` are in the order typed.
    A query for several things has one of `phrases` for each, and is made by `of_phrases`.
    A phrase with "or" has `alternatives`, of which one must be met, and is made by `any_of`.
    `corrections` maps typed words that were misspelt or translated to what they were read as.
    """

    attributes: tuple[str, ...] = ()
    object: str | None = None
    excluded: tuple[str, ...] = ()
    other_words: tuple[str, ...] = ()
    phrases: tuple["Query", ...] = ()
    alternatives: tuple["Query", ...] = ()
    price: PriceRange | None = None
    corrections: Mapping[str, str] = field(default_factory=dict, compare=False)

    @classmethod
    def of_phrases(cls, phrases: Sequence["Query"]) -> "Query":
        """With the first phrase's attributes and object, and the other words of all."""
        if len(phrases) == 1:
            return phrases[0]
        excluded = dict.fromkeys(name for each in phrases for name in each.excluded)
        other_words = tuple(word for each in phrases for word in each.other_words)
        first = phrases[0]
        return cls(first.attributes, first.object, tuple(excluded), other_words, tuple(phrases))

    @classmethod
    def any_of(cls, alternatives: Sequence["Query"]) -> "Query":
        """With the attributes and object that all have, and the other words of all."""
        first, *rest = distinct = tuple(dict.fromkeys(alternatives))
        if not rest:
            return first
        return cls(
            tuple(name for name in first.attributes if all(name in r.attributes for r in rest)),
            first.object if all(each.object == first.object for each in rest) else None,
            tuple(dict.fromkeys(name for each in distinct for name in each.excluded)),
            tuple(dict.fromkeys(word for each in distinct for word in each.other_words)),
            alternatives=distinct,
        )

    @property
    def has_words(self) -> bool:
        """Whether it says anything of the picture. A price alone does not."""
        return replace(self, price=None) != Query()

    @property
    def label(self) -> str:
        """What is asked for, without the exclusions."""
        if self.alternatives:
            return " or ".join(each.label for each in self.alternatives)
        return " ".join(filter(None, (*self.attributes, *self.other_words, self.object)))

    def without_words(self, words: Collection[str]) -> "Query":
        """With these taken out of the other words. A phrase that is left with nothing goes."""
        if self.phrases:
            phrases = [each.without_words(words) for each in self.phrases]
            return Query.of_phrases([p for p in phrases if p.has_words] or [Query()]).noted(self)
        if self.alternatives:
            return Query.any_of([a.without_words(words) for a in self.alternatives]).noted(self)
        return replace(self, other_words=tuple(w for w in self.other_words if w not in words))

    def noted(self, typed: "Query") -> "Query":
        """With the price and the corrections of the query that this one was made from."""
        return replace(self, price=typed.price, corrections=typed.corrections)
