"""Turns a query into a plan: the few inner products that give an image's score.

The image vector holds log P(word | image) and log P(not word | image), so a sum of its columns is
the log-probability that the image matches, and most searches are one inner-product search. Parents,
"or" and the text tower's words need a product each: see `factors`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from composight.arrays import Floats
from composight.errors import QueryError
from composight.model import Model
from composight.model.lexicon import Lexicon
from composight.model.probability import sigmoid
from composight.model.prompts import ANY_OBJECT
from composight.search.factors import (
    MAX_POINTERS,
    AnyOf,
    Factor,
    Link,
    Reading,
    all_of,
    from_log,
    raised,
)
from composight.search.query import Query
from composight.search.resolution import (
    are_exclusive,
    by_rivalry,
    changed_by,
    common_part,
    excluded_names,
    kind_of,
    resolve,
)
from composight.search.word_factors import WordFactors, opposite
from composight.vocabulary import Vocabulary, normalise
from composight.vocabulary.composition import Composition, Origin

PartKind = Literal["attribute", "object", "words", "like"]

# "This, but different": nats for each unit of cosine, and the weight of the words that stay.
LIKE_WEIGHT = 5.0
KEPT_WEIGHT = 0.5
# No other photo is as like the example as itself. These odds put a match on the scale of words.
_LIKE_ODDS = 5.0
# Each is a run of the text tower. A query's other unknown words share one, however many they are.
MAX_UNKNOWN_EXCLUSIONS = 12


@dataclass(frozen=True, slots=True)
class Part:
    """One reason for a hit: how likely the image is to show the word, excluded or not."""

    name: str
    kind: PartKind
    probability: float
    excluded: bool = False


@dataclass(frozen=True, slots=True)
class _Term:
    name: str
    kind: PartKind
    factor: Factor
    excluded: bool = False


@dataclass(frozen=True)
class SearchPlan:
    """An image's score is `combine` of its inner products with the `readings`.

    For a `linear` plan that is `probability` of the one product with `vector`. For another, those
    two come near it, and the best images are among the best by one of the `vectors`.
    `ignored` holds the unknown words that had no effect, for want of a text tower.
    """

    query: Query
    origin: Origin | None
    ignored: tuple[str, ...]
    vector: Floats
    probability: Link
    _terms: tuple[_Term, ...]
    _factor: Factor

    @property
    def linear(self) -> bool:
        return isinstance(self._factor, Reading)

    @cached_property
    def vectors(self) -> Floats:
        return self._factor.pointers(MAX_POINTERS)

    @cached_property
    def readings(self) -> Floats:
        return self._factor.readings

    def combine(self, products: Floats) -> Floats:
        return self._factor.probability(products)

    def scores(self, image_vectors: Floats) -> Floats:
        return self.combine(image_vectors @ self.readings.T)

    def explain(self, image_vector: Floats) -> tuple[Part, ...]:
        return tuple(
            Part(term.name, term.kind, float(term.factor.of(image_vector)), term.excluded)
            for term in self._terms
        )


def curve_terms(products: Floats) -> Floats:
    """[..., 3]: the terms whose weighted sum is a hit's logit.

    The logit of a probability follows its logarithm and then climbs steeply near 1; the second
    term is that climb.
    """
    climb = np.exp(3 * np.minimum(products, 1))
    return np.stack([products, climb, np.ones_like(products)], axis=-1)


def _similarity(cosines: Floats) -> Floats:
    return np.clip(cosines, 0, 1)


def unknown_words(model: Model, vocabulary: Vocabulary, query: Query) -> tuple[str, ...]:
    """The words that the text tower must read. Raises if they are more than one query may have."""
    excluded = [name for name in excluded_names(vocabulary, query) if not vocabulary.kinds(name)]
    if len(excluded) > MAX_UNKNOWN_EXCLUSIONS and model.manifest.recipe.text is not None:
        raise QueryError(
            f"The query excludes {len(excluded)} words that are not in the vocabulary; the limit "
            f"is {MAX_UNKNOWN_EXCLUSIONS}. Exclude fewer, or add them to the vocabulary."
        )
    return (*filter(None, map(normalise, query.other_words)), *excluded)


def plan_search(lexicon: Lexicon, query: Query, like: Floats | None) -> SearchPlan:
    unknown_words(lexicon.model, lexicon.vocabulary, query)
    query = resolve(lexicon.vocabulary, query)
    builder = _Builder(lexicon, like)
    factors = builder.factors(query)
    if not factors:
        raise QueryError(
            f"None of these words is in the vocabulary: {', '.join(builder.ignored)}."
            if builder.ignored
            else "The query asks for nothing: give an attribute, an object or an image."
        )
    factor, origin = all_of(factors), None
    if like is not None and query.has_words:
        factor = raised(factor, _LIKE_ODDS)
    if query.object and not query.alternatives:
        origin = lexicon.model.origin(Composition(query.attributes, query.object))
    one = factor if isinstance(factor, Reading) else builder.stand_in(query, factor)
    terms = tuple(builder.terms.values())
    return SearchPlan(query, origin, tuple(builder.ignored), one.vector, one.link, terms, factor)


class _Builder:
    """Makes a query's factors, and notes a term for each of its words."""

    def __init__(self, lexicon: Lexicon, like: Floats | None) -> None:
        self._lexicon, self._like = lexicon, like
        self._model, self._vocabulary = lexicon.model, lexicon.vocabulary
        self._layout, self._words = lexicon.model.layout, WordFactors(lexicon)
        self.terms: dict[tuple[str, PartKind, bool], _Term] = {}
        self.ignored: dict[str, None] = {}

    def factors(self, query: Query) -> list[Factor]:
        common = common_part(query)
        subject = common.object or self._example_object()
        factors = self._known(common, subject, Query())
        if self._like is not None:
            factors += self._likeness(self._like, query)
        elif self._is_declared(query) and (whole := self._with_joint(query, factors)):
            factors = [whole]
        factors += self._unknown(common, subject) + self._exclusions(common, subject, Query())
        options = [self._alternative(each, common) for each in query.alternatives]
        if options and all(options):  # One that adds nothing is met wherever the common part is.
            exclusive = are_exclusive(self._vocabulary, query.alternatives)
            factors.append(AnyOf([all_of(each) for each in options], exclusive))
        return factors

    def stand_in(self, query: Query, factor: Factor) -> Reading:
        """One reading that comes near the factor. A declared composition's leaves out children."""
        if self._like is None and self._is_declared(query) and query.object:
            own = [self._words.name("attribute", name) for name in query.attributes]
            own.append(self._words.name("object", query.object))
            plain = not (query.other_words or query.excluded)
            if plain and isinstance(whole := self._with_joint(query, own) or all_of(own), Reading):
                return whole
        vector = factor.pointers(1)[0]
        return Reading(vector, sigmoid if self._layout.reads_embedding(vector) else from_log)

    def _alternative(self, query: Query, common: Query) -> list[Factor]:
        subject = query.object or self._example_object()
        known = self._known(query, subject, common)
        return known + self._unknown(query, subject) + self._exclusions(query, subject, common)

    def _known(self, query: Query, subject: str | None, done: Query) -> list[Factor]:
        factors = []
        for names in by_rivalry(self._vocabulary, query.attributes):
            if set(names) <= set(done.attributes):
                continue
            own = [self._noted(n, "attribute", self._words.word("attribute", n)) for n in names]
            factors += own if len(own) == 1 else [self._words.mixed(names, [subject or ANY_OBJECT])]
        if query.object and not done.object:
            factor = self._words.word("object", query.object)
            factors.append(self._noted(query.object, "object", factor))
        return factors

    def _unknown(self, query: Query, subject: str | None) -> list[Factor]:
        if not self._is_read(query.other_words):
            return []
        if subject:
            odds = self._words.qualifier(query.other_words, [*query.attributes, subject])
        else:
            odds = self._words.subject(query.other_words, query.attributes)
        return [self._noted(" ".join(query.other_words), "words", odds)]

    def _exclusions(self, query: Query, subject: str | None, done: Query) -> list[Factor]:
        factors: list[Factor] = []
        for name in (each for each in query.excluded if each not in done.excluded):
            if kind := kind_of(self._vocabulary, name):
                self._noted(name, kind, self._words.word(kind, name), excluded=True)
                factors.append(self._words.without(kind, name))
            elif self._is_read([name]):
                odds = self._words.qualifier([name], [*query.attributes, subject or ANY_OBJECT])
                self._noted(name, "words", odds, excluded=True)
                factors.append(opposite(odds))
        return factors

    def _is_read(self, words: Sequence[str]) -> bool:
        if not self._words.reads_text:
            self.ignored |= dict.fromkeys(words)
        return bool(words) and self._words.reads_text

    def _is_declared(self, query: Query) -> bool:
        if not (query.attributes and query.object) or query.alternatives:
            return False
        return self._model.origin(Composition(query.attributes, query.object)) != "new"

    def _with_joint(self, query: Query, words: Sequence[Factor]) -> Factor | None:
        """Mixes in log P(composition | image), which holds among declared compositions only."""
        ranking, product = self._model.manifest.ranking, all_of(words)
        if not (ranking.joint and query.object and isinstance(product, Reading)):
            return None
        joint = self._model.compose([Composition(query.attributes, query.object)])[0]
        vector = (1 - ranking.joint) * product.vector
        vector += ranking.joint * self._layout.query(joint=joint, normaliser=-1)
        curve = np.array(ranking.curve, dtype=np.float32)
        return Reading(vector, lambda products: sigmoid(curve_terms(products) @ curve))

    def _example_object(self) -> str | None:
        if self._like is None:
            return None
        return self._model.vocabulary.objects[int(self._model.tags(self._like[None])[1][0])]

    def _likeness(self, example: Floats, query: Query) -> list[Factor]:
        """Keeps the example's look, and those of its words that the query does not change."""
        known = self._model.vocabulary
        look = Reading(
            self._layout.query(embedding=self._layout.embedding_of(example)), _similarity
        )
        self._noted("like", "like", look)
        if not query.has_words:
            return [look]
        alternatives = query.alternatives or [query]
        changed = changed_by(self._vocabulary, query)
        vector = LIKE_WEIGHT * look.vector
        for name in (
            known.attributes[i] for i in np.flatnonzero(self._model.tags(example[None])[0])
        ):
            if name not in changed:
                vector += KEPT_WEIGHT * self._words.name("attribute", name).vector
        subject = self._example_object()
        if subject and subject not in changed and not any(each.object for each in alternatives):
            self._noted(subject, "object", same := self._words.name("object", subject))
            vector += same.vector
        # Counted from the example's own value, since the model may be unsure of that one too.
        vector += self._layout.query(constant=-float(vector @ example))
        return [Reading(vector, from_log)]

    def _noted(self, name: str, kind: PartKind, factor: Factor, excluded: bool = False) -> Factor:
        self.terms.setdefault((name, kind, excluded), _Term(name, kind, factor, excluded))
        return factor
