"""A photo as a sparse vector, whose inner product with a query bounds the photo's score.

Most regions are sure of nothing. So a photo keeps only its likeliest objects, attributes and pairs
of the two, each with the log-score that it would have as a phrase, counted up from `LEAST_MATCH`.
A photo that may be a product shot scores more among other phrases: a second term has the surplus.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product

import numpy as np

from composight.arrays import Bools, Floats, Ints
from composight.model.regions.head import RegionHead
from composight.model.regions.scenes import Scenes
from composight.search.phrase_ranking import NEVER, log_union
from composight.search.query import Query
from composight.search.resolution import by_rivalry
from composight.vocabulary import Kind, Vocabulary

LEAST_MATCH = math.log(0.002)
"""Below this log-probability a photo is no match, and is ranked by region 0 alone. With
alternatives, an index finds it only if one of them reaches this by itself."""

FRAGMENT_SHARE = 0.25
"""In a product shot, the best region's share of the log-score. The whole photo has the rest, since
the regions of one object are its fragments, which say less than the whole does."""

_OBJECTS, _ATTRIBUTES, _PAIRS = 32, 24, 128
_PAIRED_OBJECTS = 32
_LEAST_SURPLUS = 0.002  # In nats. Less is not worth a term, and is added to the first.
_MOST_BOUNDS = 32  # Each is a search of the index.
_MOST_WAYS = 1024

Bound = tuple[dict[int, float], float]


@dataclass(frozen=True, slots=True)
class SparseVectors:
    """A term is unique in its row, and its value is from 0, which pads, to -LEAST_MATCH."""

    terms: Ints  # [N, M]
    values: Floats  # [N, M]


def region_terms(scenes: Scenes) -> SparseVectors:
    head, vocabulary = scenes.head, scenes.head.vocabulary
    objects = _with_children(scenes.objects, vocabulary, "object", exclusive=False)
    attributes = _with_children(scenes.attributes, vocabulary, "attribute")
    whole_objects = _with_children(scenes.whole_objects, vocabulary, "object")
    whole_attributes = _with_children(scenes.whole_attributes, vocabulary, "attribute")
    count, width = head.applicable.shape

    best = objects.max(axis=1)
    paired, _ = _highest(highest_score(scenes, whole_objects, best), _PAIRED_OBJECTS)
    likely = np.take_along_axis(objects, paired[:, None], axis=2)
    pairs = np.full((*paired.shape, width), -np.inf, np.float32)
    for region in range(objects.shape[1]):
        np.maximum(pairs, likely[:, region, :, None] + attributes[:, region, None], out=pairs)
    wholes = np.take_along_axis(whole_objects, paired, 1)[..., None] + whole_attributes[:, None]
    flat = len(pairs), -1
    allowed = head.applicable[paired].reshape(flat)
    places, pair_values = _best(scenes, wholes.reshape(flat), pairs.reshape(flat), _PAIRS, allowed)
    owners = np.take_along_axis(paired, places // max(width, 1), axis=1)
    pair_terms = _pair(head, places % max(width, 1), owners)

    object_terms, object_values = _best(scenes, whole_objects, best, _OBJECTS)
    shown = (scenes.things[..., None] + attributes).max(axis=1)
    ids, attribute_values = _best(scenes, whole_attributes, shown, _ATTRIBUTES)
    terms = np.hstack([object_terms, count + ids, pair_terms])
    values = np.concatenate([object_values, attribute_values, pair_values], axis=2)
    return SparseVectors(np.hstack([terms, _surplus(head, terms)]), np.hstack([*values]))


def _best(
    scenes: Scenes, whole: Floats, best: Floats, count: int, allowed: Bools | bool = True
) -> tuple[Ints, Floats]:
    """The places [N, count] that may score highest, with values and surpluses [2, N, count]."""
    most = np.where(allowed, highest_score(scenes, whole, best) - LEAST_MATCH, 0).clip(0)
    places, most = _highest(most, count)
    own = (np.take_along_axis(each, places, axis=1) for each in (whole, best))
    surplus = most - (lone_score(scenes, *own) - LEAST_MATCH).clip(0)
    surplus[surplus < _LEAST_SURPLUS] = 0
    return places, np.stack([most - surplus, surplus])


def _with_children(
    logs: Floats, vocabulary: Vocabulary, kind: Kind, *, exclusive: bool = True
) -> Floats:
    """Each name's log-probability, with those of the names nested in it.

    They are joined as a phrase's score joins them. A region's objects do not exclude each other:
    their sum would be 1 in so many photos that a search could not score them all.
    """
    ids, joined = vocabulary.ids(kind), logs.copy()
    for name in vocabulary.children(kind).keys() & ids.keys():
        members = [logs[..., ids[each]] for each in vocabulary.members(name, kind)]
        joined[..., ids[name]] = log_union(members, exclusive=exclusive)
    return joined


def lone_score(scenes: Scenes, whole: Floats, best: Floats) -> Floats:
    """[N, M]: what a phrase scores alone, from its log-scores in region 0 and the best other."""
    among = np.maximum(whole + np.float32(math.log(scenes.head.settings.whole)), best)
    product = whole + FRAGMENT_SHARE * np.where(best > NEVER, best - whole, 0)
    shot = scenes.product_shot[:, None]
    score: Floats = shot * product + (1 - shot) * among
    return score


def highest_score(scenes: Scenes, whole: Floats, best: Floats) -> Floats:
    """The most that it scores, alone or among other phrases.

    In a photo of a single object, it scores no more among other phrases than it does alone.
    """
    among = np.maximum(whole + np.float32(math.log(scenes.head.settings.whole)), best)
    gain = scenes.product_shot[:, None] * (whole + FRAGMENT_SHARE * (best - whole) - among)
    bound: Floats = among + np.maximum(gain, scenes.single[:, None] * gain)
    return bound


def query_bounds(
    head: RegionHead, vocabulary: Vocabulary, phrases: Sequence[Query], *, lone: bool
) -> tuple[tuple[Bound, ...], bool]:
    """`query_terms` for each way in which names can meet the phrases' parents and alternatives.

    A score is at most the sum of the probabilities that these bound, if the flag says so. If not,
    they only point to likely photos. `lone` says that the query is scored by `lone_score`.
    """
    ways: list[list[Query]] = []
    for spread in (True, False):  # Leaving out an attribute only loosens a bound.
        ways = [[*_ways(head, vocabulary, phrase, spread=spread)] for phrase in phrases]
        if (count := math.prod(map(len, ways))) <= _MOST_BOUNDS:
            surplus = count > 1 or not lone
            bounds = tuple(query_terms(head, each, surplus=surplus) for each in product(*ways))
            return bounds, all(terms for terms, _ in bounds)
    return (query_terms(head, [each for own in ways for each in own], surplus=True),), False


def _ways(
    head: RegionHead, vocabulary: Vocabulary, phrase: Query, *, spread: bool
) -> Iterator[Query]:
    for each in phrase.alternatives or [phrase]:
        # Two colours may score above either one.
        alone = (own[0] for own in by_rivalry(vocabulary, each.attributes) if len(own) == 1)
        members = [_cover(head, vocabulary, name, "attribute") for name in alone]
        members = [own for own in members if len(own) <= (_MOST_BOUNDS if spread else 1)]
        objects = _cover(head, vocabulary, each.object, "object") if each.object else [None]
        for object, *attributes in islice(product(objects, *members), _MOST_WAYS):
            yield Query(tuple(filter(None, attributes)), object, (), each.other_words)


def _cover(head: RegionHead, vocabulary: Vocabulary, word: str, kind: Kind) -> list[str]:
    """The names that a word stands for, less those that another's term includes."""
    members, known = vocabulary.members(word, kind), head.vocabulary
    parents = (name for name in members if name in known.ids(kind) and name in known.children(kind))
    nested = {each for name in parents for each in known.members(name, kind)[1:]}
    return [name for name in members if name not in nested]


def query_terms(head: RegionHead, phrases: Sequence[Query], *, surplus: bool) -> Bound:
    """Weights for terms, and the constant that makes their sum a bound on the phrases' score.

    Words that the model lacks, and exclusions, can only lower a score, and so have no terms.
    """
    vocabulary = head.vocabulary
    weights: dict[int, float] = {}
    constant = 0.0
    for phrase in phrases:
        ids = [i for i in map(vocabulary.attribute_ids.get, phrase.attributes) if i is not None]
        if (object := vocabulary.object_ids.get(phrase.object or "")) is not None:
            terms = [int(_pair(head, i, object)) for i in ids if head.applicable[object, i]]
            terms = terms or [object]
        elif phrase.object or phrase.other_words:
            continue  # The thing meant need not be like any known object.
        else:
            terms = [len(vocabulary.objects) + i for i in ids]
        for term in terms:
            weights[term] = weights.get(term, 0) + 1 / len(terms)
        constant += LEAST_MATCH * bool(terms)
    if surplus:
        weights |= {int(_surplus(head, term)): weight for term, weight in weights.items()}
    return weights, constant


def _pair(head: RegionHead, attribute: Ints | int, object: Ints | int) -> Ints:
    objects, attributes = head.applicable.shape
    return np.asarray(objects + attributes + attribute * objects + object)


def _surplus(head: RegionHead, term: Ints | int) -> Ints:
    return np.asarray(_pair(head, head.applicable.shape[1], 0) + term)


def _highest(values: Floats, count: int) -> tuple[Ints, Floats]:
    if values.shape[1] <= count:
        return np.broadcast_to(np.arange(values.shape[1]), values.shape), values
    places = np.argpartition(values, -count, axis=1)[:, -count:]
    return places, np.take_along_axis(values, places, axis=1)
