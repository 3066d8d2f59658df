"""The one image decoder, shared by training, indexing, queries and thumbnails."""

from composight.images.decoder import (
    EXTENSIONS,
    MAX_BYTES,
    MAX_PIXELS,
    MAX_SIDE,
    PREVIEW_SIZE,
    THUMBNAIL_SIZE,
    ImageInfo,
    ImageSource,
    as_bytes,
    decode,
    inspect,
    read,
    thumbnail,
)

__all__ = [
    "EXTENSIONS",
    "MAX_BYTES",
    "MAX_PIXELS",
    "MAX_SIDE",
    "PREVIEW_SIZE",
    "THUMBNAIL_SIZE",
    "ImageInfo",
    "ImageSource",
    "as_bytes",
    "decode",
    "inspect",
    "read",
    "thumbnail",
]
