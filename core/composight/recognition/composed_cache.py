"""The work on a list of compositions that a slightly different list need not repeat."""

from collections.abc import Sequence

import numpy as np

from composight.arrays import Floats
from composight.errors import UnknownWordError
from composight.recognition.scorer import Scorer
from composight.vocabulary.composition import Composition


class ComposedCache:
    """Remembers the last list only, so it never grows. Threads may share it."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self._resolved: dict[Composition, Composition | None] = {}
        self._vectors: dict[Composition, Floats] = {}

    def resolve(self, compositions: Sequence[Composition]) -> list[Composition]:
        """In the vocabulary's own names, and without those that it has no words for."""
        known = self._resolved
        self._resolved = resolved = {
            each: known.get(each) or self._resolve(each) for each in compositions
        }
        return list(filter(None, resolved.values()))

    def vectors(self, compositions: Sequence[Composition]) -> Floats:
        known = self._vectors
        new = [each for each in compositions if each not in known]
        # Copied, since one row of a batch would keep the whole batch in memory.
        known = known | dict(zip(new, map(np.copy, self._scorer.compose(new)), strict=True))
        self._vectors = vectors = {each: known[each] for each in compositions}
        return np.array(list(vectors.values()), np.float32).reshape(-1, self._scorer.width)

    def _resolve(self, composition: Composition) -> Composition | None:
        try:
            return self._scorer.lexicon.vocabulary.composition(
                composition.attributes, composition.object
            )
        except UnknownWordError:
            return None
