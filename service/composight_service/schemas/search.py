"""Searches and their results."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Self

from pydantic import ConfigDict, Field, field_validator

import composight_index as index
from composight.errors import QueryError
from composight.images.boxes import Box, check_box, parse_box
from composight.recognition.recognizer import MAX_TOP_K
from composight.search.parser import MAX_QUERY_LENGTH
from composight.search.query import MAX_PHRASES, Query
from composight.search.ranking import PartKind
from composight.vocabulary.composition import Origin
from composight_index.records import Metadata
from composight_service.schemas.base import MAX_NAME_LENGTH, Answer, Body, Name, Names
from composight_service.schemas.filters import Facets as Facets
from composight_service.schemas.filters import Filter as Filter
from composight_service.schemas.images import Image

_MAX_FILTER_LENGTH = 32_768


class SearchOptions(Body):
    q: str = Field("", max_length=MAX_QUERY_LENGTH)
    """Words in any order. `not`, `without` or `-` before a word excludes it."""
    top_k: int = Field(5, ge=1, le=MAX_TOP_K)
    offset: int = Field(0, ge=0, lt=index.MAX_DEPTH)
    min_score: float | None = None
    """Leave out hits whose `score` is lower, and count those that are left as the matches."""
    explain: bool = False
    """Give each hit its `parts`."""
    facets: bool = False
    """Count the words of the matches."""
    facet_by: Names = Field(default_factory=list)
    """Count the matches' values of these metadata fields."""
    sort: Name | None = None
    """List the matches by a metadata field: `price` rises and `-price` falls.

    `newest` and `oldest` go by when an image was added.
    """
    group_by: Name | None = None
    """Give only the first hit for each value of this metadata field."""


class FacetParameters(Body):
    model_config = ConfigDict(extra="ignore")

    facet_by: Names = Field(default_factory=list)
    """Count the values of these metadata fields. Commas may separate them."""

    @field_validator("facet_by")
    @classmethod
    def _split(cls, given: list[str]) -> list[str]:
        return [name for each in given for name in map(str.strip, each.split(",")) if name]


class PhotoSearchParameters(SearchOptions, FacetParameters):
    model_config = ConfigDict(extra="ignore")

    filter: str | None = Field(
        None, max_length=_MAX_FILTER_LENGTH, examples=['{"metadata": {"price": {"lt": 50}}}']
    )
    """A `Filter`, as JSON."""
    with_attribute: Names = Field(default_factory=list)
    """More of the filter's `attributes`."""
    with_object: Names = Field(default_factory=list)
    """More of the filter's `objects`."""
    box: str | None = Field(None, max_length=MAX_NAME_LENGTH, examples=["0.1,0.2,0.5,0.9"])
    """Search for the object in this part of the photo: left, top, right and bottom, from 0 to 1."""

    def part(self) -> Box | None:
        return parse_box(self.box) if self.box else None

    def kept(self, metadata: Metadata | None = None) -> index.Filter:
        own = Filter.parse(self.filter).for_gallery() if self.filter else index.Filter()
        return replace(
            own,
            attributes=(*own.attributes, *self.with_attribute),
            objects=(*own.objects, *self.with_object),
            metadata={**own.metadata, **(metadata or {})},
        )


class SearchParameters(PhotoSearchParameters):
    like: str | None = Field(None, max_length=index.MAX_ID_BYTES)
    """The id of an image to start from; `q` then says what to change."""


class Phrase(Body):
    """One thing to search for."""

    attributes: Names = Field(default_factory=list)
    object: Name | None = None
    excluded: Names = Field(default_factory=list)
    other_words: Names = Field(default_factory=list)
    """Words outside the vocabulary."""

    def words(self) -> Query:
        return Query(
            tuple(self.attributes), self.object, tuple(self.excluded), tuple(self.other_words)
        )


class SearchRequest(Phrase, SearchOptions):
    """Give the words as text in `q`, or taken apart, or as several `phrases`."""

    phrases: list[Phrase] = Field(default_factory=list, max_length=MAX_PHRASES)
    """Each must be met by a different region of the photo."""
    like: str | None = Field(None, max_length=index.MAX_ID_BYTES)
    """The id of an image to start from; the words then say what to change."""
    box: list[float] | None = Field(None, min_length=4, max_length=4)
    """Search for the object in this part of `like`: left, top, right and bottom, from 0 to 1."""
    filter: Filter = Field(default_factory=Filter)

    def query(self) -> str | Query:
        query = self.words()
        if bool(self.q) + bool(self.phrases) + (query != Query()) > 1:
            raise QueryError(
                "Give the words in `q`, in `phrases` or in the other fields: one of them only."
            )
        if self.phrases:
            return Query.of_phrases([each.words() for each in self.phrases])
        return self.q or query

    def part(self) -> Box | None:
        return None if self.box is None else check_box(self.box)


class ParsedPhrase(Answer):
    label: str
    attributes: list[str]
    object: str | None
    excluded: list[str]
    other_words: list[str]


class PriceLimit(Answer):
    """The filter that words such as "under $50" became."""

    field: str
    gte: float | None
    gt: float | None
    lte: float | None
    lt: float | None


class ParsedQuery(Answer):
    """With several `phrases`, `attributes` and `object` are those of the first."""

    attributes: list[str]
    object: str | None
    excluded: list[str]
    other_words: list[str]
    """The words that are not in the vocabulary."""
    origin: Origin | None
    """Null without an object."""
    suggestions: dict[str, list[str]]
    """The nearest known words to each unknown one."""
    ignored: list[str]
    """Unknown words that had no effect, because the model has no text tower."""
    phrases: list[ParsedPhrase]
    """The things that regions were searched for. Empty where whole photos were ranked."""
    alternatives: list[ParsedPhrase]
    """For a query with "or": an image needs to meet one of these."""
    price: PriceLimit | None
    corrections: dict[str, str]
    """What each misspelt or translated word was read as."""
    text_words: list[str]
    """The words that were found in the images' names or metadata."""


class Part(Answer):
    """How likely the image is to show one part of the query."""

    name: str
    kind: PartKind
    probability: float
    excluded: bool


class Match(Answer):
    """Where the image meets one phrase, and how likely that is."""

    label: str
    score: float
    box: list[float]
    """Left, top, right and bottom, as fractions of the upright photo."""


class Hit(Image):
    score: float
    """The probability of a match; for `like` alone, the similarity. It orders the list."""
    parts: list[Part]
    matches: list[Match]
    """One for each of the query's `phrases`, in order."""


class SearchResults(Answer):
    model: str
    query: ParsedQuery
    results: list[Hit]
    more: bool
    """Whether a further `offset` has results."""
    total: int
    """How many images match, or with `group_by` how many groups. Facets count the same."""
    total_exact: bool
    """False where a large gallery's matches were estimated."""
    match_score: float
    """The score from which a hit is a match. Those after the matches are the nearest others."""
    facets: Facets | None
    warnings: list[str]
    """What the request had that was ignored, or that no image has."""

    @classmethod
    def of(cls, result: index.SearchResult, warnings: Sequence[str] = ()) -> Self:
        query, field = result.query, result.price_field
        price = PriceLimit(field=field, **asdict(query.price)) if field and query.price else None
        return cls(
            model=result.model,
            query=ParsedQuery(
                attributes=list(query.attributes),
                object=query.object,
                excluded=list(query.excluded),
                other_words=list(query.other_words),
                origin=result.origin,
                suggestions={word: list(near) for word, near in result.suggestions.items()},
                ignored=list(result.ignored),
                phrases=list(map(ParsedPhrase.model_validate, result.phrases)),
                alternatives=list(map(ParsedPhrase.model_validate, query.alternatives)),
                price=price,
                corrections=dict(query.corrections),
                text_words=list(result.text_words),
            ),
            results=[
                Hit.of(hit.image, score=hit.score, parts=hit.parts, matches=hit.matches)
                for hit in result.hits
            ],
            more=result.more,
            total=result.total,
            total_exact=result.total_exact,
            match_score=result.match_score,
            facets=Facets.of(result.facets) if result.facets else None,
            warnings=[*warnings, *result.warnings],
        )
