"""What a search asks for."""

from collections.abc import Sequence
from dataclasses import dataclass

MAX_PHRASES = 5


@dataclass(frozen=True, slots=True)
class Query:
    """Vocabulary names and, in `other_words`, whatever else was asked for.

    `excluded` holds vocabulary names or other words. `other_words` are in the order typed.
    A query for several things has one of `phrases` for each, and is made by `of_phrases`.
    """

    attributes: tuple[str, ...] = ()
    object: str | None = None
    excluded: tuple[str, ...] = ()
    other_words: tuple[str, ...] = ()
    phrases: tuple["Query", ...] = ()

    @classmethod
    def of_phrases(cls, phrases: Sequence["Query"]) -> "Query":
        """With the first phrase's attributes and object, and the other words of all."""
        if len(phrases) == 1:
            return phrases[0]
        excluded = dict.fromkeys(name for each in phrases for name in each.excluded)
        other_words = tuple(word for each in phrases for word in each.other_words)
        first = phrases[0]
        return cls(first.attributes, first.object, tuple(excluded), other_words, tuple(phrases))

    @property
    def label(self) -> str:
        """What is asked for, without the exclusions."""
        return " ".join(filter(None, (*self.attributes, *self.other_words, self.object)))
