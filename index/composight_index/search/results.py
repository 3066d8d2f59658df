"""The part of a ranking that a search asks for, and its answer."""

import math
from dataclasses import dataclass

from composight.errors import InvalidInputError
from composight.search.query import Query
from composight.search.ranking import Part
from composight.search.scene_ranking import Match
from composight.vocabulary.composition import Origin
from composight_index.records import MAX_PAGE, ImageRecord, check_range
from composight_index.search.filters import Facets

MAX_DEPTH = 10_000
FACET_DEPTH = 100


@dataclass(frozen=True, slots=True)
class Hit:
    """`matches` has one entry for each of the result's `phrases`."""

    image: ImageRecord
    score: float
    parts: tuple[Part, ...] = ()
    matches: tuple[Match, ...] = ()


@dataclass(frozen=True, slots=True)
class SearchResult:
    """`suggestions` gives the nearest known words for each word that is not in the vocabulary.

    `ignored` are those of them that had no effect. `more` says whether a next page has hits.
    `facets` count the best FACET_DEPTH matches, whichever page this is. `phrases` are the things
    that regions were searched for, and so are empty where whole photos were ranked.
    """

    model: str
    query: Query
    origin: Origin | None
    ignored: tuple[str, ...]
    suggestions: dict[str, tuple[str, ...]]
    hits: tuple[Hit, ...]
    more: bool
    facets: Facets | None
    phrases: tuple[Query, ...] = ()


@dataclass(frozen=True, slots=True)
class Window:
    """The part of a ranking that is asked for."""

    top_k: int
    offset: int
    min_score: float | None

    def __post_init__(self) -> None:
        check_range("top_k", self.top_k, 1, MAX_PAGE)
        check_range("offset", self.offset, 0, MAX_DEPTH - self.top_k)
        if self.min_score is not None and math.isnan(self.min_score):
            raise InvalidInputError("min_score must be a number.")
