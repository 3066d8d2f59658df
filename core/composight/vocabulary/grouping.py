"""Find the attributes that exclude each other, from labels alone.

In a small data set most pairs of attributes never meet, by chance or because they describe
different objects. So an attribute joins a group only where its absence needs explaining.
"""

from collections.abc import Collection

import numpy as np

from composight.arrays import Bools, Floats
from composight.vocabulary.composition import Composition
from composight.vocabulary.names import AttributeGroup

_MAX_CHANCE = 0.05
_STARTS = 20


def exclusive_groups(compositions: Collection[Composition]) -> list[AttributeGroup]:
    """Groups of which no composition has two attributes, the most widely used first."""
    distinct = set(compositions)
    names = sorted({name for each in distinct for name in each.attributes})
    if names and all(len(each.attributes) <= 1 for each in distinct):
        everywhere = all(each.attributes for each in distinct)
        return [AttributeGroup(pick="one" if everywhere else "at-most-one", values=tuple(names))]

    ids = {name: i for i, name in enumerate(names)}
    objects = {name: i for i, name in enumerate(sorted({each.object for each in distinct}))}
    meet = np.zeros((len(names), len(names)), dtype=bool)
    counts = np.zeros((len(names), len(objects)), dtype=np.float32)
    totals = np.zeros(len(objects), dtype=np.float32)
    for each in distinct:
        present = np.array([ids[name] for name in each.attributes], dtype=np.int64)
        meet[np.ix_(present, present)] = True
        counts[present, objects[each.object]] += 1
        totals[objects[each.object]] += 1

    uses = counts.sum(axis=1)
    free = np.ones(len(names), dtype=bool)
    groups = []
    while free.any():
        starts = [i for i in np.argsort(-uses, kind="stable") if free[i]][:_STARTS]
        tried = [_prune(_grow(int(i), free, meet, uses), counts, totals) for i in starts]
        best = max(tried, key=lambda members: (uses[members].sum(), len(members)))
        if not best:
            break
        free[best] = False
        groups.append(
            AttributeGroup(
                pick="one" if uses[best].sum() == len(distinct) else "at-most-one",
                values=tuple(sorted(names[i] for i in best)),
            )
        )
    return groups


def _grow(start: int, free: Bools, meet: Bools, uses: Floats) -> list[int]:
    """Attributes that never meet. Those that shut out the fewest others are taken first."""
    members, open_ = [start], free & ~meet[start]
    shut_out = (meet @ (uses * open_)) / uses
    for i in np.argsort(shut_out, kind="stable"):
        if open_[i]:
            members.append(int(i))
            open_ &= ~meet[i]
    return members


def _prune(members: list[int], counts: Floats, totals: Floats) -> list[int]:
    """Drop each member that could well have missed the others by chance."""
    while len(members) > 1:
        own = counts[members]
        others, rest = own.sum(axis=0) - own, totals - own
        overall = (others.sum(axis=1) + 0.05) / (rest.sum(axis=1) + 0.1)
        # How often each object has one of the others; a rare object borrows the overall rate.
        rate = (others + overall[:, None]) / (rest + 1)
        log_chance = (own * np.log(np.maximum(1 - rate, 1e-6))).sum(axis=1)
        # The more attributes there are, the more of them miss a group by luck.
        if log_chance.max() < np.log(_MAX_CHANCE / len(counts)):
            return members
        del members[int(log_chance.argmax())]
    return []
