import numpy as np
import pytest

from composight.model.manifest import RegionSettings
from composight.model.regions.colours import COLOUR_BINS
from composight.model.regions.features import SHAPE_COLUMNS, Regions
from composight.model.regions.head import RegionHead, RegionWeights
from composight.vocabulary import AttributeGroup, Vocabulary
from composight.vocabulary.composition import Composition, Instance
from composight_training.methods.regions.loss import Batch, region_loss
from composight_training.methods.regions.targets import region_targets

GROUPS = {
    "colour": AttributeGroup(pick="one", values=("red", "blue")),
    "size": AttributeGroup(pick="at-most-one", values=("small", "large")),
    "finish": AttributeGroup(pick="any", values=("shiny", "worn")),
}
LABELS = [
    [
        Instance(Composition(("red", "small"), "bag"), (0, 0, 0.5, 0.5)),
        Instance(Composition(("blue",), "bag"), (0.5, 0.5, 1, 1)),
    ],
    [],
    [Instance(Composition(("shiny", "worn"), "hat")), Instance(Composition(("red",), "coat"))],
]
WIDTH = 5
SIZES = {
    "objects": (WIDTH, 3),
    "shapes": (SHAPE_COLUMNS, 3),
    "object_biases": (3,),
    "offsets": (3,),
    "attributes": (WIDTH, 6),
    "colours": (COLOUR_BINS, 6),
    "attribute_biases": (6,),
}


@pytest.mark.parametrize("name", SIZES)
def test_the_gradient_is_that_of_finite_differences(name):
    normal = np.random.default_rng(0).standard_normal
    vocabulary = Vocabulary(attribute_groups=GROUPS, object_groups={"all": ("bag", "coat", "hat")})
    weights = RegionWeights(
        **{n: normal(size) for n, size in SIZES.items()},
        plain=normal(WIDTH),
        several=normal((WIDTH, 2)),
    )
    head = RegionHead(vocabulary, RegionSettings(offset=0), weights)
    quarters = np.tile(np.arange(4).reshape(2, 2).repeat(2, 0).repeat(2, 1).ravel(), (3, 1))
    regions = Regions.of(normal((3, 4, WIDTH)), 0, quarters, np.full(quarters.shape, 1 / 16))
    logits = (normal((3, 4, width)) for width in (3, 1, 6))
    inputs = (normal((12, width)) for width in (WIDTH, SHAPE_COLUMNS, COLOUR_BINS))
    batch = Batch(*logits, *inputs, region_targets(head, regions, LABELS))
    change = {n: 0.2 * normal(size) for n, size in SIZES.items()}

    step = 1e-5 * normal(SIZES[name])
    up, down = (
        region_loss(head, batch, change | {name: change[name] + each})[0] for each in (step, -step)
    )
    gradient = region_loss(head, batch, change)[1][name]
    assert (gradient * step).sum() == pytest.approx((up - down) / 2, rel=1e-5)
