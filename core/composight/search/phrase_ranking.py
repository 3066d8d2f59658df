"""How well each region of a photo meets one phrase of a query."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from composight.arrays import Floats, Ints
from composight.model.lexicon import Lexicon
from composight.model.probability import log_complement, log_sigmoid
from composight.model.prompts import ANY_OBJECT, prompt
from composight.model.region_lexicon import RegionLexicon
from composight.model.scenes import Scenes
from composight.search.look import Look
from composight.search.query import Query
from composight.search.ranking import (
    LIKE_WEIGHT,
    QUALIFIER_WEIGHT,
    Part,
    PartKind,
    SearchPlan,
    plan_search,
)
from composight.vocabulary import Kind

NEVER = -60.0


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
        self.query = phrase if look is None else _changed(lexicon, look, phrase)
        self.whole: SearchPlan = plan_search(lexicon, self.query, None)
        query = self.query
        self._factors = [self._word("attribute", name, phrase) for name in query.attributes]
        if query.object:
            self._factors.append(self._word("object", query.object, phrase))
        context = [*query.attributes, query.object or ANY_OBJECT]
        words = " ".join(query.other_words)
        if words and query.object:
            self._factors.append(_Factor(words, "words", self._qualifier(words, context)))
        elif words:
            vector = lexicon.model.read([prompt([words])])[0]
            self._factors.append(_Factor(words, "words", lambda scenes: scenes.new_object(vector)))
        self._has_subject = bool(query.object or words)
        for name in query.excluded:
            if name in lexicon.vocabulary.attribute_ids:
                self._factors.append(replace(self._word("attribute", name, phrase), excluded=True))
            else:
                read = self._qualifier(name, context)
                self._factors.append(_Factor(name, "words", read, excluded=True))
        if look:
            self._factors.append(_Factor("like", "like", partial(_likeness, look.embedding)))

    def scores(self, scenes: Scenes) -> Floats:
        """[N, 1 + K] log-probabilities, for region 0 and then the others."""
        whole = np.log(self.whole.probability(scenes.whole @ self.whole.vector) + 1e-26)
        regions = np.zeros_like(scenes.things) if self._has_subject else scenes.things.copy()
        for factor in self._factors:
            own = factor.read(scenes)
            regions += factor.weight * (log_complement(own) if factor.excluded else own)
        if self._look:  # A whole photo's vector is not comparable with a region's.
            whole[:] = NEVER
        elif not (self._has_subject or self.query.attributes):  # Any region may lack a word.
            regions[:] = NEVER
        return np.column_stack([whole, regions]).astype(np.float32)

    def explain(self, scenes: Scenes, regions: Ints) -> list[tuple[Part, ...]]:
        """For one region of each photo."""
        factors = [(each, np.exp(each.read(scenes))) for each in self._factors]
        return [
            tuple(Part(f.name, f.kind, float(p[photo, region - 1]), f.excluded) for f, p in factors)
            if region
            else self.whole.explain(scenes.whole[photo])
            for photo, region in enumerate(regions.tolist())
        ]

    def _word(self, kind: Kind, name: str, typed: Query) -> _Factor:
        """A look's word counts as far as it was likely. With typed words, its object must stay."""
        weight, look = 1.0, self._look
        if look and kind == "object" and typed == Query():
            weight = look.probability
        elif look and kind == "attribute" and name not in (*typed.attributes, *typed.excluded):
            weight = look.attributes[name]
        return _Factor(name, kind, partial(self._words.word, kind=kind, name=name), weight)

    def _qualifier(self, words: str, context: list[str]) -> Callable[[Scenes], Floats]:
        """By how much better the text tower finds the prompt with the words."""
        with_words, without = self._lexicon.model.read([prompt([words, *context]), prompt(context)])
        direction = QUALIFIER_WEIGHT * (with_words - without)
        return lambda scenes: log_sigmoid(scenes.regions.products(direction))


def _likeness(embedding: Floats, scenes: Scenes) -> Floats:
    return np.float32(LIKE_WEIGHT) * np.minimum(scenes.regions.products(embedding) - 1, 0)


def _changed(lexicon: Lexicon, look: Look, change: Query) -> Query:
    """The look's words, except where the query gives others."""
    dropped = set(change.excluded)
    for group in lexicon.vocabulary.attribute_groups.values():
        if group.pick != "any" and set(group.values) & set(change.attributes):
            dropped.update(group.values)
    names = {*change.attributes, *(look.attributes.keys() - dropped)}
    attributes = tuple(sorted(names, key=lexicon.vocabulary.attribute_ids.__getitem__))
    return replace(change, attributes=attributes, object=change.object or look.object)
