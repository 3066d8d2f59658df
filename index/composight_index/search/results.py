"""The part of a ranking that a search asks for, and its answer."""

import math
from dataclasses import dataclass

from composight.errors import InvalidInputError
from composight.search.query import Query
from composight.search.ranking import Part
from composight.search.scene_ranking import Match
from composight.vocabulary.composition import Origin
from composight_index.records import MAX_PAGE, ImageRecord, check_range
from composight_index.search.facets import Facets

MAX_DEPTH = 10_000
MAX_FACET_FIELDS = 16
MATCH_SCORE = 0.3
"""The probability from which an image counts as a match, unless a search has a `min_score`.

The scores of several phrases are multiplied, so this is then divided by their number.
"""
LIKE_MATCH_SCORE = 0.8
"""The same for a search by a whole photo alone, whose score is a similarity."""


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
    `total` and `facets` count the matches, or their groups: the images that score `match_score` or
    more. `phrases` are the things that regions were searched for, and so are empty where whole
    photos were ranked. `text_words` were found in names or metadata. `price_field` is the field
    that the query's price limits.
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
    total: int = 0
    total_exact: bool = True
    match_score: float = MATCH_SCORE
    text_words: tuple[str, ...] = ()
    price_field: str | None = None
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Window:
    """The order and the part of a ranking that are asked for, and what to say of it."""

    top_k: int
    offset: int
    min_score: float | None
    sort: str | None = None
    group_by: str | None = None
    facet_by: tuple[str, ...] = ()
    facets: bool = False
    explain: bool = False

    @property
    def end(self) -> int:
        return self.offset + self.top_k

    @property
    def needs_matches(self) -> bool:
        return bool(self.sort or self.group_by or self.facet_by or self.facets)

    def __post_init__(self) -> None:
        check_range("top_k", self.top_k, 1, MAX_PAGE)
        check_range("offset", self.offset, 0, MAX_DEPTH - self.top_k)
        if self.min_score is not None and math.isnan(self.min_score):
            raise InvalidInputError("min_score must be a number.")
        if len(self.facet_by) > MAX_FACET_FIELDS:
            raise InvalidInputError(
                f"facet_by has {len(self.facet_by)} fields; the limit is {MAX_FACET_FIELDS}."
            )
