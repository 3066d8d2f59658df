import numpy as np
from PIL import Image

from composight.model.encoder import ImageEncoder


def photos(folder, count, seed):
    random = np.random.default_rng(seed)
    paths = [folder / f"{i}.png" for i in range(count)]
    for path in paths:
        Image.fromarray(random.integers(0, 256, (3, 4, 3), np.uint8)).resize((50, 40)).save(path)
    return paths


def pixels_of(backbone, paths):
    encoder = ImageEncoder.load(backbone.folder, "cpu")
    return encoder, np.stack([encoder.prepare(path) for path in paths])


def cosines(a, b):
    return (a * b).sum(1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)
