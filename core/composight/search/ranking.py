"""Turns a query into one vector, so that any search is one inner-product search of the gallery.

The image vector holds log P(word | image) and log P(not word | image), so a sum of its columns is
the log-probability that the image matches. Text-tower terms add log-odds to that sum.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from composight.arrays import Floats
from composight.errors import QueryError
from composight.model import Model
from composight.model.lexicon import Lexicon
from composight.model.probability import sigmoid
from composight.model.prompts import ANY_OBJECT, prompt
from composight.search.query import Query
from composight.vocabulary import Kind, Vocabulary, normalise
from composight.vocabulary.composition import Composition, Origin

PartKind = Literal["attribute", "object", "words", "like"]

# Of the text tower's log-odds for words that qualify a known object, or that are excluded.
QUALIFIER_WEIGHT = 0.7
# The text tower's own bias suits one match among thousands of captions; this suits a search.
SUBJECT_SHIFT = 3.0
# "This, but different": nats for each unit of cosine, and the weight of the words that stay.
LIKE_WEIGHT = 5.0
KEPT_WEIGHT = 0.5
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
    vector: Floats
    link: Callable[[Floats], Floats]
    excluded: bool = False


@dataclass(frozen=True)
class SearchPlan:
    """`probability` maps inner products with `vector` to scores, and never changes their order.

    `ignored` holds the unknown words that had no effect, for want of a text tower.
    """

    query: Query
    origin: Origin | None
    ignored: tuple[str, ...]
    vector: Floats
    probability: Callable[[Floats], Floats]
    _terms: tuple[_Term, ...]

    @property
    def linear(self) -> bool:
        return True

    @property
    def vectors(self) -> Floats:
        return self.vector[None]

    @property
    def readings(self) -> Floats:
        return self.vector[None]

    def combine(self, products: Floats) -> Floats:
        return self.probability(products[..., 0])

    def scores(self, image_vectors: Floats) -> Floats:
        return self.combine(image_vectors @ self.readings.T)

    def explain(self, image_vector: Floats) -> tuple[Part, ...]:
        return tuple(
            Part(term.name, term.kind, float(term.link(term.vector @ image_vector)), term.excluded)
            for term in self._terms
        )


def curve_terms(products: Floats) -> Floats:
    """[..., 3]: the terms whose weighted sum is a hit's logit.

    The logit of a probability follows its logarithm and then climbs steeply near 1; the second
    term is that climb.
    """
    climb = np.exp(3 * np.minimum(products, 1))
    return np.stack([products, climb, np.ones_like(products)], axis=-1)


def _exp(log_probabilities: Floats) -> Floats:
    return np.exp(np.minimum(log_probabilities, 0))


def _similarity(cosines: Floats) -> Floats:
    return np.clip(cosines, 0, 1)


def unknown_words(model: Model, vocabulary: Vocabulary, query: Query) -> tuple[str, ...]:
    """The words that the text tower must read. Raises if they are more than one query may have."""
    excluded = [
        name
        for name in _excluded(vocabulary, query)
        if name not in vocabulary.attribute_ids and name not in vocabulary.object_ids
    ]
    if len(excluded) > MAX_UNKNOWN_EXCLUSIONS and model.manifest.recipe.text is not None:
        raise QueryError(
            f"The query excludes {len(excluded)} words that are not in the vocabulary; the limit "
            f"is {MAX_UNKNOWN_EXCLUSIONS}. Exclude fewer, or add them to the vocabulary."
        )
    return (*filter(None, map(normalise, query.other_words)), *excluded)


def plan_search(lexicon: Lexicon, query: Query, like: Floats | None) -> SearchPlan:
    origin = lexicon.model.origin
    unknown_words(lexicon.model, lexicon.vocabulary, query)
    query = resolve(lexicon, query)
    builder = _Builder(lexicon)
    composition = Composition(query.attributes, query.object) if query.object else None
    for name in query.attributes:
        builder.word("attribute", name)
    if query.object:
        builder.word("object", query.object)
    if composition and composition.attributes and like is None and origin(composition) != "new":
        builder.whole(composition)
    subject = builder.like(like, query) if like is not None else query.object
    context = [*query.attributes, subject or ANY_OBJECT]
    if query.other_words and subject:
        builder.qualifier(query.other_words, context)
    elif query.other_words:
        builder.subject(query.other_words, query.attributes)
    for name in query.excluded:
        builder.exclude(name, context)
    if not builder.terms:
        raise QueryError(
            f"None of these words is in the vocabulary: {', '.join(builder.ignored)}."
            if builder.ignored
            else "The query asks for nothing: give an attribute, an object or an image."
        )
    return SearchPlan(
        query,
        origin(composition) if composition else None,
        tuple(builder.ignored),
        builder.vector,
        builder.link,
        tuple(builder.terms),
    )


def resolve(lexicon: Lexicon, query: Query) -> Query:
    """One phrase in the vocabulary's own names."""
    vocabulary = lexicon.vocabulary
    attributes = {vocabulary.resolve(word, "attribute") for word in query.attributes}
    return Query(
        tuple(sorted(attributes, key=vocabulary.attribute_ids.__getitem__)),
        None if query.object is None else vocabulary.resolve(query.object, "object"),
        _excluded(vocabulary, query),
        tuple(filter(None, map(normalise, query.other_words))),
    )


def _excluded(vocabulary: Vocabulary, query: Query) -> tuple[str, ...]:
    words = filter(None, map(normalise, query.excluded))
    return tuple(dict.fromkeys(vocabulary.aliases.get(word, word) for word in words))


class _Builder:
    """Sums a query's terms into its vector."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._model = lexicon.model
        self._layout = lexicon.model.layout
        self.vector = self._layout.query()
        self.terms: list[_Term] = []
        self.ignored: list[str] = []
        self.link: Callable[[Floats], Floats] = _exp

    def word(self, kind: Kind, name: str) -> None:
        if (odds := self._lexicon.log_odds.get((kind, name))) is not None:
            self._add_odds(_Term(name, kind, odds, sigmoid), 1.0)
            return
        column = self._column(kind, name)
        self.vector += column
        self.terms.append(_Term(name, kind, column, _exp))

    def whole(self, composition: Composition) -> None:
        """Mixes in log P(composition | image), which holds among declared compositions only."""
        ranking = self._model.manifest.ranking
        self.vector *= 1 - ranking.joint
        joint = self._model.compose([composition])[0]
        self.vector += ranking.joint * self._layout.query(joint=joint, normaliser=-1)
        curve = np.array(ranking.curve, dtype=np.float32)
        self.link = lambda products: sigmoid(curve_terms(products) @ curve)

    def exclude(self, name: str, context: Sequence[str]) -> None:
        vocabulary, known = self._lexicon.vocabulary, self._model.vocabulary
        kind: Kind = "attribute" if name in vocabulary.attribute_ids else "object"
        if (odds := self._lexicon.log_odds.get((kind, name))) is not None:
            self._add_odds(_Term(name, kind, odds, sigmoid, excluded=True), -QUALIFIER_WEIGHT)
        elif name in known.attribute_ids or name in known.object_ids:
            self.vector += self._column(kind, name, negated=True)
            self.terms.append(_Term(name, kind, self._column(kind, name), _exp, excluded=True))
        else:
            self.qualifier([name], context, excluded=True)

    def qualifier(
        self, words: Sequence[str], context: Sequence[str], *, excluded: bool = False
    ) -> None:
        """Unknown words count by how much better the text tower finds the prompt with them."""
        if self._model.manifest.recipe.text is None:
            self.ignored += words
            return
        with_words, without = self._model.read([prompt([*words, *context]), prompt(context)])
        odds = self._layout.query(embedding=with_words - without)
        term = _Term(" ".join(words), "words", odds, sigmoid, excluded)
        self._add_odds(term, -QUALIFIER_WEIGHT if excluded else QUALIFIER_WEIGHT)

    def subject(self, words: Sequence[str], attributes: Sequence[str]) -> None:
        """With no known object, the unknown words may be the thing itself: they count in full."""
        text = self._model.manifest.recipe.text
        if text is None:
            self.ignored += words
            return
        direction = self._model.read([prompt([*attributes, *words])])[0]
        odds = self._layout.query(embedding=direction, constant=text.bias + SUBJECT_SHIFT)
        self._add_odds(_Term(" ".join(words), "words", odds, sigmoid), 1.0)

    def like(self, image_vector: Floats, query: Query) -> str:
        """Keeps the image's look and those of its words that the query does not change."""
        vocabulary = self._model.vocabulary
        look = self._layout.query(embedding=self._layout.embedding_of(image_vector))
        self.terms.append(_Term("like", "like", look, _similarity))
        attributes, objects = self._model.tags(image_vector[None])
        subject = query.object or vocabulary.objects[objects[0]]
        if query == Query():
            self.vector += look
            self.link = _similarity
            return subject
        self.vector += LIKE_WEIGHT * (look - self._layout.query(constant=1))
        changed = {*query.attributes, *query.excluded}
        for group in self._lexicon.vocabulary.attribute_groups.values():
            if group.pick != "any" and set(group.values) & set(query.attributes):
                changed.update(group.values)
        for name in (vocabulary.attributes[i] for i in np.flatnonzero(attributes[0])):
            if name not in changed:
                self.vector += KEPT_WEIGHT * self._column("attribute", name)
        if query.object is None and subject not in query.excluded:
            self.word("object", subject)
        return subject

    def _add_odds(self, term: _Term, weight: float) -> None:
        self.vector += weight * term.vector
        self.terms.append(term)
        self.link = sigmoid

    def _column(self, kind: Kind, name: str, *, negated: bool = False) -> Floats:
        known = self._model.vocabulary
        ids = known.attribute_ids if kind == "attribute" else known.object_ids
        return self._layout.word(kind, ids[name], negated=negated)
