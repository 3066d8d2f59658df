"""Runs the text tower on a prompt's words and a little of its padding, instead of 64 tokens.

The tower computes in its padding, so that cannot be dropped. But among prompts of one length, most
of it hardly varies, or follows the tokens that do.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from composight.arrays import Floats, Ints

FREE = -1


@dataclass(frozen=True)
class Abridgement:
    """For texts whose ids are those of `template`, except where that is FREE.

    Only the tokens at `places` [T] are run. In each layer, the keys and values of the others are
    `context` [L, C, 2 D] plus `mixing` [L, C, T] times theirs.
    """

    template: Ints
    places: Ints
    context: Floats
    mixing: Floats

    @classmethod
    def none(cls, length: int, layers: int, width: int) -> Self:
        """Fits any text, and leaves nothing out."""
        return cls(
            np.full(length, FREE, np.int64),
            np.arange(length, dtype=np.int64),
            np.zeros((layers, 0, 2 * width), np.float32),
            np.zeros((layers, 0, length), np.float32),
        )

    def fits(self, ids: Sequence[int]) -> bool:
        return bool(((self.template == FREE) | (self.template == ids)).all())

    def inputs(self, tokens: Floats) -> dict[str, NDArray[Any]]:
        """The graph's, for the embeddings of all of a text's tokens."""
        return {
            "tokens": tokens[None, self.places],
            "places": self.places[None],
            "context": self.context[None],
            "mixing": self.mixing[None],
        }


def named_arrays(abridgements: Sequence[Abridgement]) -> dict[str, NDArray[Any]]:
    return {
        f"{name}.{number}": np.ascontiguousarray(array)
        for number, each in enumerate(abridgements)
        for name, array in vars(each).items()
    }


def read_abridgements(file: Any) -> Iterator[Abridgement]:
    """From an open safetensors file. The last is `none`; the first release wrote not even that."""
    for number in range(sum(name.startswith("template.") for name in file.keys())):  # noqa: SIM118
        yield Abridgement(*(file.get_tensor(f"{f.name}.{number}") for f in fields(Abridgement)))
