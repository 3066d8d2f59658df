"""A data set's vocabulary: its file, extended and relaxed until every label fits."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from composight.vocabulary import AttributeGroup, Vocabulary
from composight.vocabulary.composition import Composition
from composight.vocabulary.vocabulary_file import UNGROUPED, VocabularyFile, infer_vocabulary
from composight_training.datasets.wider_vocabulary import widened_file

_NAMES_SHOWN = 8


def fit_vocabulary(
    path: Path,
    labels: Collection[Composition],
    *,
    scenes: bool = False,
    given_groups: Mapping[str, AttributeGroup] | None = None,
    known: Vocabulary | None = None,
) -> tuple[Vocabulary, list[str]]:
    """The vocabulary, and a note for each thing that did not come from the file at `path`.

    In `scenes`, a label may leave a `pick: one` group unknown. `given_groups` came with the
    labels, and serve where the file has none. The words of a model that is continued are `known`,
    and there too a label may leave a group unknown.
    """
    file = VocabularyFile.read(path) if path.exists() else VocabularyFile()
    if known:
        file, scenes = widened_file(known, file), True
    groups, object_groups = file.attribute_groups(), dict(file.objects)
    if given_groups and not groups:
        groups = {
            home: group.model_copy(update={"values": values})
            for home, group in given_groups.items()
            if (values := tuple(word for word in group.values if word not in file.aliases))
        }
    attributes = {name for group in groups.values() for name in group.values}
    objects = {name for names in object_groups.values() for name in names}

    def name(word: str, own: set[str], other_kind: set[str]) -> str:
        target = file.aliases.get(word, word)
        return word if word in own or target in other_kind - own else target

    used = {
        Composition(
            tuple({name(word, attributes, objects) for word in each.attributes}),
            name(each.object, objects, attributes),
        )
        for each in labels
    }
    new_attributes = sorted({word for each in used for word in each.attributes} - attributes)
    new_objects = sorted({each.object for each in used} - objects)
    notes = [
        f"{'The model' if known else path.name} lacks {kind} that the labels use, so they were "
        f"added: {_some(new)}."
        for kind, listed, new in (
            ("attributes", file.attribute_groups(), new_attributes),
            ("objects", objects, new_objects),
        )
        if listed and new
    ]
    if new_objects:
        object_groups[UNGROUPED] = (*object_groups.get(UNGROUPED, ()), *new_objects)

    if groups:
        named = [*file.attributes, *groups]
        for word in new_attributes:
            home = _given(word, named, given_groups) if given_groups else _home(word, groups, used)
            pick = file.attributes[home].pick if home in file.attributes else "any"
            group = groups.get(home, AttributeGroup(pick=pick, values=()))
            groups[home] = group.model_copy(update={"values": (*group.values, word)})
        homes = {word: home for home, names in object_groups.items() for word in names}
        for home, group in groups.items():
            groups[home], changes = _relax(group, used, homes, scenes)
            notes += [f"The attribute group {home!r} {change}." for change in changes]
    elif groups := infer_vocabulary(used).attribute_groups:
        found = "; ".join(
            f"{_some(group.values)} (pick: {group.pick})" for group in groups.values()
        )
        notes.append(f"Attribute groups were inferred; set them in {path.name} if wrong: {found}.")
    return file.complete(path, groups, object_groups), notes


def _home(word: str, groups: dict[str, AttributeGroup], used: set[Composition]) -> str:
    """A word that always stands where a `pick: one` group has no value is one of its values."""
    beside = {name for each in used if word in each.attributes for name in each.attributes}
    gaps = [
        name
        for name, group in groups.items()
        if group.pick == "one" and group.applies_to is None and beside.isdisjoint(group.values)
    ]
    return gaps[0] if len(gaps) == 1 else UNGROUPED


def _given(word: str, groups: Iterable[str], given: Mapping[str, AttributeGroup]) -> str:
    homes = (name for name in groups if name in given and word in given[name].values)
    return next(homes, UNGROUPED)


def _relax(
    group: AttributeGroup, used: set[Composition], homes: dict[str, str], scenes: bool
) -> tuple[AttributeGroup, list[str]]:
    """A rule that a label breaks would make that label impossible to predict."""
    values, pick, applies_to = set(group.values), group.pick, group.applies_to
    counts = {each: len(values.intersection(each.attributes)) for each in used}
    changes = []
    if applies_to is not None:
        outside = {homes[each.object] for each in used if counts[each]} - set(applies_to)
        if outside:
            applies_to = (*applies_to, *sorted(outside))
            changes.append(f"also applies to {_some(sorted(outside))}, as the labels use it there")
    several = [each for each in used if counts[each] > 1]
    none = [e for e in used if not counts[e] and (not applies_to or homes[e.object] in applies_to)]
    required = pick == "one" and not scenes
    if breaking := (several if pick != "any" else []) or (none if required else []):
        pick = "any" if several else "at-most-one"
        example = min(" ".join((*sorted(each.attributes), each.object)) for each in breaking)
        changes.append(f"became `pick: {pick}`, because of labels such as {example!r}")
    return AttributeGroup(pick=pick, values=group.values, applies_to=applies_to), changes


def _some(names: Iterable[str]) -> str:
    every = list(names)
    more = len(every) - _NAMES_SHOWN
    return ", ".join(every[:_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")
