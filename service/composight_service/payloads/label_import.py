"""Reads a table of labels out of a request: the CSV file itself, or its text in JSON."""

from fastapi import Request
from pydantic import ValidationError

from composight.errors import InvalidInputError
from composight.files.table import decode_text
from composight_service.middleware.admission import allow_body
from composight_service.middleware.transfers import MB
from composight_service.schemas.base import Body

_MAX_MB = 16


class LabelTable(Body):
    csv: str


LABEL_TABLE = {
    "requestBody": {
        "required": True,
        "content": {
            "application/json": {"schema": LabelTable.model_json_schema()},
            "text/csv": {"schema": {"type": "string"}},
        },
    }
}


async def read_label_table(request: Request) -> str:
    allow_body(request, _MAX_MB * MB, f"a table of labels may have {_MAX_MB} MB")
    media_type = request.headers.get("content-type", "").lower()
    if media_type.startswith("multipart/"):
        raise InvalidInputError("Send the CSV file as the body, as `curl --data-binary` does.")
    data = await request.body()
    if media_type.startswith("application/json"):
        try:
            data = LabelTable.model_validate_json(data).csv.encode()
        except ValidationError:
            raise InvalidInputError('The JSON must be like {"csv": "image,object,..."}.') from None
    return decode_text(data, "The table")
