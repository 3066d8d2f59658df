"""With the real built-in model, a plain background does not make several things one product."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from composight.model.regions.head import RegionWeights
from composight.model.regions.scenes import Scenes
from composight_training.datasets import read_dataset
from tests.needs import shared_data


def scenes_of(recognizer, photos):
    model = recognizer.model
    return model.scenes(*model.extract(np.stack([*map(model.encoder.prepare, photos)])))


def scores(recognizer, scenes, text):
    return recognizer.planner.plan_scene(recognizer.parser.parse(text)).match(scenes).scores


@pytest.fixture(scope="module")
def products():
    samples = read_dataset(shared_data("catalogue")).split("val")
    return lambda name: [each.image for each in samples if each.composition.object == name][:6]


@pytest.fixture(scope="module")
def studio():
    """Outfits with trousers and shoes. All but their garments' boxes is white."""
    photos = []
    for path, labels in read_dataset(shared_data("outfits")).photos("val").items():
        if {"trousers", "shoes", "shirt"} <= {each.composition.object for each in labels}:
            street = Image.open(path)
            photos.append(Image.new("RGB", street.size, "white"))
            for each in labels:
                box = (np.array(each.box) * (*street.size, *street.size)).astype(int).tolist()
                photos[-1].paste(street.crop(box), box)
    return photos[:12]


def test_the_garments_of_an_outfit_in_a_studio_are_found(built_in, studio):
    scenes = scenes_of(built_in, studio)
    assert np.median(scores(built_in, scenes, "shoes")) > 0.7
    assert np.median(scores(built_in, scenes, "trousers and shoes")) > 0.5
    assert (scenes.still_life > 0.5).sum() <= 2


def test_each_of_four_products_laid_out_is_found(built_in, products):
    names, photos = ("watch", "backpack", "sunglasses", "wallet"), []
    for paths in zip(*map(products, names), strict=True):
        photos.append(Image.new("RGB", (120, 160)))
        for place, path in enumerate(paths):
            photos[-1].paste(Image.open(path), (60 * (place % 2), 80 * (place // 2)))
    scenes = scenes_of(built_in, photos)
    assert min(np.median(scores(built_in, scenes, name)) for name in names) > 0.7


def test_one_product_is_a_product_shot_even_in_a_pair_or_worn(built_in, products):
    names = ("watch", "sports shoes", "earrings", "socks", "shirt", "dress")
    scenes = scenes_of(built_in, [path for name in names for path in products(name)])
    assert (scenes.product_shot > 0.5).mean() >= 0.9


def test_a_model_without_those_weights_goes_by_the_background_and_the_regions(built_in, studio):
    model, now = built_in.model, scenes_of(built_in, studio)
    arrays = model.regions.weights.arrays()
    del arrays["region_several"]
    head = replace(model.regions, weights=RegionWeights.read(arrays))
    prompts = model.readout.prompts[len(model.vocabulary.attributes) :]
    before = Scenes(head, model.layout, prompts, now.whole, now.regions)
    assert (before.product_shot == before.still_life).all()
    assert before.product_shot.mean() > now.product_shot.mean() + 0.25
