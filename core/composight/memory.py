"""Gives the memory of large objects that are no longer used back to the operating system."""

import ctypes
from contextlib import suppress


def release_memory() -> None:
    """glibc keeps freed blocks unless it is asked for them."""
    with suppress(AttributeError, OSError, TypeError):  # Another C library.
        ctypes.CDLL(None).malloc_trim(0)
