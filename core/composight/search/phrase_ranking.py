"""How well each region of a photo meets one phrase of a query."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from composight.arrays import Floats, Ints
from composight.model.lexicon import Lexicon
from composight.model.probability import log_complement, log_sigmoid
from composight.model.prompts import ANY_OBJECT, prompt
from composight.model.regions.lexicon import RegionLexicon
from composight.model.regions.scenes import Scenes
from composight.search.factors import shared, union
from composight.search.look import Look
from composight.search.query import Query
from composight.search.ranking import LIKE_WEIGHT, Part, PartKind, SearchPlan, plan_search
from composight.search.resolution import (
    are_exclusive,
    by_rivalry,
    changed_by,
    common_part,
    exclusive_group,
    kind_of,
)
from composight.vocabulary import Kind, Vocabulary

NEVER = -60.0
# Of the text tower's log-odds for words that qualify a region's object, or that are excluded.
_QUALIFIER_WEIGHT = 0.7


@dataclass(frozen=True, slots=True)
class _Factor:
    name: str
    kind: PartKind
    read: Callable[[Scenes], Floats]  # [N, K] log-probabilities
    weight: float = 1.0
    excluded: bool = False


class PhrasePlan:
    """`whole` ranks region 0. With a `look`, the phrase says what to change in that object."""

    def __init__(self, lexicon: Lexicon, phrase: Query, look: Look | None = None) -> None:
        self._lexicon, self._words, self._look = lexicon, RegionLexicon(lexicon), look
        self._vocabulary, self._typed = lexicon.vocabulary, phrase
        self.query = query = phrase if look is None else _changed(self._vocabulary, look, phrase)
        self.whole: SearchPlan = plan_search(lexicon, query, None)
        common = common_part(query)
        self._shared = self._exclusions(common, ())
        if look:
            self._shared.append(_Factor("like", "like", partial(_likeness, look.embedding)))
        self._options = [
            (each, self._wanted(each) + self._exclusions(each, common.excluded))
            for each in query.alternatives or [query]
        ]
        self._exclusive = are_exclusive(self._vocabulary, query.alternatives)

    def scores(self, scenes: Scenes) -> Floats:
        """[N, 1 + K] log-probabilities, for region 0 and then the others."""
        whole = np.log(self.whole.scores(scenes.whole) + 1e-26)
        options = [
            _sum(factors, scenes) + (0 if each.object or each.other_words else scenes.things)
            for each, factors in self._options
        ]
        # Alternatives that may both hold have words in common, which a union would count twice.
        met = log_union(options, exclusive=True) if self._exclusive else np.max(options, axis=0)
        regions = met + _sum(self._shared, scenes)
        if self._look:  # A whole photo's vector is not comparable with a region's.
            whole[:] = NEVER
        elif not self.query.label:  # Any region may lack a word.
            regions[:] = NEVER
        return np.column_stack([whole, regions]).astype(np.float32)

    def explain(self, scenes: Scenes, regions: Ints) -> list[tuple[Part, ...]]:
        """For one region of each photo."""
        wanted = (factor for _, own in self._options for factor in own)
        distinct = {(each.name, each.kind): each for each in (*wanted, *self._shared)}
        factors = [(each, np.exp(each.read(scenes))) for each in distinct.values()]
        return [
            tuple(Part(f.name, f.kind, float(p[photo, region - 1]), f.excluded) for f, p in factors)
            if region
            else self.whole.explain(scenes.whole[photo])
            for photo, region in enumerate(regions.tolist())
        ]

    def _wanted(self, query: Query) -> list[_Factor]:
        factors = []
        for names in by_rivalry(self._vocabulary, query.attributes):
            own = [self._word("attribute", name) for name in names]
            mixed = _Factor(" and ".join(names), "attribute", partial(_shared_by, own))
            factors += own if len(own) == 1 else [mixed]
        words = " ".join(query.other_words)
        if query.object:
            factors.append(self._word("object", query.object))
        if words and query.object:
            read = self._qualifier(words, [*query.attributes, query.object])
            factors.append(_Factor(words, "words", read))
        elif words:
            vector = self._lexicon.model.read([prompt([words])])[0]
            factors.append(_Factor(words, "words", lambda scenes: scenes.new_object(vector)))
        return factors

    def _exclusions(self, query: Query, done: Collection[str]) -> list[_Factor]:
        factors = []
        for name in (each for each in query.excluded if each not in done):
            if kind := kind_of(self._vocabulary, name):
                factors.append(replace(self._word(kind, name), weight=1.0, excluded=True))
            else:
                read = self._qualifier(name, [*query.attributes, query.object or ANY_OBJECT])
                factors.append(_Factor(name, "words", read, excluded=True))
        return factors

    def _word(self, kind: Kind, name: str) -> _Factor:
        """A look's word counts as far as it was likely. With typed words, its object must stay."""
        weight, look, typed = 1.0, self._look, self._typed
        asked = (word for each in typed.alternatives or [typed] for word in each.attributes)
        if look and kind == "object" and not typed.has_words:
            weight = look.probability
        elif look and kind == "attribute" and name not in asked:
            weight = look.attributes.get(name, 1.0)
        members = self._vocabulary.members(name, kind)
        # A region's probabilities of objects may sum past 1, where many photos would tie.
        exclusive = kind == "attribute" and bool(exclusive_group(self._vocabulary, name))

        def read(scenes: Scenes) -> Floats:
            each = [self._words.word(scenes, kind, member) for member in members]
            return log_union(each, exclusive=exclusive)

        return _Factor(name, kind, read, weight)

    def _qualifier(self, words: str, context: list[str]) -> Callable[[Scenes], Floats]:
        """By how much better the text tower finds the prompt with the words."""
        with_words, without = self._lexicon.model.read([prompt([words, *context]), prompt(context)])
        direction = _QUALIFIER_WEIGHT * (with_words - without)
        return lambda scenes: log_sigmoid(scenes.regions.products(direction))


def _sum(factors: Sequence[_Factor], scenes: Scenes) -> Floats:
    total = np.zeros_like(scenes.things)
    for factor in factors:
        own = factor.read(scenes)
        total += factor.weight * (log_complement(own) if factor.excluded else own)
    return total


def log_union(logs: Sequence[Floats], *, exclusive: bool) -> Floats:
    if len(logs) == 1:
        return logs[0]
    either: Floats = np.log(union([*map(np.exp, logs)], exclusive=exclusive) + np.float32(1e-26))
    return either


def _shared_by(values: Sequence[_Factor], scenes: Scenes) -> Floats:
    both: Floats = np.log(
        shared([np.exp(each.read(scenes)) for each in values]) + np.float32(1e-26)
    )
    return both


def _likeness(embedding: Floats, scenes: Scenes) -> Floats:
    return np.float32(LIKE_WEIGHT) * np.minimum(scenes.regions.products(embedding) - 1, 0)


def _changed(vocabulary: Vocabulary, look: Look, change: Query) -> Query:
    """The look's words, except where the query gives others."""
    kept = look.attributes.keys() - changed_by(vocabulary, change)
    return Query.any_of(
        [
            replace(
                each,
                attributes=vocabulary.ordered({*each.attributes, *kept}),
                object=each.object or look.object,
            )
            for each in change.alternatives or [change]
        ]
    )
