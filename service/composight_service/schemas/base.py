"""What all schemas have in common."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

MAX_NAME_LENGTH = 200
MAX_NAMES = 64

Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_LENGTH)]
Names = Annotated[list[Name], Field(max_length=MAX_NAMES)]


class Body(BaseModel):
    """A misspelt field is refused, since ignoring it would answer another question."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


class Answer(BaseModel):
    """`model_validate` copies the fields of the same name from a value of the core's."""

    model_config = ConfigDict(from_attributes=True, use_attribute_docstrings=True)
