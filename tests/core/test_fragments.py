"""Pieces of one object under different names, on a grid of 8 × 8 patches."""

from types import SimpleNamespace

import numpy as np
import pytest

from composight.model.regions.features import Regions
from composight.model.regions.instances import Instances
from composight.recognition.fragments import join_fragments

NAMES = ("man", "boy", "shirt", "shoe", "sneaker", "egg")
CLOSE = ({"man", "boy"}, {"shoe", "sneaker"})
TOP, MIDDLE, BOTTOM = np.s_[:2, 2:6], np.s_[2:6, 2:6], np.s_[6:, 2:6]
LEFT, RIGHT, WHOLE, CORNER = np.s_[:, :3], np.s_[:, 5:], np.s_[:, :], np.s_[:1, :1]


def objects(*pieces, still_life=0.0, single=0.0):
    """Each piece is a name and a place, likeliest first. It hides any later one that it covers."""
    count, owners = len(pieces), np.full((8, 8), 255)
    for number, (_, place) in reversed(list(enumerate(pieces))):
        owners[place] = number
    blank, attention = np.ones((1, count, 64)), np.full((1, 64), 1 / 64)
    regions = Regions.of(blank, blank, owners.reshape(1, 64), attention)
    scene = SimpleNamespace(regions=regions, still_life=[still_life], single=[single])
    ids, named = np.array([[NAMES.index(name) for name, _ in pieces]]), np.ones((1, count), bool)
    found = Instances(named, ids, np.linspace(0.9, 0.5, count)[None], np.eye(count)[None], blank)
    names = np.array([[a == b or {a, b} in CLOSE for a in NAMES] for b in NAMES], float)
    people = np.isin(NAMES, ["man", "boy"])
    joined = join_fragments(scene, found, named[0], names, people, np.zeros(len(NAMES)))
    return {pieces[place][0]: np.count_nonzero(parts) for place, parts in joined.items()}


@pytest.mark.parametrize("still_life", [0, 1])
def test_a_head_and_the_legs_below_it_are_one_person_and_the_shirt_is_not(still_life):
    pieces = ("man", TOP), ("man", BOTTOM), ("shirt", MIDDLE), ("boy", WHOLE)
    assert objects(*pieces, still_life=still_life) == {"man": 3, "shirt": 1}
    assert objects(("man", LEFT), ("boy", RIGHT), still_life=still_life) == {"man": 1, "boy": 1}


def test_close_names_in_one_place_are_one_object():
    assert objects(("sneaker", MIDDLE), ("shoe", WHOLE)) == {"sneaker": 2}
    assert objects(("sneaker", TOP), ("shoe", BOTTOM)) == {"sneaker": 1, "shoe": 1}


def test_only_in_a_still_life_is_whatever_overlaps_a_thing_a_part_of_it():
    pieces = ("shoe", MIDDLE), ("egg", WHOLE)
    assert objects(*pieces) == {"shoe": 1, "egg": 1}
    assert objects(*pieces, still_life=1) == {"shoe": 2}
    apart = ("shoe", LEFT), ("egg", RIGHT)
    assert objects(*apart, still_life=1, single=1) == {"shoe": 1, "egg": 1}


def test_two_pieces_of_a_product_are_one_object_if_a_third_covers_both():
    pieces = ("shoe", np.s_[3:5, 1:3]), ("egg", np.s_[3:5, 5:7]), ("shirt", WHOLE)
    assert objects(*pieces, still_life=1) == {"shoe": 3}
    assert len(objects(*pieces)) == 3


def test_a_speck_is_passed_over_only_beside_a_lone_product():
    pieces = ("shoe", MIDDLE), ("egg", CORNER)
    assert objects(*pieces, still_life=1) == {"shoe": 1, "egg": 1}
    assert objects(*pieces, still_life=1, single=1) == {"shoe": 1}
