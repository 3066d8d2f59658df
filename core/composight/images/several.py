"""Lets a call for one image take a list of them."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numpy as np

from composight.errors import ImageError
from composight.images.decoder import ImageSource
from composight.parallel import ahead, cpu_count

ImageSources = list[Any] | tuple[ImageSource, ...] | Iterator[ImageSource]
"""An array with a further first axis is a list too."""

_Result = TypeVar("_Result")


def for_each_image(
    work: Callable[[ImageSource], _Result], given: ImageSource | ImageSources
) -> _Result | list[_Result]:
    """One result for one image, and else a list, made on all cores."""
    if not _are_several(given):
        return work(cast(ImageSource, given))

    def attempt(numbered: tuple[int, ImageSource]) -> _Result:
        try:
            return work(numbered[1])
        except ImageError as error:
            raise type(error)(f"The image at index {numbered[0]}: {error}") from error

    threads, sources = cpu_count() + 1, enumerate(cast(Iterable[ImageSource], given))
    with ThreadPoolExecutor(threads, "images") as pool:
        return list(ahead(pool, attempt, sources, 2 * threads))


def _are_several(given: object) -> bool:
    if isinstance(given, np.ndarray):
        return given.ndim == 4
    # An open file is an iterator too, of lines.
    return isinstance(given, list | tuple | Iterator) and not hasattr(given, "read")
