"""Joins the pieces of one object that have been given different names.

In a large vocabulary a head is a "boy" and the arms below it a "man", and a tomato's skin a "plum".
The thresholds were chosen on validation photos of products, pairs of them, outfits and scenes.
"""

import numpy as np

from composight.arrays import Bools, Floats
from composight.images.boxes import shared_sides
from composight.model.regions.instances import Instances
from composight.model.regions.scenes import Scenes

PEOPLE = ("baby", "child", "boy", "girl", "man", "woman", "person", "people")

_CLOSE_NAMES = 0.55  # A cosine, as of "shoe" and "sneaker".
_OVERLAP, _IN_LINE = 0.5, 0.6  # Shares of the smaller box's area, and of the narrower one's width.
_JOINED_OVERLAP = 0.6
_WHOLE_WEIGHT = 0.5
# Beside a lone product, what draws less of the attention than both of these is a shadow or a strap.
_LEAST_SALIENCE, _LEAST_AGAINST_MAIN = 0.04, 0.3


def join_fragments(
    scene: Scenes, found: Instances, named: Bools, names: Floats, people: Bools, whole: Floats
) -> dict[int, Floats]:
    """For one photo: each object's leading region, with the weights [K] of all of its regions.

    `names` [O, O] has the objects' cosines, `people` [O] those that are persons, and `whole` [O]
    the whole photo's log-probabilities.
    """
    objects, parts = found.objects[0], found.parts[0]
    is_product = scene.still_life[0] > 0.5
    overlaps, in_line = _overlaps(scene.regions.boxes(found.parts)[0])
    close, person = names[objects[:, None], objects] >= _CLOSE_NAMES, people[objects]
    renamed = close & (objects[:, None] != objects)
    alike = person[:, None] == person
    # Products stand apart. A person may wear one, which cuts the person into head, arms and legs.
    same = (overlaps >= _OVERLAP) & (renamed | is_product) & alike
    same |= (in_line >= _IN_LINE) & close & person[:, None] & person
    merits = np.log(found.probabilities[0] + 1e-30) + is_product * _WHOLE_WEIGHT * whole[objects]
    order = sorted(np.flatnonzero(named).tolist(), key=lambda place: -merits[place])
    joined = _join({place: parts[place] for place in order}, same, overlaps)
    if is_product:  # What has been joined may cover a piece that none of its own pieces did.
        grown = np.stack([joined.get(place, own) for place, own in enumerate(parts)])
        overlaps, _ = _overlaps(scene.regions.boxes(grown[None])[0])
        joined = _join(joined, (overlaps >= _JOINED_OVERLAP) & alike, overlaps)
    if scene.single[0] <= 0.5 or not joined:
        return joined
    saliences = {place: (own > 0) @ scene.regions.salience[0] for place, own in joined.items()}
    least = min(_LEAST_SALIENCE, _LEAST_AGAINST_MAIN * max(saliences.values()))
    return {place: own for place, own in joined.items() if saliences[place] >= least}


def _join(pieces: dict[int, Floats], same: Bools, overlaps: Floats) -> dict[int, Floats]:
    """Of the earlier pieces that it is the same as, a piece joins the one that it overlaps most."""
    joined: dict[int, Floats] = {}
    for place, weights in pieces.items():
        owners = (each for each in joined if same[place, each])
        owner = max(owners, key=lambda each: overlaps[place, each], default=place)
        joined[owner] = joined.get(owner, 0) + weights
    return joined


def _overlaps(boxes: Floats) -> tuple[Floats, Floats]:
    """[K, K] each: by area, and from left to right."""
    shared, sides = shared_sides(boxes[:, None], boxes), boxes[:, 2:] - boxes[:, :2]
    widths, areas = sides[:, 0], sides.prod(axis=1)
    return (
        shared.prod(axis=-1) / np.minimum(areas[:, None], areas),
        shared[..., 0] / np.minimum(widths[:, None], widths),
    )
