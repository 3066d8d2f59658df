"""How closely the default backbone's smaller inputs and int8 follow PyTorch in fp32.

Run as `python -m benchmarks.backbones [FOLDER ...]`; it samples the images in each folder.
"""

import random
import sys
from pathlib import Path

import numpy as np
import torch
from PIL.Image import Resampling
from tokenizers import Tokenizer
from transformers import SiglipModel

from benchmarks.accuracy.bench import table
from composight.images import decode
from composight.model.encoder import ImageEncoder, TextEncoder
from composight_index import scan_folder
from composight_training.backbones import DEFAULT_BACKBONE, Backbone
from composight_training.backbones.pretrained import load_pretrained
from composight_training.backbones.torch_session import TorchSession
from composight_training.backbones.weights import find_checkpoint

FOLDERS = ["../shared/data/catalogue", "../shared/data/fruit"]
IMAGES_PER_FOLDER = 32
SIZES = (128, 160, 176, 192)
TEXTS = [
    f"{opening}{words}"
    for opening in ("", "a photo of a ")
    for words in ("red striped wallet", "spoiled banana", "wooden chair", "dog on a beach")
]


def plain(model, paths, size):
    """The pooled output of transformers, which interpolates the position embeddings."""
    images = [
        decode(each, at_least=size).resize((size, size), Resampling.BILINEAR) for each in paths
    ]
    inputs = torch.tensor(np.stack(images)).permute(0, 3, 1, 2) / 127.5 - 1
    batches = (model.vision_model(each, interpolate_pos_encoding=True) for each in inputs.split(8))
    return torch.cat([batch.pooler_output for batch in batches])


def pooled(encoder, paths):
    features = encoder.encode(np.stack([encoder.prepare(path) for path in paths]))
    return torch.tensor(features[:, : encoder.recipe.blocks[0]])


def agreement(ours, theirs):
    cosines = torch.cosine_similarity(ours, theirs)
    return f"{cosines.mean():.4f} ({cosines.min():.3f})"


def main(folders):
    model = load_pretrained(SiglipModel, find_checkpoint(DEFAULT_BACKBONE).folder)
    samples = [
        random.Random(0).sample([file.path for file in scan_folder(each).files], IMAGES_PER_FOLDER)
        for each in folders
    ]
    paths = [path for sample in samples for path in sample]
    references = [plain(model, sample, 224) for sample in samples]

    def against_224(vectors):
        pairs = zip(vectors.split(IMAGES_PER_FOLDER), references, strict=True)
        return [f"{torch.cosine_similarity(*pair).mean():.3f}" for pair in pairs]

    rows = []
    for size in SIZES:
        backbone = Backbone.prepare(size=size)
        ours = pooled(ImageEncoder.load(backbone.folder, "cpu"), paths)
        exact = pooled(ImageEncoder(backbone.recipe, TorchSession(backbone.recipe, "cpu")), paths)
        interpolated = against_224(plain(model, paths, size))
        rows.append([size, *against_224(ours), *interpolated, agreement(ours, exact)])
    names = [f"{kind}: {each.name}" for kind in ("Cut", "Interpolated") for each in folders]
    table(["Pixels", *names, "Int8 against fp32 (lowest)"], rows)

    tokenizer = Tokenizer.from_file(str(backbone.folder / "tokenizer.json"))
    ids = torch.tensor([encoding.ids for encoding in tokenizer.encode_batch(TEXTS)])
    vectors = torch.tensor(TextEncoder(backbone.folder).encode(TEXTS))
    print("The text tower:", agreement(vectors, model.text_model(ids).pooler_output))


if __name__ == "__main__":
    main([Path(each) for each in sys.argv[1:] or FOLDERS])
