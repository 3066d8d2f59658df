"""All that a search needs of a model and its added words. It knows of no gallery or index."""

from functools import cached_property

import numpy as np

from composight.arrays import Floats
from composight.errors import ModelError, QueryError
from composight.images.boxes import Box
from composight.model import Model
from composight.model.lexicon import Lexicon
from composight.model.regions.scenes import Scenes
from composight.search.look import look_in
from composight.search.parser import QueryParser
from composight.search.query import Keep, Query
from composight.search.ranking import SearchPlan, plan_search, unknown_words
from composight.search.resolution import by_rivalry, resolve
from composight.search.scene_ranking import ScenePlan
from composight.search.translation.tower_matcher import TowerMatcher, is_multilingual
from composight.vocabulary.composition import Composition


class QueryPlanner:
    """It never changes, so threads may share it."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.model = lexicon.model
        self.vocabulary = lexicon.vocabulary

    @cached_property
    def parser(self) -> QueryParser:
        return QueryParser(self.vocabulary, phrases=self.model.regions is not None)

    @cached_property
    def _matcher(self) -> TowerMatcher | None:
        return TowerMatcher(self.lexicon) if is_multilingual(self.model) else None

    def parse(self, query: str | Query, keep: Keep | None = None) -> Query:
        """`keep` is asked about each word that is about to be corrected."""
        if isinstance(query, str):
            return self.parser.parse(query, keep, self._matcher)
        if len(query.phrases) > 1 and self.model.regions is None:
            raise QueryError(f"Model {self.model.id} has no regions, so a query has one phrase.")
        return Query.of_phrases(query.phrases).noted(query) if query.phrases else query

    def needs_text_tower(self, query: str | Query) -> bool:
        """Without running it: a foreign word that it may match is an unknown one until then."""
        query = self.parser.parse(query) if isinstance(query, str) else self.parse(query)
        if unknown_words(self.model, self.vocabulary, query):
            return True
        phrases = (resolve(self.vocabulary, each) for each in query.phrases or [query])
        return any(
            len(by_rivalry(self.vocabulary, each.attributes)) < len(each.attributes)
            for phrase in phrases
            for each in phrase.alternatives or [phrase]
        )

    def plan(self, query: Query, like: Floats | None = None) -> SearchPlan:
        """How to rank a gallery for a query, alone or starting from an image's vector."""
        try:
            return plan_search(self.lexicon, query, like)
        except QueryError as error:
            suggested = self.parser.suggestions((*query.other_words, *query.excluded))
            nearest = dict.fromkeys(name for names in suggested.values() for name in names)
            if not nearest:
                raise
            raise QueryError(f"{error} The nearest are: {', '.join(nearest)}.") from None

    def plan_scene(self, query: Query, like: tuple[Scenes, Box] | None = None) -> ScenePlan:
        """How to score photos by their regions, alone or starting from a box of one photo."""
        if self.model.regions is None:
            raise ModelError(f"Model {self.model.id} has no regions.")
        look = like and look_in(self.lexicon, *like)
        return ScenePlan(self.lexicon, self.model.regions, self.parser, query, look)

    def suggestions(self, query: Query) -> dict[str, tuple[str, ...]]:
        """The nearest known words for each of the query's that is not in the vocabulary.

        A word beside an object is not taken for another object: "Lakme watch" is about no lake.
        """
        kinds, words = self.vocabulary.kinds, (*query.other_words, *query.excluded)
        return {
            word: tuple(name for name in near if not query.object or "attribute" in kinds(name))
            for word, near in self.parser.suggestions(w for w in words if not kinds(w)).items()
        }


def likely_queries(model: Model, count: int) -> Floats:
    """The vectors of declared compositions, and of plausible pairs for those that are new."""
    random, lexicon = np.random.default_rng(0), Lexicon(model)
    pairs = np.argwhere(model.feasibility >= model.manifest.feasibility_threshold)
    compositions: list[Composition] = [
        *(model.declared[i] for i in random.permutation(len(model.declared))[: count // 2]),
        *(model.vocabulary.decode([a], o) for a, o in random.permutation(pairs)[:count]),
        Composition((), model.vocabulary.objects[0]),
    ]
    queries = (Query(each.attributes, each.object) for each in compositions[:count])
    return np.array([plan_search(lexicon, query, None).vector for query in queries])
