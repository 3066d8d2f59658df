import pytest

from composight.vocabulary import Vocabulary
from composight_training.backbones import Backbone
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
