"""CPU time of the default backbone's profiles, and their agreement with PyTorch in fp32.

Run as `python -m benchmarks.backbones [FOLDER ...]`; it samples the images in each folder.
"""

import random
import sys
import time
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import SiglipModel

from composight.encoder import ImageEncoder, TextEncoder
from composight.images import EXTENSIONS
from composight_training.backbones import DEFAULT_BACKBONE, PROFILES, Backbone
from composight_training.backbones.checkpoint import find_checkpoint
from composight_training.backbones.pretrained import load_pretrained

FOLDERS = ["../shared/data/catalogue/images", "../shared/data/fruit/images"]
IMAGES_PER_FOLDER = 8
TEXTS = [
    f"{opening}{words}"
    for opening in ("", "a photo of a ")
    for words in ("red striped wallet", "spoiled banana", "wooden chair", "dog on a beach")
]


def timed(function, inputs):
    """The result, and milliseconds of CPU time for each input."""
    function(inputs[:1])
    start = time.process_time()
    result = function(inputs[1:])
    return result, 1000 * (time.process_time() - start) / (len(inputs) - 1)


def report(name, milliseconds, ours, theirs):
    cosines = torch.cosine_similarity(torch.tensor(ours), theirs)
    print(f"| {name} | {milliseconds:.0f} | {cosines.mean():.4f} | {cosines.min():.4f} |")


def main(folders):
    torch.set_num_threads(1)
    model = load_pretrained(SiglipModel, find_checkpoint(DEFAULT_BACKBONE).folder)
    paths = []
    for folder in folders:
        found = sorted(p for p in Path(folder).rglob("*") if p.suffix.lower() in EXTENSIONS)
        paths += random.Random(0).sample(found, min(IMAGES_PER_FOLDER, len(found)))

    def plain(pixels):
        inputs = torch.tensor(pixels).permute(0, 3, 1, 2) / 127.5 - 1
        batches = (model.vision_model(b, interpolate_pos_encoding=True) for b in inputs.split(8))
        return torch.cat([batch.pooler_output for batch in batches])

    print("| Run | CPU ms each | Mean cosine | Lowest cosine |\n|---|---|---|---|")
    for profile in PROFILES:
        backbone = Backbone.prepare(profile=profile)
        encoder = ImageEncoder.load(backbone.folder, "cpu")
        pixels = np.stack([encoder.prepare(path) for path in [paths[0], *paths]])
        expected, baseline = timed(plain, pixels)
        if profile == "accurate":
            print(f"| transformers, fp32, 224, batches of 8 | {baseline:.0f} | | |")
        features, milliseconds = timed(encoder.encode, pixels)
        report(f"`{profile}`", milliseconds, features[:, : backbone.recipe.blocks[0]], expected)

    tokenizer = Tokenizer.from_file(str(backbone.folder / "tokenizer.json"))
    ids = torch.tensor([encoding.ids for encoding in tokenizer.encode_batch(TEXTS)])
    vectors, milliseconds = timed(TextEncoder(backbone.folder).encode, ["warm up", *TEXTS])
    report("Text tower", milliseconds, vectors, model.text_model(ids).pooler_output)


if __name__ == "__main__":
    main(sys.argv[1:] or FOLDERS)
