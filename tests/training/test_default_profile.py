"""Only a model with regions pays for a larger input."""

import pytest

from composight_training.backbones import PROFILES
from composight_training.backbones.registry import Profile
from composight_training.pipeline import train
from composight_training.pipeline.zero_shot import init_model

SMALL, LARGE = 24, 32


@pytest.fixture(autouse=True)
def _profiles_that_differ_for_the_tiny_backbone(monkeypatch, tmp_path):
    monkeypatch.setitem(PROFILES, "balanced", Profile("int8", 3))
    monkeypatch.setenv("COMPOSIGHT_CACHE", str(tmp_path / "cache"))


def test_init_reads_more_pixels_for_regions_unless_told_otherwise(shapes, tiny_backbone, tmp_path):
    def size(**options):
        model = init_model(tmp_path / "model", shapes, backbone=tiny_backbone, **options)
        return model.manifest.recipe.size

    assert (size(), size(regions=False), size(profile="balanced")) == (LARGE, SMALL, SMALL)


def test_so_does_training_on_scenes_unless_it_inherits(
    shapes, shape_scenes, tiny_backbone, tmp_path
):
    lone = train(shapes, tmp_path / "lone", backbone=tiny_backbone)
    scenes = train(shape_scenes, tmp_path / "scenes", backbone=tiny_backbone)
    heir = train(shape_scenes, tmp_path / "heir", inherit=lone.path)
    assert [each.manifest.recipe.size for each in (lone, scenes, heir)] == [SMALL, LARGE, SMALL]
