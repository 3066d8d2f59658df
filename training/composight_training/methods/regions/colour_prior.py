"""Which pixels speak for which colour word.

A region's vector has attended to the whole photo, and so takes on the colours of its neighbours.
Its histogram has not.
"""

from collections.abc import Sequence

import numpy as np
from PIL import ImageColor

from composight.arrays import Floats
from composight.model.regions.colours import COLOUR_BINS, colour_bins
from composight.vocabulary.vocabulary_file import builtin_vocabulary

# As photos show them, which is duller than on a colour chart.
_SHADES = {
    "black": ("#141414", "#2a2a2e"),
    "white": ("#f4f4f4", "#d8d8dc"),
    "grey": ("#585858", "#808080", "#a8a8a8"),
    "silver": ("#a0a0a4", "#c8c8cc"),
    "gold": ("#c8a040", "#d8c080", "#a08040"),
    "beige": ("#d8c8a8", "#b8a488"),
    "brown": ("#50301c", "#784828", "#a06c40"),
    "red": ("#c82028", "#e04038"),
    "maroon": ("#601420", "#802838"),
    "orange": ("#f07820", "#e86838"),
    "yellow": ("#f0d030", "#e8dc78", "#d0a828"),
    "green": ("#30903c", "#284830", "#68703c", "#90c870"),
    "turquoise": ("#30b8b8", "#187880", "#90d8d0"),
    "blue": ("#2858c0", "#486890", "#90b4dc", "#283868"),
    "navy blue": ("#1c2448", "#28345c"),
    "purple": ("#683890", "#482858", "#b098d0"),
    "pink": ("#f0a8b8", "#e04888"),
}
_LIGHTING, _NOISE, _SAMPLES = 0.2, 10.0, 4000  # The spread of log-brightness, and of each channel.
_UNCLAIMED = 0.01  # A bin with less of any colour's pixels speaks for none.
# Chosen on the train and val splits of outfits and products. The usual share is taken off, so that
# a word without shades, such as "multicoloured", is not crowded out.
_WEIGHT, _USUAL_SHARE = 3.5, 0.1


def colour_weights(values: Sequence[str]) -> Floats:
    """[bins, values] for a group's attributes.

    They are zero unless most are colours: "gold" among metals, or "green" among teas, is none.
    """
    aliases = builtin_vocabulary().aliases
    shades = [_SHADES.get(aliases.get(name, name)) for name in values]
    known = [place for place, own in enumerate(shades) if own]
    weights = np.zeros((COLOUR_BINS, len(values)), np.float32)
    if len(known) > max(len(values) / 2, 1):
        expected = np.stack([_histogram(own) for own in shades if own], axis=1)
        shares = expected / (expected.sum(axis=1, keepdims=True) + _UNCLAIMED)
        weights[:, known] = _WEIGHT * (shares - _USUAL_SHARE)
    return weights


def _histogram(shades: Sequence[str]) -> Floats:
    rng = np.random.default_rng(0)
    lighting = np.exp(_LIGHTING * rng.standard_normal((_SAMPLES, 1, 1)))
    noise = _NOISE * rng.standard_normal((_SAMPLES, 1, 3))
    pixels = (lighting * [*map(ImageColor.getrgb, shades)] + noise).clip(0, 255).astype(np.uint8)
    counts = np.bincount(colour_bins(pixels).ravel(), minlength=COLOUR_BINS)
    shares: Floats = (counts / counts.sum()).astype(np.float32)
    return shares
