"""Which words stand for others: "footwear" for "shoes", and "blue" for "navy blue".

A vocabulary may declare that. The rest follows from its groups and from the names themselves, so
that one written without a thought of nesting, or stored in an older model, nests too.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

UNGROUPED = "other"
"""The group of the names that were given none."""
ADDED_GROUP = "added"

# A name that begins or is so is no kind of its last word.
_DENYING = {"faux", "fake", "false", "imitation", "artificial", "vegan", "synthetic", "toy"}
_DENYING |= {"non", "not", "no", "without", "sea", "semi", "half", "anti"}
_IDIOMS = {"hot dog", "corn dog", "prairie dog", "teddy bear", "gummy bear", "guinea pig"}
_IDIOMS |= {"computer mouse", "rocking horse", "rubber duck", "t shirt", "ice cream", "red panda"}

Children = dict[str, tuple[str, ...]]


def children(
    groups: Mapping[str, Sequence[str]], declared: Mapping[str, Sequence[str]]
) -> Children:
    """Each parent's children, for the `groups` of one kind. `declared` may hold both kinds."""
    names = {name for values in groups.values() for name in values}
    named = {
        group: tuple(values)
        for group, values in groups.items()
        if values and group not in (UNGROUPED, ADDED_GROUP)
    }
    found: dict[str, list[str]] = defaultdict(list)
    for group, values in groups.items():
        for parent, below in _implied(values, group if group in named else ""):
            found[parent] += below
    known = {*names, *named, *found}
    waiting = dict(declared)
    # From the leaves up: a parent is of this kind once all its children are.
    while ready := [parent for parent, below in waiting.items() if known.issuperset(below)]:
        for parent in ready:
            if (below := list(waiting.pop(parent))) or parent in names:
                found[parent] = below
                known.add(parent)
            else:
                found.pop(parent, None)
    for group, values in named.items():
        # A shirt "without a pattern" may well be plain.
        denials = {"plain", "solid", "none", f"no {group}", f"{group.removesuffix('s')}less"}
        found[group] += [name for name in values if name not in denials]
    own = {p: tuple(dict.fromkeys(c for c in below if c != p)) for p, below in found.items()}
    return {parent: below for parent, below in own.items() if below}


def _implied(values: Sequence[str], group: str) -> Iterator[tuple[str, list[str]]]:
    """A name is a kind of its last words, and the group "bags" holds kinds of "bag"."""
    singulars = {plural: name for name in values for plural in (f"{name}es", f"{name}s")}
    heads: dict[str, list[str]] = defaultdict(list)
    known = set(values)
    for name in values:
        words = name.split(" ")
        if name not in _IDIOMS and words[0] not in _DENYING and "and" not in words:
            for head in (" ".join(words[start:]) for start in range(1, len(words))):
                heads[head if head in known else singulars.get(head, head)].append(name)
    for head, below in heads.items():
        if head in known or (len(below) > 1 and head[0].isalpha() and len(head) > 2):
            yield head, below
    if group in singulars and group not in known:
        yield singulars[group], list(values)


def descendants(name: str, children: Mapping[str, Collection[str]]) -> list[str]:
    """The name and all that lie below it, nearest first."""
    found = [name]
    seen = {name}
    for each in found:
        found += (new := [child for child in children.get(each, ()) if child not in seen])
        seen.update(new)
    return found
