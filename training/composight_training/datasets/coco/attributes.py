"""An annotation's `attributes`, as CVAT writes them: `{"colour": "red", "striped": true}`."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator

from composight.vocabulary import AttributeGroup, normalise
from composight_training.datasets.coco.document import Annotation

# CVAT adds these to every shape; they describe the drawing, not the object.
_BOOKKEEPING = {"occluded", "rotation", "track id", "keyframe"}
_YES = {"true", "yes"}
_NO_VALUE = {"", "false", "no", "none", "n/a", "undefined", "unknown"}


def name_of(text: str) -> str:
    """Without a full stop after it, which would make a new word."""
    return normalise(text.replace("_", " ")).rstrip(". ")


def tilt(annotation: Annotation) -> float:
    """In degrees."""
    given = annotation.attributes
    degrees = given.get("rotation") if isinstance(given, dict) else None
    return degrees if isinstance(degrees, int | float) and math.isfinite(degrees) else 0


class AttributeReader:
    """Reads annotations' attributes, and learns the groups from the keys that they lie under."""

    def __init__(self) -> None:
        self._homes: dict[str, str] = {}
        self._users: dict[str, set[str]] = defaultdict(set)
        self._objects: set[str] = set()
        self.numeric: set[str] = set()

    def read(self, annotation: Annotation, object: str) -> tuple[str, ...]:
        self._objects.add(object)
        given = annotation.attributes or {}
        pairs = given.items() if isinstance(given, dict) else ((name, True) for name in given)
        names = (name for key, value in pairs for name in self._names(name_of(key), value, object))
        return tuple(dict.fromkeys(names))

    def groups(self) -> dict[str, AttributeGroup]:
        """A key that only some objects have cannot be required of all."""
        return {
            key: AttributeGroup(
                pick="one" if self._users[key] == self._objects else "at-most-one",
                values=tuple(sorted(name for name, home in self._homes.items() if home == key)),
            )
            for key in dict.fromkeys(self._homes.values())
        }

    def _names(self, key: str, value: object, owner: str) -> Iterator[str]:
        if not key or key in _BOOKKEEPING:
            return
        for each in value if isinstance(value, list) else [value]:
            name = "" if isinstance(each, dict | list) else name_of(str(each))
            if name in _YES:
                yield key
            elif re.fullmatch(r"-?[\d.,]+", name):
                self.numeric.add(key)
            elif name not in _NO_VALUE:
                self._homes.setdefault(name, key)
                self._users[key].add(owner)
                yield name
