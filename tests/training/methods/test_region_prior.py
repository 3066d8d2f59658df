import numpy as np
import pytest

from composight.model.regions.colours import colour_bins
from composight.vocabulary import Vocabulary
from composight_training.backbones import Backbone
from composight_training.methods.regions.colour_prior import colour_weights
from composight_training.methods.regions.prior import region_prior


@pytest.mark.parametrize(
    ("objects", "helped"),
    [(("person", "dog"), ["person"]), (("person", "woman", "dog"), []), (("baby", "dog"), [])],
)
def test_person_is_helped_only_where_no_closer_word_is(scene_model, objects, helped):
    vocabulary = Vocabulary(attribute_groups={}, object_groups={"things": objects})
    head = region_prior(vocabulary, Backbone.from_model(scene_model, "cpu"))
    offsets = dict(zip(vocabulary.objects, head.weights.offsets, strict=True))
    assert [name for name in objects if offsets[name] > offsets["dog"]] == helped


@pytest.mark.parametrize(
    ("pixel", "colour"),
    [
        ((10, 10, 10), "black"),
        ((235, 235, 235), "white"),
        ((110, 110, 110), "gray"),
        ((210, 30, 30), "red"),
        ((120, 70, 30), "brown"),
        ((40, 150, 50), "green"),
        ((40, 80, 210), "blue"),
    ],
)
def test_a_pixel_speaks_for_its_colour_and_not_for_a_word_without_shades(pixel, colour):
    words = ["black", "white", "gray", "red", "brown", "green", "blue", "multicoloured"]
    weights = colour_weights(words)[colour_bins(np.array(pixel, np.uint8))]
    assert words[weights.argmax()] == colour
    assert weights[-1] == 0


@pytest.mark.parametrize("words", [("gold", "silver", "steel", "wood"), ("green",), ()])
def test_pixels_say_nothing_in_a_group_that_is_not_of_colours(words):
    assert not colour_weights(words).any()
