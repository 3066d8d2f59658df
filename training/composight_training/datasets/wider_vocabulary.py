"""A model's vocabulary, with the words that a data set brings."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from composight.vocabulary import Vocabulary
from composight.vocabulary.vocabulary_file import VocabularyFile


def widened_file(known: Vocabulary, file: VocabularyFile) -> VocabularyFile:
    """A known word stays in its group, where the model learnt it against the others."""
    given = file.attribute_groups()
    objects = _joined(known.object_groups, file.objects, known)
    values = _joined(
        {name: group.values for name, group in known.attribute_groups.items()},
        {name: group.values for name, group in given.items()},
        known,
    )
    homes = {name: home for home, names in objects.items() for name in names}
    attributes = {}
    for name, own in values.items():
        group = known.attribute_groups.get(name) or given[name]
        applies_to = list(group.applies_to or ())
        if name not in known.attribute_groups:
            members = (each for home in applies_to for each in file.objects.get(home, ()))
            applies_to = list(dict.fromkeys(homes[each] for each in members if each in homes))
        attributes[name] = {"pick": group.pick, "values": own, "applies_to": applies_to}
    names = {*homes, *(name for own in values.values() for name in own)}
    aliases = {**file.aliases, **known.aliases}
    return VocabularyFile.model_validate(
        {
            "attributes": attributes,
            "objects": objects,
            "aliases": {alias: name for alias, name in aliases.items() if alias not in names},
            "nesting": {**known.nesting, **file.nesting},
            "compositions": [
                *map(asdict, known.compositions),
                *(each.model_dump() for each in file.compositions),
            ],
        }
    )


def _joined(
    known: Mapping[str, Sequence[str]], given: Mapping[str, Sequence[str]], vocabulary: Vocabulary
) -> dict[str, list[str]]:
    """A new word joins the group of the same name, or else the one that has most of its own."""
    groups = {name: list(words) for name, words in known.items()}
    homes = {word: name for name, words in known.items() for word in words}
    for name, words in given.items():
        shared = Counter(homes[word] for word in words if word in homes)
        if name not in known and shared:
            likeliest, count = shared.most_common(1)[0]
            name = likeliest if 2 * count >= len(words) else name
        if new := [w for w in words if w not in homes and vocabulary.aliases.get(w) not in homes]:
            groups.setdefault(name, []).extend(new)
    return groups
