"""What a person says that a photo shows, and how a row of `labels` holds it."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from composight.errors import InvalidInputError
from composight.images.boxes import check_box
from composight.vocabulary import Vocabulary
from composight.vocabulary.composition import Composition, Instance
from composight_index.storage.database.transactions import AnyRow

MAX_INSTANCES = 100
NO_LABEL = "none"


@dataclass(frozen=True, slots=True)
class Label:
    """`instances` has every object of the photo, and `composition` is the first of them.

    `confirmed` says that a person chose it, and `reviewed` that it was checked again.
    """

    id: str
    composition: Composition
    confirmed: bool
    reviewed: bool
    updated: datetime
    instances: tuple[Instance, ...] = ()

    def __post_init__(self) -> None:
        if not self.instances:
            object.__setattr__(self, "instances", (Instance(self.composition),))

    @property
    def version(self) -> str:
        """Changes whenever the label does. A photo without a label is at version `NO_LABEL`."""
        state = [self.updated.isoformat(), self.confirmed, to_columns(self.instances)]
        return hashlib.sha256(json.dumps(state).encode()).hexdigest()[:16]


def is_scene(instances: Sequence[Instance]) -> bool:
    """Whether a label says more than one composition for the whole photo would."""
    return len(instances) > 1 or instances[0].box is not None


def check_instances(instances: Iterable[Instance], vocabulary: Vocabulary) -> tuple[Instance, ...]:
    """The same objects in the vocabulary's own words."""
    given = tuple(instances)
    if not 1 <= len(given) <= MAX_INSTANCES:
        raise InvalidInputError(
            f"A label holds 1 to {MAX_INSTANCES} objects, and this one has {len(given)}."
        )
    return tuple(
        Instance(
            vocabulary.composition(each.composition.attributes, each.composition.object),
            None if each.box is None else check_box(each.box),
        )
        for each in given
    )


def corrected(instances: Sequence[Instance], composition: Composition) -> tuple[Instance, ...]:
    """The composition comes first, in place of the object of its name, or else of the first."""
    names = [each.composition.object for each in instances]
    place = names.index(composition.object) if composition.object in names else 0
    return Instance(composition, instances[place].box), *instances[:place], *instances[place + 1 :]


def to_columns(instances: Sequence[Instance]) -> dict[str, str | None]:
    first = instances[0].composition
    listed = [
        {"attributes": e.composition.attributes, "object": e.composition.object, "box": e.box}
        for e in instances
    ]
    return {
        "attributes": json.dumps(first.attributes),
        "object": first.object,
        "instances": json.dumps(listed) if is_scene(instances) else None,
    }


def to_label(row: AnyRow) -> Label:
    composition = Composition(tuple(json.loads(row.attributes)), row.object)
    instances = tuple(
        Instance(Composition(tuple(e["attributes"]), e["object"]), e["box"] and check_box(e["box"]))
        for e in json.loads(row.instances or "[]")
    )
    updated = datetime.fromtimestamp(row.updated, UTC)
    return Label(row.id, composition, row.confirmed, row.reviewed, updated, instances)
