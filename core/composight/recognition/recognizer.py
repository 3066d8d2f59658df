"""Tags images with compositions."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import filterfalse
from typing import TypedDict, Unpack, overload

import numpy as np

from composight.arrays import Floats
from composight.errors import InvalidInputError
from composight.images import ImageSource
from composight.images.boxes import WHOLE
from composight.images.several import ImageSources, for_each_image
from composight.model import Model
from composight.model.closed_list import ClosedList
from composight.model.embedding import embed_image, embed_text
from composight.model.lexicon import Lexicon, check_word
from composight.model.probability import SOFTMAX_CANDIDATES
from composight.model.regions.features import Regions
from composight.model.sessions import Device
from composight.recognition.composed_cache import ComposedCache
from composight.recognition.embedding_scorer import EmbeddingScorer
from composight.recognition.factorised_scorer import FactorisedScorer
from composight.recognition.object_finder import ObjectFinder, Region
from composight.recognition.open_world import BEAM, OpenWorld
from composight.recognition.scorer import ImageScores, ImageSide, Scorer
from composight.search.parser import QueryParser
from composight.search.planner import QueryPlanner
from composight.search.query import Query
from composight.search.ranking import SearchPlan
from composight.vectors.flat_index import FlatIndex
from composight.vocabulary.composition import Composition, Origin
from composight.vocabulary.customisation import AddedWord, Customisation

MAX_TOP_K = 1000
_LISTED_WORDS = 5
_LISTED_PROBABILITY = 0.05
_ROUNDING = 2e-4

_Ranked = list[tuple[Composition, float]]


@dataclass(frozen=True, slots=True)
class Prediction:
    composition: Composition
    score: float
    probability: float
    feasibility: float
    origin: Origin

    @property
    def label(self) -> str:
        return self.composition.label


@dataclass(frozen=True, slots=True)
class Confidence:
    name: str
    probability: float


@dataclass(frozen=True, slots=True)
class Recognition:
    """`open_world` says where the predictions came from, which is not always what was asked.

    `outside` is the best answer of all, where that is not on the closed world's list. `none` is the
    probability that the image shows none of the vocabulary's objects.
    """

    model: str
    open_world: bool
    predictions: tuple[Prediction, ...]
    attributes: tuple[Confidence, ...]
    objects: tuple[Confidence, ...]
    regions: tuple[Region, ...] | None = None
    outside: Prediction | None = None
    none: float = 0.0


class _Options(TypedDict, total=False):
    top_k: int
    open_world: bool
    min_feasibility: float | None
    regions: bool


class Recognizer:
    """A model and the user's additions to it. It never changes, so threads may share it."""

    def __init__(
        self,
        model: Model,
        customisation: Customisation | None = None,
        device: Device = "auto",
        *,
        _earlier: "Recognizer | None" = None,
    ) -> None:
        self.model = model
        self.customisation = customisation or Customisation()
        self._device = device
        if _earlier and _earlier.customisation.wording == self.customisation.wording:
            self._lexicon: Lexicon = _earlier._lexicon
            self._scorer: Scorer = _earlier._scorer
            self._composed: ComposedCache = _earlier._composed
            self.planner: QueryPlanner = _earlier.planner
        else:
            self._lexicon = Lexicon(model, self.customisation.words, self.customisation.aliases)
            scorer = FactorisedScorer if model.manifest.factorised else EmbeddingScorer
            self._scorer = scorer(self._lexicon)
            self._composed = ComposedCache(self._scorer)
            self.planner = QueryPlanner(self._lexicon)
        self.vocabulary = self._lexicon.vocabulary
        self._seen = frozenset(model.manifest.seen)
        self.pair_feasibility = self._lexicon.pair_feasibility()
        self._forbidden = self._apply_rules()
        saved = self._composed.resolve(self.customisation.compositions)
        self._saved = frozenset(saved)
        listed = dict.fromkeys((*model.declared, *saved))
        self.compositions = tuple(filterfalse(self._is_forbidden, listed))
        self._closed = frozenset(self.compositions)
        self._feasibilities = np.array(
            [1.0 if each in self._saved else self.feasibility(each) for each in self.compositions]
        )
        vectors = self._composed.vectors(self.compositions)
        self._list = ClosedList(self.vocabulary, self.compositions, vectors, model.list_biases)
        # Two more columns put the biases, for being unseen and of the list, in the inner product.
        unseen = np.array([each not in self._seen for each in self.compositions], dtype=np.float32)
        self._index = FlatIndex(self._scorer.width + 2, device)
        self._index.add(
            np.arange(len(unseen)), np.column_stack([vectors, unseen, self._list.biases])
        )
        self._open_world = OpenWorld(self.vocabulary, model.manifest.max_attributes)

    @classmethod
    def load(cls, path: str | os.PathLike[str], device: Device = "auto") -> "Recognizer":
        return cls(Model.load(path, device), device=device)

    def customised(self, customisation: Customisation) -> "Recognizer":
        """The same model with these additions in place of the present ones.

        With the same added words, only the new compositions go through the composer.
        """
        return Recognizer(self.model, customisation, self._device, _earlier=self)

    @property
    def parser(self) -> QueryParser:
        return self.planner.parser

    @property
    def index_device(self) -> str:
        return self._index.device

    def check_word(self, word: AddedWord) -> AddedWord:
        return check_word(self.model, self.vocabulary, word)

    def origin(self, composition: Composition) -> Origin:
        return self.model.origin(composition)

    def feasibility(self, composition: Composition) -> float:
        """-1 with a forbidden pair, 1 if seen or saved, and otherwise that of its worst pair."""
        if self._is_forbidden(composition):
            return -1.0
        if composition in self._seen or composition in self._saved:
            return 1.0
        column = self.pair_feasibility[:, self.vocabulary.object_ids[composition.object]]
        ids = self.vocabulary.attribute_ids
        return float(min((column[ids[name]] for name in composition.attributes), default=1))

    @overload
    def recognize(  # type: ignore[overload-overlap]  # An open file is an iterator too.
        self, image: ImageSource, **options: Unpack[_Options]
    ) -> Recognition: ...

    @overload
    def recognize(self, image: ImageSources, **options: Unpack[_Options]) -> list[Recognition]: ...

    def recognize(
        self,
        image: ImageSource | ImageSources,
        *,
        top_k: int = 5,
        open_world: bool = False,
        min_feasibility: float | None = None,
        regions: bool = False,
    ) -> Recognition | list[Recognition]:
        """The best compositions for an image: a path, bytes, a file, a Pillow image or an array.

        A list of images gets a list of answers. With `regions`, an answer also has each object of
        the image: see `find_objects`.
        """
        encoder = (
            self.model.region_encoder if regions and self.model.regions else self.model.encoder
        )

        def one(source: ImageSource) -> Recognition:
            [features], parts = self.model.extract(encoder.prepare(source)[None], regions=regions)
            found = self.recognize_features(
                features, top_k=top_k, open_world=open_world, min_feasibility=min_feasibility
            )
            if not regions:
                return found
            objects = self.find_objects(
                features, parts, open_world=open_world, min_feasibility=min_feasibility
            )
            return replace(found, regions=objects)

        return for_each_image(one, image)

    def embed(self, image: ImageSource | ImageSources) -> Floats:
        """The backbone's unit vector [E] for an image, or [N, E] for a list."""
        width = self.model.encoder.recipe.blocks[0]
        vectors = for_each_image(partial(embed_image, self.model), image)
        return (
            np.array(vectors, np.float32).reshape(-1, width)
            if isinstance(vectors, list)
            else vectors
        )

    def embed_text(self, text: str | Sequence[str]) -> Floats:
        """The same for a text, or a list of them."""
        if isinstance(text, str):
            return embed_text(self.model, text)
        vectors = np.array([embed_text(self.model, each) for each in text], np.float32)
        return vectors.reshape(-1, self.model.manifest.recipe.blocks[0])

    def find_objects(
        self,
        features: Floats,
        regions: Regions | None,
        *,
        open_world: bool = False,
        min_feasibility: float | None = None,
    ) -> tuple[Region, ...]:
        """The objects of one image, best first. Without `regions`, the whole image is the one."""
        threshold, open_world = self._threshold(min_feasibility), self._is_open(open_world)
        scene = None if regions is None else self.model.scenes(features[None], regions)
        whole = None
        if scene is None or scene.single[0] > 0.5:
            best = self.recognize_features(
                features, top_k=1, open_world=open_world, min_feasibility=threshold
            ).predictions
            whole = Region(best[0].composition, best[0].probability, WHOLE) if best else None
        if scene is None:
            return (whole,) if whole else ()
        allowed = self.pair_feasibility >= np.float32(threshold) if open_world else None
        return tuple(self._finder.find(scene, allowed, whole))

    def recognize_features(
        self,
        features: Floats,
        *,
        top_k: int = 5,
        open_world: bool = False,
        min_feasibility: float | None = None,
    ) -> Recognition:
        """`recognize` for an image whose backbone features [F] are at hand."""
        if not 1 <= top_k <= MAX_TOP_K:
            raise InvalidInputError(f"top_k is {top_k}; it runs from 1 to {MAX_TOP_K}.")
        threshold, open_world = self._threshold(min_feasibility), self._is_open(open_world)
        vector = self.model.image_vectors(features[None])[0]
        image, least, outside = self._image_side(vector), np.float32(threshold), None
        if open_world:
            ranked, chances = self._in_open_world(image.open, top_k, least)
        else:
            ranked, chances, outside = self._in_closed_world(image, top_k, least)
        attributes, objects = self._lexicon.probabilities(vector)
        attributes = attributes * (self._applicable @ objects)
        return Recognition(
            self.model.id,
            open_world,
            self._predictions(ranked[:top_k], chances),
            _likeliest(self.vocabulary.attributes, attributes),
            _likeliest(self.vocabulary.objects, objects),
            outside=outside,
            none=round(max(1 - float(objects.sum()), 0.0), 4),
        )

    def plan(self, query: Query, like: Floats | None = None) -> SearchPlan:
        """How to rank a gallery for a query, alone or starting from an image's vector."""
        return self.planner.plan(query, like)

    def _threshold(self, asked: float | None) -> float:
        threshold = self.model.manifest.feasibility_threshold if asked is None else asked
        if not -1 <= threshold <= 1:
            raise InvalidInputError(f"min_feasibility is {threshold}; it runs from -1 to 1.")
        return threshold

    def _is_open(self, asked: bool) -> bool:
        return asked or self.model.manifest.open_world or not self.model.declared

    @cached_property
    def _finder(self) -> ObjectFinder:
        return ObjectFinder(self._lexicon, self.compositions)

    @cached_property
    def _applicable(self) -> Floats:
        return self.vocabulary.applicable().astype(np.float32)

    @cached_property
    def _pairs(self) -> Floats:
        """`pair_feasibility`, with 1 for the pairs of saved compositions."""
        attributes, objects = self.vocabulary.encode(
            list(filterfalse(self._is_forbidden, self._saved))
        )
        pairs = np.pad(self.pair_feasibility, ((0, 1), (0, 0)))
        pairs[attributes, objects[:, None]] = 1
        return pairs[:-1]

    @cached_property
    def _image_side(self) -> ImageSide:
        return self._scorer.image_side(self._pairs)

    def _rank_closed(
        self, query: Floats, k: int, bias: float, threshold: np.float32, *, as_list: bool = False
    ) -> _Ranked:
        masked = self._feasibilities < threshold
        if as_list and self.model.list_biases:
            query = self._list.joint(query[None])[0]
        query = np.append(query, np.array([bias, as_list], np.float32))
        rows, scores = self._index.search(query, max(k, SOFTMAX_CANDIDATES) + int(masked.sum()))
        return [
            (self.compositions[row], score)
            for row, score in zip(rows.tolist(), scores.tolist(), strict=True)
            if not masked[row]
        ]

    def _rank_open(self, query: Floats, k: int, threshold: np.float32) -> _Ranked:
        bias = self.model.manifest.open_bias
        ranked = self._rank_closed(query, k, bias, threshold)
        # The beam finds declared compositions too; those keep their scores from the index.
        found = self._open_world.search(
            query, self._scorer.compose_ids, self.pair_feasibility >= threshold, max(2 * k, BEAM)
        )
        for attributes, object_id, score in zip(*(part.tolist() for part in found), strict=True):
            composition = self.vocabulary.decode(attributes, object_id)
            if composition not in self._closed:
                ranked.append((composition, score + bias * (composition not in self._seen)))
        return sorted(ranked, key=lambda entry: -entry[1])

    def _in_open_world(
        self, query: Floats, k: int, threshold: np.float32
    ) -> tuple[_Ranked, Floats]:
        ranked = self._rank_open(query, k, threshold)
        return ranked, self._scorer.probabilities([score for _, score in ranked], open_world=True)

    def _in_closed_world(
        self, image: ImageScores, k: int, threshold: np.float32
    ) -> tuple[_Ranked, Floats, Prediction | None]:
        """Also the best answer of all, if that is not on the list."""
        bias = self.model.manifest.bias
        ranked = self._rank_closed(image.closed, k, bias, np.float32(-1), as_list=True)
        chances = self._scorer.probabilities([score for _, score in ranked], open_world=False)
        if ranked and ranked[0][1] >= image.highest - _ROUNDING:
            return ranked, chances, None
        opened, shares = self._in_open_world(image.open, 1, threshold)
        if not opened or opened[0][0] in self._closed:
            return ranked, chances, None
        if not self.model.manifest.factorised:  # Its softmax over the list knows of nothing else.
            chances *= shares[[each in self._closed for each, _ in opened]].sum() / shares.sum()
        return ranked, chances, self._predictions(opened[:1], shares)[0]

    def _predictions(self, ranked: _Ranked, probabilities: Floats) -> tuple[Prediction, ...]:
        return tuple(
            Prediction(each, score, float(probability), self.feasibility(each), self.origin(each))
            for (each, score), probability in zip(ranked, probabilities, strict=False)
        )

    def _apply_rules(self) -> frozenset[tuple[str, str]]:
        """Writes the user's rules into `pair_feasibility`, and returns the forbidden pairs."""
        attributes, objects = self.vocabulary.attribute_ids, self.vocabulary.object_ids
        rules = {(rule.attribute, rule.object): rule.allowed for rule in self.customisation.rules}
        for (attribute, name), allowed in rules.items():
            if attribute in attributes and name in objects:
                self.pair_feasibility[attributes[attribute], objects[name]] = 1 if allowed else -1
        return frozenset(pair for pair, allowed in rules.items() if not allowed)

    def _is_forbidden(self, composition: Composition) -> bool:
        pairs = ((name, composition.object) for name in composition.attributes)
        return bool(self._forbidden) and not self._forbidden.isdisjoint(pairs)


def _likeliest(names: Sequence[str], probabilities: Floats) -> tuple[Confidence, ...]:
    count = max(_LISTED_WORDS, int((probabilities >= _LISTED_PROBABILITY).sum()))
    order = np.argsort(-probabilities, kind="stable")[:count]
    return tuple(Confidence(names[i], min(float(probabilities[i]), 1.0)) for i in order)
