"""A one-dimensional array that grows at its end."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


class Column:
    """Each entry may itself have a `shape`. Growing never changes a view taken earlier."""

    def __init__(self, dtype: DTypeLike, *shape: int) -> None:
        self._room: NDArray[Any] = np.empty((0, *shape), dtype=dtype)
        self.values = self._room

    def __len__(self) -> int:
        return len(self.values)

    def reserve(self, length: int) -> None:
        """Room that is not yet written to takes no memory."""
        if length > len(self._room):
            self._room = np.empty((length + length // 2, *self._room.shape[1:]), self._room.dtype)
            self._room[: len(self)] = self.values
            self.values = self._room[: len(self)]

    def extend(self, values: NDArray[Any]) -> None:
        end = len(self) + len(values)
        self.reserve(end)
        self._room[len(self) : end] = values
        self.values = self._room[:end]

    def reset(self, values: NDArray[Any]) -> None:
        """Hold this array, without a copy, in place of all that it held."""
        self._room = self.values = values
