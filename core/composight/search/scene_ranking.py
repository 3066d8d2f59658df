"""Scores photos for a query by their regions: each phrase must be met by a region of its own."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from composight.arrays import Bools, Floats, Ints
from composight.errors import QueryError
from composight.images.boxes import WHOLE, Box, to_box
from composight.model.lexicon import Lexicon
from composight.model.probability import log_complement
from composight.model.regions.features import SAME_OBJECT_GAP
from composight.model.regions.head import RegionHead
from composight.model.regions.scenes import Scenes
from composight.search.look import Look
from composight.search.parser import QueryParser
from composight.search.phrase_ranking import PhrasePlan
from composight.search.query import MAX_PHRASES, Query
from composight.search.ranking import Part, unknown_words
from composight.search.region_terms import highest_score, lone_score, query_bounds
from composight.search.resolution import lacking, resolve

# A region is in a match's box if it is at least this likely, against the best one.
_BOXED_FROM = 0.35


@dataclass(frozen=True, slots=True)
class Match:
    """Where a photo meets one phrase, and how likely that is."""

    label: str
    score: float
    box: Box


class ScenePlan:
    """Each of `bounds` has terms and a constant. Together they bound a score: see `query_bounds`.

    Where `bounded` is false they only point to likely photos, as do `vectors`, which rank
    whole photos. With `reads_joint`, region 0 may score a little above the bound.
    """

    def __init__(
        self,
        lexicon: Lexicon,
        head: RegionHead,
        parser: QueryParser,
        query: Query,
        look: Look | None = None,
    ) -> None:
        model, vocabulary = lexicon.model, lexicon.vocabulary
        phrases = [resolve(vocabulary, each) for each in query.phrases or [query]]
        most = 1 if look else MAX_PHRASES
        if len(phrases) > most:
            raise QueryError(f"The query asks for {len(phrases)} things; the limit is {most}.")
        joined = Query.of_phrases(phrases)
        unknown_words(model, vocabulary, joined)
        # An excluded object is one that the photo must not have anywhere.
        things = {name: parser.thing(name) for name in joined.excluded}
        self._phrases = []
        for phrase in phrases:
            own = lacking(phrase, (name for name in phrase.excluded if not things[name]))
            if not look and own == Query():  # Region 0 must have something to rank by.
                own = phrase
            self._phrases.append(PhrasePlan(lexicon, own, look))
        self._absent = {name: PhrasePlan(lexicon, each) for name, each in things.items() if each}
        plans = [each.query for each in self._phrases]
        self.phrases = tuple(
            replace(own, excluded=typed.excluded) for own, typed in zip(plans, phrases, strict=True)
        )
        self.query = Query.of_phrases(self.phrases)
        self.whole = self._phrases[0].whole
        self.vector = np.mean([each.whole.vector for each in self._phrases], axis=0)
        self.vectors = self.whole.vectors if len(phrases) == 1 else self.vector[None]
        self._lone = len(phrases) == 1 and look is None
        self.bounds, complete = query_bounds(head, vocabulary, plans, lone=self._lone)
        self.bounded = complete and not (look or model.layout.reads_embedding(self.vector))
        self.reads_joint = bool(model.layout.joint_of(self.whole.readings).any())

    def match(self, scenes: Scenes) -> "Matches":
        scores = np.stack([each.scores(scenes) for each in self._phrases], axis=1)
        if self._lone:
            own, chosen = _one_phrase(scenes, scores)
        else:
            weighed = _discounted(scenes, scores)
            chosen = _assign(weighed)
            own = np.take_along_axis(weighed, chosen[..., None], axis=2)[..., 0]
            if len(self._phrases) > 1:
                most = highest_score(scenes, scores[..., 0], scores[..., 1:].max(axis=2))
                own = np.minimum(own, most)
        present = {
            name: _one_phrase(scenes, plan.scores(scenes)[:, None])[0][:, 0]
            for name, plan in self._absent.items()
        }
        total = own.sum(axis=1) + sum(map(log_complement, present.values()))
        return Matches(self._phrases, scenes, total, scores[..., 1:], chosen, own, present)


@dataclass(frozen=True)
class Matches:
    """For N photos and P phrases. Region 0 is the whole photo."""

    _phrases: list[PhrasePlan]
    _scenes: Scenes
    log_scores: Floats  # [N]
    _regions: Floats  # [N, P, K]
    _chosen: Ints  # [N, P]
    _own: Floats  # [N, P]
    _present: dict[str, Floats]

    @property
    def scores(self) -> Floats:
        return np.exp(self.log_scores)

    @cached_property
    def boxes(self) -> Floats:
        """[N, P, 4]. Where region 0 decided, it is the whole photo unless a region shows more."""
        scenes, scores = self._scenes, self._regions
        places = np.where(self._chosen > 0, self._chosen - 1, scores.argmax(axis=2))[..., None]
        best = np.take_along_axis(scores, places, axis=2)
        weights = np.exp(np.minimum(scores - best, 0))
        near = np.take_along_axis(scenes.regions.within(SAME_OBJECT_GAP), places, axis=1)
        own = scores >= scores.max(axis=1, keepdims=True)
        weights *= (weights >= _BOXED_FROM) & near & (own | (np.arange(own.shape[2]) == places))
        scenery = [each.query.object in scenes.head.settings.scenery for each in self._phrases]
        unplaced = (scenes.single[:, None] > 0.5) | (best[..., 0] < self._own - 2) | scenery
        whole = (self._chosen == 0) & unplaced
        return np.where(
            whole[..., None], np.array(WHOLE, np.float32), scenes.regions.boxes(weights)
        )

    def of(self, photo: int) -> tuple[Match, ...]:
        found = zip(self._phrases, self._own[photo], self.boxes[photo], strict=True)
        return tuple(Match(p.query.label, float(np.exp(own)), to_box(box)) for p, own, box in found)

    def explain(self, photo: int) -> tuple[Part, ...]:
        parts = [part for phrase in self._parts for part in phrase[photo]]
        for name, present in self._present.items():
            parts.append(Part(name, "object", float(np.exp(present[photo])), excluded=True))
        return tuple(parts)

    @cached_property
    def _parts(self) -> list[list[tuple[Part, ...]]]:
        chosen = zip(self._phrases, self._chosen.T, strict=True)
        return [each.explain(self._scenes, regions) for each, regions in chosen]


def _discounted(scenes: Scenes, scores: Floats) -> Floats:
    """Among several objects, region 0 may take its attributes from the wrong one."""
    discounted = scores.copy()
    discounted[..., 0] += math.log(scenes.head.settings.whole)
    return discounted


def _one_phrase(scenes: Scenes, scores: Floats) -> tuple[Floats, Ints]:
    """The log-scores [N, 1] for `scores` [N, 1, regions], and the regions that decided them."""
    own = lone_score(scenes, scores[..., 0], scores[..., 1:].max(axis=2))
    return own, _discounted(scenes, scores).argmax(axis=2)


def _assign(scores: Floats) -> Ints:
    """[N, P]: the distinct regions with the highest sum of `scores` [N, P, regions]."""
    chosen: Ints = scores.argmax(axis=2)
    clashing, count = _repeats(chosen), scores.shape[1]
    # A phrase can lose at most P - 1 regions to the others, so its best P are enough to try.
    ranks = np.array([*product(range(count), repeat=count)])
    best = np.argsort(-scores[clashing], axis=2, kind="stable")
    options = best[:, np.arange(count), ranks]  # [photos, options, P]
    totals = np.take_along_axis(scores[clashing], options.transpose(0, 2, 1), axis=2).sum(axis=1)
    totals[_repeats(options)] = -np.inf
    chosen[clashing] = options[np.arange(len(options)), totals.argmax(axis=1)]
    return chosen


def _repeats(regions: Ints) -> Bools:
    repeats: Bools = (np.diff(np.sort(regions)) == 0).any(axis=-1)
    return repeats
