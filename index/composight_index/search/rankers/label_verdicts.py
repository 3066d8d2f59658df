"""Whether a confirmed label meets a query: True, False, or None where it does not say."""

from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from composight.arrays import Bools
from composight.search.query import Query
from composight.vocabulary import Kind, Vocabulary
from composight.vocabulary.composition import Composition
from composight_index.engines.filtering.filter_index import Compositions, Rows

Verdict = bool | None


def judge_rows(rows: Rows, vocabulary: Vocabulary, query: Query) -> tuple[Bools, Bools]:
    """The rows whose labels meet the query, and those whose labels rule it out."""
    judge = _Judge(vocabulary, query)
    ids, places = np.unique(rows.label_ids[rows.labelled], return_inverse=True)
    verdicts = [judge.label(rows.labels[id]) for id in ids.tolist()]
    met, failed = (np.array([each is v for each in verdicts], bool)[places] for v in (True, False))
    return rows.flags(rows.labelled[met]), rows.flags(rows.labelled[failed])


class _Judge:
    def __init__(self, vocabulary: Vocabulary, query: Query) -> None:
        self._vocabulary, self._query = vocabulary, query
        self._members, self._phrase = cache(self._find_members), cache(self._judge_phrase)

    def label(self, label: Compositions) -> Verdict:
        query = self._query
        phrases = query.phrases or [query]
        if any(each.object in self._members(n, "object") for n in query.excluded for each in label):
            return False
        table = [[self._phrase(phrase, each) for each in label] for phrase in phrases]
        if _assignable([[verdict is True for verdict in row] for row in table]):
            return True
        # A thing that the vocabulary has no word for may be there besides the labelled ones.
        named = (row for row, phrase in zip(table, phrases, strict=True) if not _unnamed(phrase))
        return None if _assignable([[v is not False for v in row] for row in named]) else False

    def _judge_phrase(self, phrase: Query, thing: Composition) -> Verdict:
        if phrase.alternatives:
            return _negated(_all(_negated(self._phrase(a, thing)) for a in phrase.alternatives))
        verdicts = [self._has(name, thing) for name in phrase.attributes]
        if phrase.object:
            verdicts.append(thing.object in self._members(phrase.object, "object"))
        for name in phrase.excluded:
            if self._members(name, "attribute"):
                verdicts.append(_negated(self._has(name, thing)))
            elif not self._members(name, "object"):
                verdicts.append(None)
        return _all([*verdicts, None if phrase.other_words else True])

    def _has(self, name: str, thing: Composition) -> Verdict:
        members = self._members(name, "attribute")
        if not members.isdisjoint(thing.attributes):
            return True
        for group in self._vocabulary.attribute_groups.values():
            unknown = group.pick == "one" and {*group.values}.isdisjoint(thing.attributes)
            if unknown and not members.isdisjoint(group.values):
                return None
        return False

    def _find_members(self, name: str, kind: Kind) -> frozenset[str]:
        known = kind in self._vocabulary.kinds(name)
        return frozenset(self._vocabulary.members(name, kind) if known else ())


def _unnamed(phrase: Query) -> bool:
    return any(each.other_words and not each.object for each in phrase.alternatives or [phrase])


def _all(verdicts: Iterable[Verdict]) -> Verdict:
    found = set(verdicts)
    return False if False in found else None if None in found else True


def _negated(verdict: Verdict) -> Verdict:
    return None if verdict is None else not verdict


def _assignable(table: Sequence[Sequence[bool]], taken: tuple[int, ...] = ()) -> bool:
    """Whether each phrase, a row, can have an object of its own."""
    if not table:
        return True
    # A phrase can lose no more objects than there are other phrases.
    free = [i for i, fits in enumerate(table[0]) if fits and i not in taken][: len(table)]
    return any(_assignable(table[1:], (*taken, i)) for i in free)
