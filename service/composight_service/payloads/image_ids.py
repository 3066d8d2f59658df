"""An image's id in a route's path: `"/v1/things/{id:image_id}"`, with `id: ImageId`."""

from typing import Annotated
from urllib.parse import unquote_to_bytes

from fastapi import Depends, Path, Request
from starlette.convertors import PathConvertor, register_url_convertor

from composight.errors import InvalidInputError
from composight_index import MAX_ID_BYTES


class _AnyText(PathConvertor):
    regex = "(?s:.*)"  # Starlette's `path` drops a final line break, and so names another image.


register_url_convertor("image_id", _AnyText())


async def _image_id(
    request: Request,
    id: Annotated[
        str, Path(min_length=1, max_length=MAX_ID_BYTES, description="May hold slashes.")
    ],
) -> str:
    # The server has replaced undecodable bytes, which would make different ids into one.
    try:
        unquote_to_bytes(request.scope["raw_path"]).decode()
    except UnicodeDecodeError:
        raise InvalidInputError("The id in the URL is not percent-encoded UTF-8.") from None
    return id


ImageId = Annotated[str, Depends(_image_id)]
