"""Gives the memory of large objects that are no longer used back to the operating system."""

import ctypes
import gc
from contextlib import suppress


def release_memory() -> None:
    """A model is few objects and many bytes, so the collector would not come by itself for long.

    glibc then keeps the freed blocks unless it is asked for them.
    """
    gc.collect()
    with suppress(AttributeError, OSError, TypeError):  # Another C library.
        ctypes.CDLL(None).malloc_trim(0)
