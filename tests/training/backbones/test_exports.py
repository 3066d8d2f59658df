import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file, save_file

from composight.errors import (
    ConfigError,
    InvalidInputError,
    MissingExtraError,
    ModelError,
    StorageError,
)
from composight.model.encoder import ImageEncoder, TextEncoder
from composight_training.backbones import DEFAULT_BACKBONE, Backbone, agreement
from composight_training.backbones.exports import PROFILES
from composight_training.backbones.siglip import int8, probes
from composight_training.backbones.weights import find_checkpoint
from tests.tiny_backbones import tiny_siglip
from tests.training.backbones.samples import cosines, photos

pytestmark = pytest.mark.usefixtures("backbone_cache")


def test_the_default_backbone_is_one_commit_and_is_found_offline(
    siglip_folder, tmp_path, monkeypatch
):
    repository = tmp_path / f"models--{DEFAULT_BACKBONE.replace('/', '--')}"
    pinned = repository / "snapshots" / "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
    for snapshot in (pinned, pinned.with_name("f" * 40)):
        shutil.copytree(siglip_folder, snapshot)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text("f" * 40)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert find_checkpoint(DEFAULT_BACKBONE).folder == pinned


def test_the_fingerprint_follows_the_weights_and_settings_not_the_name(siglip, tmp_path):
    folder = tiny_siglip(tmp_path / "elsewhere")
    smaller = Backbone.prepare(folder, size=16).recipe
    assert smaller.backbone == str(folder)
    assert smaller.model_copy(update={"size": 32}).fingerprint == siglip.recipe.fingerprint
    recipes = [siglip.recipe, smaller, Backbone.prepare(folder, profile="accurate").recipe]
    weights = load_file(folder / "model.safetensors")
    weights["vision_model.head.probe"] = -weights["vision_model.head.probe"]
    save_file(weights, folder / "model.safetensors")
    recipes.append(Backbone.prepare(folder).recipe)
    assert len({recipe.fingerprint for recipe in recipes}) == 4


def test_of_concurrent_callers_one_exports(siglip, siglip_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("COMPOSIGHT_CACHE", str(tmp_path))
    events = []

    def prepare(_):
        return Backbone.prepare(siglip_folder, on_progress=lambda *event: events.append(event))

    with ThreadPoolExecutor(3) as pool:
        (folder,) = {backbone.folder for backbone in pool.map(prepare, range(3))}
    assert events.count(("Exporting the backbone", 1, 1)) == 1
    assert (folder / "image.onnx").read_bytes() == (siglip.folder / "image.onnx").read_bytes()


def test_a_network_that_the_graphs_cannot_express_is_refused(siglip_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("COMPOSIGHT_CACHE", str(tmp_path / "cache"))
    folder = shutil.copytree(siglip_folder, tmp_path / "other")
    config = (folder / "config.json").read_text()
    changed = config.replace('"patch_size"', '"hidden_act": "sigmoid", "patch_size"')
    (folder / "config.json").write_text(changed)
    with pytest.raises(ModelError, match="hidden_act = 'sigmoid'"):
        Backbone.prepare(folder)


@pytest.mark.parametrize("name", ["images-32-interpolated", "regions", "texts"])
def test_an_export_that_disagrees_with_stored_outputs_is_not_kept(
    siglip, siglip_folder, name, tmp_path, monkeypatch
):
    from transformers import SiglipModel

    from tests.siglip_probes import outputs

    original = SiglipModel.from_pretrained(siglip_folder).requires_grad_(False)
    stored = outputs(original, siglip_folder, [siglip.recipe])
    monkeypatch.setattr(probes, "stored_outputs", lambda _: stored)
    monkeypatch.setenv("COMPOSIGHT_CACHE", str(tmp_path / "sound"))
    Backbone.prepare(siglip_folder)
    stored[name] = stored[name][::-1]
    monkeypatch.setenv("COMPOSIGHT_CACHE", str(tmp_path / "cache"))
    with pytest.raises(ModelError, match="does not agree with the original"):
        Backbone.prepare(siglip_folder)
    assert not list((tmp_path / "cache").rglob("*.onnx"))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_weights_in_half_precision_are_read(siglip, siglip_folder, dtype, tmp_path):
    from safetensors import torch as tensors

    file = shutil.copytree(siglip_folder, tmp_path / "half") / "model.safetensors"
    weights = {name: each.to(dtype) for name, each in tensors.load_file(file).items()}
    tensors.save_file(weights, file)
    paths = photos(tmp_path, 2, seed=12)
    assert (
        cosines(Backbone.prepare(file.parent).features(paths), siglip.features(paths)).min() > 0.99
    )


def test_damaged_weights_are_named(siglip_folder, tmp_path):
    file = shutil.copytree(siglip_folder, tmp_path / "damaged") / "model.safetensors"
    weights = load_file(file)
    del weights["vision_model.head.probe"]
    save_file(weights, file)
    with pytest.raises(ModelError, match=r"vision_model\.head\.probe"):
        Backbone.prepare(file.parent)
    os.truncate(file, 1000)
    with pytest.raises(ModelError, match=r"model\.safetensors cannot be loaded"):
        Backbone.prepare(file.parent)


def test_int8_that_is_a_little_wrong_for_every_image_is_refused(
    siglip_folder, tmp_path, monkeypatch
):
    """Weights that lost their low 3 bits leave every probe above 0.98, as a sound export may."""
    quantise = int8._quantise

    def coarsely(weight):
        integers, scales = quantise(weight)
        return (8 * np.rint(integers / 8)).clip(-127, 127).astype(np.int8), scales

    monkeypatch.setattr(int8, "_quantise", coarsely)
    exporter = find_checkpoint(str(siglip_folder)).load()
    with pytest.raises(ModelError, match="does not agree with the original"):
        exporter.export_images(PROFILES["balanced"], None, tmp_path)
    monkeypatch.setattr(agreement, "_LEAST_MEDIAN_COSINE", 0)
    assert exporter.export_images(PROFILES["balanced"], None, tmp_path).precision == "int8"


def test_one_probe_may_dip_but_not_far():
    def probes(*cosines):
        return np.array([[each, (1 - each**2) ** 0.5] for each in cosines])

    for dip in (0.98, 0.96):
        agreement.check_agreement(probes(dip, 0.998, 0.998), probes(1, 1, 1), 0.95, "sound")
    with pytest.raises(ModelError, match="coarse does not agree"):
        agreement.check_agreement(probes(0.991, 0.991, 0.991), probes(1, 1, 1), 0.95, "coarse")
    with pytest.raises(ModelError, match="broken does not agree"):
        agreement.check_agreement(probes(0.9, *[1] * 19), probes(*[1] * 20), 0.95, "broken")


def test_siglip_is_exported_and_used_without_torch(siglip, siglip_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("COMPOSIGHT_CACHE", str(tmp_path / "cache"))
    photos(tmp_path, 1, seed=10)
    code = (
        "import sys, shutil; from composight_training.backbones import Backbone\n"
        f"Backbone.prepare({str(siglip_folder)!r}).install('backbone'); shutil.rmtree('cache')\n"
        "backbone = Backbone.from_model('.'); backbone.regions(['0.png']); backbone.texts(['a'])\n"
        "print(backbone.recipe.fingerprint, bool({'torch', 'transformers'} & {*sys.modules}))"
    )
    output = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert output.split() == [siglip.recipe.fingerprint, "False"]


@pytest.mark.parametrize(
    "name", ["recipe.json", "image.onnx", "text.onnx", "tokenizer.json", "tokens.safetensors"]
)
def test_a_damaged_backbone_folder_says_so(siglip, name, tmp_path):
    folder = shutil.copytree(siglip.folder, tmp_path / "backbone")
    os.truncate(folder / name, 50)
    with pytest.raises(ModelError, match="damaged"):
        ImageEncoder.load(folder, "cpu") and TextEncoder(folder).encode(["red"])


def test_bad_settings_name_their_cause(siglip, siglip_folder, tmp_path, monkeypatch):
    with pytest.raises(ConfigError, match="accurate, balanced, detailed, fast"):
        Backbone.prepare(siglip_folder, profile="turbo")
    with pytest.raises(ConfigError, match="multiple of 8"):
        Backbone.prepare(siglip_folder, size=30)
    with pytest.raises(ConfigError, match="from 16"):
        Backbone.prepare(siglip_folder, size=0)
    with pytest.raises(InvalidInputError, match="uint8"):
        ImageEncoder.load(siglip.folder, "cpu").encode(np.zeros((1, 32, 32, 3)))
    with pytest.raises(ModelError, match="neither a folder nor"):
        Backbone.prepare("resnet-eighteen")
    with pytest.raises(ModelError, match=r"no config\.json"):
        Backbone.prepare(tmp_path)
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(ModelError, match="nor a timm model"):
        Backbone.prepare(tmp_path)
    monkeypatch.setitem(sys.modules, "timm", None)
    with pytest.raises(MissingExtraError, match=r"composight\[train\]"):
        Backbone.prepare("resnet18")
    monkeypatch.setenv("COMPOSIGHT_CACHE", str(tmp_path / "config.json"))
    with pytest.raises(StorageError, match="COMPOSIGHT_CACHE"):
        Backbone.prepare(siglip_folder)
