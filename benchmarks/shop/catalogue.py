"""A folder of product photos with copies planted in it, and a feed that lists them."""

import csv
import hashlib

import numpy as np

from benchmarks.shop.photos import COPIES, recoloured, shot_again
from composight import images
from composight_training.datasets import read_dataset

PLANTED_SHARE = 0.04


def write_photos(dataset, folder, count, split):
    """A file is named `PHOTO-KIND.jpg`, and the files of one PHOTO are copies of each other.

    Only photos of `split` get copies, and a twin in another colour that is no copy.
    """
    folder.mkdir(parents=True)
    random, samples = np.random.default_rng(0), read_dataset(dataset).samples
    distinct = {hashlib.sha256(each.image.read_bytes()).digest(): each for each in samples}
    samples = [*distinct.values()]
    samples = [samples[i] for i in random.permutation(len(samples))[: count // 2]]
    real = [images.decode(each.image) for each in samples]
    files = {f"{n}-original": each.image.read_bytes() for n, each in enumerate(samples)}
    chosen = [n for n, each in enumerate(samples) if each.split == split]
    for turn in range(round(PLANTED_SHARE * count)):
        n, copy = chosen[turn % len(chosen)], COPIES[random.integers(len(COPIES))]
        files[f"{n}-{copy.__name__}-{turn}"] = copy(real[n], random)
        if turn < len(chosen) and (twin := recoloured(real[n], random)):
            files[f"twin{n}-recoloured"] = twin
    for n in range(len(files), count):
        files[f"{n}-made"] = shot_again(real[n % len(real)], random)
    for name, data in files.items():
        (folder / f"{name}.jpg").write_bytes(data)


def write_feed(path, photos, raised=0):
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["image", "sku", "title", "brand", "price"])
        for n, photo in enumerate(sorted(each.name for each in photos.iterdir())):
            title, price = f"Model {n % 977} in style {n % 31}", 5 + n % 200 + raised
            rows.writerow([f"{photos.name}/{photo}", f"S-{n}", title, f"Brand {n % 50}", price])
    return path
