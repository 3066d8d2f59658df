"""Real backbone folders with small, seeded, random weights. No network is needed."""

import json
from pathlib import Path

import numpy as np

_WORDS = """a an the of and photo picture this is red green blue yellow purple orange pink brown
black white grey small large striped plain dotted solid hollow outlined dark light circle square
triangle cross ring star diamond bar shape fresh spoiled ripe apple banana wallet shirt dog leather
wooden shiny round crimson"""


def _seeded_weights(model):
    """Drawn with numpy's frozen legacy generator, so that they are the same everywhere."""
    random = np.random.RandomState(0)
    weights = {}
    for name, tensor in sorted(model.state_dict().items()):
        if tensor.ndim > 1:
            value = random.standard_normal(tensor.shape) / np.sqrt(tensor[0].numel())
        elif name.endswith("bias"):
            value = 0.02 * random.standard_normal(tensor.shape)
        elif name.endswith("weight"):  # The gain of a normalisation layer.
            value = 1 + 0.1 * random.standard_normal(tensor.shape)
        else:
            weights[name] = tensor.numpy()
            continue
        weights[name] = value.astype(np.float32)
    return weights


def _write(folder, weights, **json_files):
    from safetensors.numpy import save_file

    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    save_file(weights, folder / "model.safetensors", metadata={"format": "pt"})
    for name, content in json_files.items():
        (folder / f"{name}.json").write_text(json.dumps(content))
    return folder


def tiny_siglip(folder):
    """Both towers, 64 wide, for 32-pixel images, with a tokenizer of whole words."""
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import SiglipConfig, SiglipModel

    tokens = {word: i for i, word in enumerate(["<pad>", "<eos>", "<unk>", *_WORDS.split()])}
    tower = {
        "hidden_size": 64,
        "intermediate_size": 128,
        "num_hidden_layers": 4,
        "num_attention_heads": 4,
    }
    ids = {"vocab_size": len(tokens), "pad_token_id": 0, "eos_token_id": 1, "bos_token_id": None}
    config = {
        "model_type": "siglip",
        "vision_config": {**tower, "image_size": 32, "patch_size": 8},
        "text_config": {**tower, **ids},
    }
    weights = _seeded_weights(SiglipModel(SiglipConfig.from_dict(config)))
    weights["logit_scale"] = np.array([2.5], np.float32)
    weights["logit_bias"] = np.array([-5], np.float32)
    # Padding fills most of the 64 places. Unless it is quiet, all texts get nearly one vector.
    weights["text_model.embeddings.token_embedding.weight"][:2] = 0
    weights["text_model.embeddings.position_embedding.weight"] *= 1e-3
    for name in weights:
        if name.startswith("text_model.encoder.layers.0.") and name.endswith("bias"):
            weights[name] *= 0.1
    preprocessor = {"image_mean": [0.5] * 3, "image_std": [0.5] * 3, "resample": 2}
    folder = _write(folder, weights, config=config, preprocessor_config=preprocessor)

    tokenizer = Tokenizer(models.WordLevel(tokens, unk_token="<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing("$A <eos>", None, [("<eos>", 1)])
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


def tiny_timm(folder):
    """A ResNet of four blocks for 32-pixel images."""
    import timm

    arguments = {"channels": [16, 16, 32, 64]}
    config = {
        "architecture": "test_resnet",
        "num_classes": 0,
        "model_args": arguments,
        "pretrained_cfg": {"input_size": [3, 32, 32], "mean": [0.5] * 3, "std": [0.25] * 3},
    }
    model = timm.create_model("test_resnet", num_classes=0, **arguments)
    return _write(folder, _seeded_weights(model), config=config)
