import numpy as np
import pytest

from composight.model.regions.colours import colour_bins, patch_colours

RED = np.array([200, 30, 30], np.uint8)


def red_share(pixels, **options):
    """In the middle one of nine patches, which a red strap crosses."""
    pixels[10:20, 14:16] = RED
    counts = patch_colours(pixels, 3, **options)[4]
    return counts[colour_bins(RED)] / counts.sum()


@pytest.mark.parametrize("level", [0, 128, 251])
def test_a_backdrop_hardly_counts_beside_a_thin_thing(level):
    pixels = (level + np.random.default_rng(0).integers(5, size=(30, 30, 3))).astype(np.uint8)
    assert red_share(pixels) > 0.8
    assert red_share(pixels, with_backdrop=True) == pytest.approx(0.2)


def test_a_wall_in_a_scene_counts_in_full():
    pixels = np.full((30, 30, 3), 250, np.uint8)
    pixels[20:] = 90
    assert red_share(pixels) == pytest.approx(0.2)
