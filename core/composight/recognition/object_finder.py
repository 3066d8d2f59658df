"""Names the objects of a photo, each with its attributes and its box."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from composight.arrays import Bools, Floats
from composight.images.boxes import Box, to_box
from composight.model.lexicon import Lexicon
from composight.model.regions.instances import find_instances
from composight.model.regions.lexicon import RegionLexicon
from composight.model.regions.scenes import Scenes
from composight.recognition.fragments import PEOPLE, join_fragments
from composight.vocabulary.composition import Composition

# What leaving out a `pick: one` group is worth, for a declared composition that does.
_UNCLEAR = 0.35
_IMPOSSIBLE = -1e4
_SAME_AS_WHOLE = 0.5


@dataclass(frozen=True, slots=True)
class Region:
    """One object of a photo. `probability` is that of the object with all of its attributes."""

    composition: Composition
    probability: float
    box: Box

    @property
    def label(self) -> str:
        return self.composition.label


class ObjectFinder:
    """`compositions` are the closed world."""

    def __init__(self, lexicon: Lexicon, compositions: Sequence[Composition]) -> None:
        self._words = RegionLexicon(lexicon)
        self._vocabulary = lexicon.vocabulary
        self._max_attributes = lexicon.model.manifest.max_attributes
        known = lexicon.model.vocabulary.object_ids
        self._known = np.array([known.get(name, -1) for name in self._vocabulary.objects])
        self._people = np.isin(self._vocabulary.objects, PEOPLE)
        scenery = lexicon.model.regions.settings.scenery if lexicon.model.regions else ()
        self._scenery = np.isin(self._vocabulary.objects, scenery)
        self._compositions = compositions
        self._groups = self._vocabulary.group_ids()
        self._picks = [group.pick for group in self._vocabulary.attribute_groups.values()]

    def find(self, scene: Scenes, allowed: Bools | None, whole: Region | None) -> list[Region]:
        """Best first. `allowed` [A, O] is the open world's mask, or None for the closed world.

        `whole` is the answer for the whole photo, which even a blank one has. In a product
        shot it stands for the only object that the regions show, or for one that they name alike.
        """
        objects = self._words.words(scene, "object")
        if allowed is None:
            objects = np.where(self._has_compositions, objects, np.float32(_IMPOSSIBLE))
        names = np.pad(scene.head.similarities, (0, 1))[np.ix_(self._known, self._known)]
        found = find_instances(scene.regions, objects, self._words.words(scene, "attribute"), names)
        seen = np.append(scene.whole_objects[0], scene.whole_objects.max())[self._known]
        named = found.named[0] & ~self._scenery[found.objects[0]]
        joined, regions = join_fragments(scene, found, named, names, self._people, seen), []
        own = self._vocabulary.object_ids[whole.composition.object] if whole else 0
        if whole and scene.single[0] > 0.5 and joined and not self._scenery[own]:
            main = np.exp(objects[0, :, own])
            place = max(joined, key=lambda each: main[each])
            if len(joined) == 1 or main[place] >= _SAME_AS_WHOLE * found.probabilities[0, place]:
                regions.append(replace(whole, box=_box(scene, joined.pop(place) * main)))
        for place, parts in joined.items():
            id, attributes = int(found.objects[0, place]), found.attributes[0, place]
            if allowed is None:
                composition = self._best_declared(id, attributes)
            else:
                composition = self._best_allowed(id, attributes * allowed[:, id])
            ids = [self._vocabulary.attribute_ids[name] for name in composition.attributes]
            probability = found.probabilities[0, place] * attributes[ids].prod()
            regions.append(Region(composition, float(probability), _box(scene, parts)))
        return sorted(regions, key=lambda region: -region.probability)

    def _best_allowed(self, object: int, attributes: Floats) -> Composition:
        """Each required group's best value, and then whatever is likelier than not."""
        chosen: dict[int, int] = {}
        required = np.array([self._picks[group] == "one" for group in self._groups], bool)
        for id in np.lexsort((-attributes, ~required)).tolist():
            if attributes[id] > (0 if required[id] else 0.5):
                group = self._groups[id]
                chosen.setdefault(-1 - id if self._picks[group] == "any" else group, id)
        return self._vocabulary.decode(list(chosen.values())[: self._max_attributes], object)

    def _best_declared(self, object: int, attributes: Floats) -> Composition:
        totals = np.bincount(self._groups, attributes, len(self._picks))[self._groups]
        picks = np.array(self._picks, str)[self._groups]
        none = np.select([picks == "one", picks == "any"], [_UNCLEAR, 1 - attributes], 1 - totals)
        odds = np.append(np.log(attributes.clip(1e-9) / none.clip(1e-9)), 0)
        own = self._by_object[object]
        return own[int(odds[self._vocabulary.encode(own)[0]].sum(axis=1).argmax())]

    @cached_property
    def _by_object(self) -> list[list[Composition]]:
        lists: list[list[Composition]] = [[] for _ in self._vocabulary.objects]
        for each in self._compositions:
            lists[self._vocabulary.object_ids[each.object]].append(each)
        return lists

    @cached_property
    def _has_compositions(self) -> Bools:
        return np.array([bool(each) for each in self._by_object])


def _box(scene: Scenes, weights: Floats) -> Box:
    return to_box(scene.regions.boxes(weights[None, None])[0, 0])
