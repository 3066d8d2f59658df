"""`python -m tests.siglip_probes` stores what PyTorch gives for the default backbone's probes."""

import numpy as np
import torch
from safetensors.numpy import save
from tokenizers import Tokenizer
from transformers import SiglipModel

from composight_training.backbones import DEFAULT_BACKBONE, PROFILES
from composight_training.backbones.agreement import probe_images
from composight_training.backbones.pretrained import load_pretrained
from composight_training.backbones.siglip import probes
from composight_training.backbones.siglip.torch_reference import ImageFeatures
from composight_training.backbones.weights import find_checkpoint


def outputs(model, folder, recipes):
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    ids = [(tokenizer.encode(text).ids + [0] * 64)[:64] for text in probes.TEXTS]
    tokens = probes.tokens(model.config.vision_config.hidden_size)
    tensors = {
        "texts": model.text_model(torch.tensor(ids)).pooler_output,
        "regions": model.vision_model.head(torch.from_numpy(tokens)),
    }
    for recipe in recipes:
        pixels = torch.from_numpy(probe_images(recipe.size))
        tensors[probes.image_name(recipe)] = ImageFeatures(model.vision_model, recipe)(pixels)
    return {name: tensor.numpy() for name, tensor in tensors.items()}


if __name__ == "__main__":
    checkpoint = find_checkpoint(DEFAULT_BACKBONE)
    siglip = checkpoint.load()
    recipes = {siglip.recipe("fp32", siglip.size(each.patches)) for each in PROFILES.values()}
    found = outputs(load_pretrained(SiglipModel, checkpoint.folder), checkpoint.folder, recipes)
    halves = {name: array.astype(np.float16) for name, array in found.items()}
    probes.outputs_file(checkpoint.digest).write_bytes(save(halves))
