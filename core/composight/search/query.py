"""What a search asks for."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Query:
    """Vocabulary names and, in `other_words`, whatever else was asked for.

    `excluded` holds vocabulary names or other words. `other_words` are in the order typed.
    """

    attributes: tuple[str, ...] = ()
    object: str | None = None
    excluded: tuple[str, ...] = ()
    other_words: tuple[str, ...] = ()
