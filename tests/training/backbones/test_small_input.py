import numpy as np
import pytest

from composight.model.recipe import FeatureRecipe
from composight_training.backbones import Backbone
from composight_training.backbones.siglip.small_input import cut_positions


def grid(side=14, width=32):
    random = np.random.default_rng(0)
    rows, columns = random.standard_normal((2, side, width))
    noise = 0.01 * random.standard_normal((side, side, width))
    return (rows[:, None] + columns + noise).astype(np.float32)


def test_neighbours_stay_neighbours_inside_the_border():
    table = grid()
    cut = cut_positions(table, 10).reshape(10, 10, -1)
    assert np.array_equal(cut[1:-1, 1:-1], table[3:11, 3:11])
    assert np.array_equal(cut[::9, ::9], table[::13, ::13])


@pytest.mark.parametrize("side", range(8, 14))
def test_each_marked_embedding_survives_once_and_near_its_place(side):
    table, marked = grid(), [(2, 0), (2, 13), (3, 13), (0, 11), (7, 7)]
    for number, place in enumerate(marked):
        table[place][number] += 20
    cut = cut_positions(table, side).reshape(side, side, -1)
    assert (cut.max(axis=-1) > 10).sum() == len(marked)
    for place in marked:
        (found,) = np.argwhere((cut == table[place]).all(axis=-1))
        assert np.abs(found + 0.5 - np.add(place, 0.5) * side / 14).max() < 1.5


@pytest.mark.parametrize(
    ("size", "positions"), [(16, "interpolated"), (24, "cut"), (32, "interpolated")]
)
def test_only_a_somewhat_smaller_input_is_cut(
    tiny_backbone, size, positions, tmp_path, monkeypatch
):
    monkeypatch.setenv("COMPOSIGHT_CACHE", str(tmp_path))
    assert Backbone.prepare(tiny_backbone, size=size).recipe.positions == positions


def test_a_recipe_that_names_no_positions_keeps_its_fingerprint():
    stored = {
        "backbone": "google/siglip2-base-patch16-224",
        "weights": "4ff531bd79f69c81d18c3d36146b8c1a109739cfd678e401eb39f07065391801",
        "revision": 1,
        "size": 160,
        "precision": "int8",
        "resample": "bilinear",
        "mean": [0.5] * 3,
        "std": [0.5] * 3,
        "blocks": [768] * 4,
    }
    assert FeatureRecipe(**stored).fingerprint == "b625a453be5eb436"
    assert FeatureRecipe(**stored, positions="cut").fingerprint != "b625a453be5eb436"
