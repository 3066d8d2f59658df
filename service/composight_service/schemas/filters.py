"""Filters, and the facets that count what one would keep."""

from typing import Annotated, Any, Self

from pydantic import Field, ModelWrapValidatorHandler, ValidationError, model_validator

import composight_index as index
from composight.errors import InvalidInputError
from composight.vocabulary import KINDS
from composight_index.search.rankers.sorting import as_text
from composight_service.schemas.base import MAX_NAMES, Answer, Body, Name, Names

_EXAMPLE = '{"metadata": {"price": {"lt": 50}}}'
_EXPECTED = {
    "attributes": f'a list of up to {MAX_NAMES} words, such as ["red", ["striped", "checked"]]',
    "objects": f'a list of up to {MAX_NAMES} words, such as ["shirt"]',
    "metadata": f'an object of up to {MAX_NAMES} fields, such as {{"price": {{"lt": 50}}}}',
    "name": "a part of an id",
    "labelled": "true or false",
}


class Conditions(Body):
    """What an image must meet. Its words are its confirmed label's, or else the model's."""

    attributes: list[Name | Annotated[Names, Field(min_length=1)]] = Field(
        default_factory=list, max_length=MAX_NAMES
    )
    """It must have all of these, but only one of an inner list, or of rivals such as colours."""
    objects: Names = Field(default_factory=list)
    """It must be one of these."""
    metadata: dict[Annotated[str, Field(max_length=index.MAX_METADATA_BYTES)], Any] = Field(
        default_factory=dict,
        max_length=MAX_NAMES,
        examples=[{"brand": ["Nike", "Puma"], "price": {"gte": 10, "lt": 50}}],
    )
    """For each field: a value, a list of which it must have one, or an object of tests.

    The tests are `gte`, `gt`, `lte`, `lt`, `not` and `exists`.
    """
    name: str | None = Field(None, max_length=index.MAX_ID_BYTES)
    """A part of its id."""
    labelled: bool | None = None
    """Whether it has a confirmed label."""

    @model_validator(mode="wrap")
    @classmethod
    def _in_one_sentence(cls, given: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        try:
            return validate(given)
        except ValidationError as error:
            part = next(iter(error.errors()[0]["loc"]), None)
        if part is None:
            raise InvalidInputError(f"A filter must be a JSON object, such as {_EXAMPLE}.")
        if part in _EXPECTED:
            raise InvalidInputError(f"The filter's `{part}` must be {_EXPECTED[str(part)]}.")
        raise InvalidInputError(
            f"The filter has no part {str(part)[:80]!r}: its parts are "
            f"{', '.join(cls.model_fields)}, and a field goes under metadata, as in {_EXAMPLE}."
        )

    def for_gallery(self) -> index.Filter:
        words = tuple(self.attributes), tuple(self.objects)
        return index.Filter(*words, self.metadata, self.name, self.labelled, self._left_out())

    def _left_out(self) -> index.Filter | None:
        return None


class Filter(Conditions):
    """Keeps the images that meet all of its parts."""

    without: Conditions | None = None
    """Leave out the images that meet this."""

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            return cls.model_validate_json(text)
        except ValidationError:
            raise InvalidInputError(f"A filter must be JSON, such as {_EXAMPLE}.") from None

    def _left_out(self) -> index.Filter | None:
        return self.without.for_gallery() if self.without else None


class Count(Answer):
    name: str
    count: int


class ValueCount(Count):
    value: bool | int | float | str | None
    """As a filter takes it. `name` is the same as text."""


class ParentCounts(Answer):
    attributes: list[Count]
    objects: list[Count]


class FieldSummary(Answer):
    """`min` and `max` are null unless most values are numbers, or dates as seconds since 1970."""

    name: str
    images: int
    min: float | None
    max: float | None


class Facets(Answer):
    """How many of the images, or of their groups, have each word and value, commonest first."""

    images: int
    attributes: list[Count]
    objects: list[Count]
    parents: ParentCounts
    """Words such as "footwear", which stand for others and are no tag themselves."""
    metadata: dict[str, list[ValueCount]]
    """The commonest 100 values of each field in `facet_by`."""
    fields: list[FieldSummary]
    """The images' metadata fields. Empty in the answer to a search."""

    @classmethod
    def of(cls, facets: index.Facets) -> Self:
        attributes, objects = (_counts(facets.parents.get(kind, {})) for kind in KINDS)
        return cls(
            images=facets.images,
            attributes=_counts(facets.attributes),
            objects=_counts(facets.objects),
            parents=ParentCounts(attributes=attributes, objects=objects),
            metadata={
                field: [ValueCount(name=as_text(v), value=v, count=count) for v, count in counts]
                for field, counts in facets.metadata.items()
            },
            fields=list(map(FieldSummary.model_validate, facets.fields)),
        )


def _counts(counts: dict[str, int]) -> list[Count]:
    return [Count(name=name, count=count) for name, count in counts.items()]
