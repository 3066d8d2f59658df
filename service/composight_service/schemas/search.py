"""Searches, their results, and facets."""

from typing import Annotated, Self

from pydantic import ConfigDict, Field

import composight_index as index
from composight.errors import QueryError
from composight.images.boxes import Box, check_box, parse_box
from composight.recognition.recognizer import MAX_TOP_K
from composight.search.parser import MAX_QUERY_LENGTH
from composight.search.query import MAX_PHRASES, Query
from composight.search.ranking import PartKind
from composight.vocabulary.composition import Origin
from composight_service.schemas.base import MAX_NAME_LENGTH, MAX_NAMES, Answer, Body, Name, Names
from composight_service.schemas.images import Image

_Scalar = bool | int | float | Annotated[str, Field(max_length=index.MAX_METADATA_BYTES)]
_Choice = _Scalar | Annotated[list[_Scalar], Field(max_length=1000)]


class Filter(Body):
    """Keeps images by the words predicted for them, and by their metadata."""

    attributes: Names = Field(default_factory=list)
    """An image must have all of these."""
    objects: Names = Field(default_factory=list)
    """An image must be one of these."""
    metadata: dict[str, _Choice] = Field(default_factory=dict, max_length=MAX_NAMES)
    """For each name, the value that it must have, or a list of which it must have one."""

    def for_gallery(self) -> index.Filter:
        return index.Filter(tuple(self.attributes), tuple(self.objects), self.metadata)


class SearchOptions(Body):
    q: str = Field("", max_length=MAX_QUERY_LENGTH)
    """Words in any order. `not`, `without` or `-` before a word excludes it."""
    top_k: int = Field(5, ge=1, le=MAX_TOP_K)
    offset: int = Field(0, ge=0, lt=index.MAX_DEPTH)
    min_score: float | None = None
    """Leave out hits whose `score` is lower."""
    explain: bool = False
    """Give each hit its `parts`."""
    facets: bool = False
    """Count the words predicted for the best 100 matches."""


class PhotoSearchParameters(SearchOptions):
    model_config = ConfigDict(extra="ignore")

    with_attribute: Names = Field(default_factory=list)
    """Keep only images predicted to have all of these."""
    with_object: Names = Field(default_factory=list)
    """Keep only images predicted to be one of these."""
    box: str | None = Field(None, max_length=MAX_NAME_LENGTH, examples=["0.1,0.2,0.5,0.9"])
    """Search for the object in this part of the photo: left, top, right and bottom, from 0 to 1."""

    def part(self) -> Box | None:
        return parse_box(self.box) if self.box else None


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
    """The probability of a match; for `like` alone, the similarity. The list is sorted by it."""
    parts: list[Part]
    matches: list[Match]
    """One for each of the query's `phrases`, in order."""


class Count(Answer):
    name: str
    count: int


class Facets(Answer):
    """The words predicted for a set of images, commonest first."""

    images: int
    attributes: list[Count]
    objects: list[Count]

    @classmethod
    def of(cls, facets: index.Facets) -> Self:
        attributes, objects = (
            [Count(name=name, count=count) for name, count in counts.items()]
            for counts in (facets.attributes, facets.objects)
        )
        return cls(images=facets.images, attributes=attributes, objects=objects)


class SearchResults(Answer):
    model: str
    query: ParsedQuery
    results: list[Hit]
    more: bool
    """Whether a further `offset` has results."""
    facets: Facets | None

    @classmethod
    def of(cls, result: index.SearchResult) -> Self:
        query = result.query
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
            ),
            results=[
                Hit.of(hit.image, score=hit.score, parts=hit.parts, matches=hit.matches)
                for hit in result.hits
            ],
            more=result.more,
            facets=Facets.of(result.facets) if result.facets else None,
        )
