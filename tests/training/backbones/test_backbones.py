import hashlib
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
import torch
from PIL import Image
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

from composight.errors import (
    ConfigError,
    DamagedImageError,
    DeviceError,
    InvalidInputError,
    MissingExtraError,
    ModelError,
    StorageError,
)
from composight.model.cuda_twin import float_products
from composight.model.encoder import ImageEncoder, TextEncoder
from composight.model.sessions import has_cuda_provider, open_session
from composight_training.backbones import (
    DEFAULT_BACKBONE,
    Backbone,
    agreement,
    builtin_prompts,
    encode_words,
)
from composight_training.backbones.exports import PROFILES
from composight_training.backbones.siglip import abridging, int8, probes
from composight_training.backbones.torch_session import TorchSession
from composight_training.backbones.weights import find_checkpoint
from tests.tiny_backbones import tiny_siglip, tiny_timm


@pytest.fixture(scope="module", autouse=True)
def cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COMPOSIGHT_CACHE", str(folder))
        yield folder


@pytest.fixture(scope="module")
def siglip_folder(tmp_path_factory):
    return tiny_siglip(tmp_path_factory.mktemp("siglip"))


@pytest.fixture(scope="module")
def siglip(siglip_folder):
    with pytest.MonkeyPatch.context() as patch:  # Its tokenizer knows few words.
        patch.setattr(abridging, "_NOUNS", ("circle", "square", "star", "dog", "apple", "shirt"))
        patch.setattr(abridging, "_ADJECTIVES", ("small", "blue", "dark", "plain", "ripe"))
        return Backbone.prepare(siglip_folder, device="cpu")


@pytest.fixture(scope="module")
def resnet(tmp_path_factory):
    return Backbone.prepare(tiny_timm(tmp_path_factory.mktemp("timm")), size=48, device="cpu")


@pytest.fixture(scope="module")
def half(siglip_folder):
    """In fp16, and with fewer patches than it was trained on."""
    return Backbone.prepare(siglip_folder, profile="fp16", size=24, device="cpu")


@pytest.fixture(params=["siglip", "half", "resnet"])
def backbone(request):
    return request.getfixturevalue(request.param)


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


def test_training_gets_the_features_that_serving_makes(backbone, tmp_path):
    paths = photos(tmp_path, 6, seed=0)
    encoder, pixels = pixels_of(backbone, paths)
    features = backbone.features(paths)
    assert features.shape == (6, backbone.recipe.width)
    assert len(np.unique(features, axis=0)) == 6
    assert np.array_equal(features, features.astype(np.float16))
    with ThreadPoolExecutor(4) as pool:  # Alone and concurrently, against in a batch.
        alone = np.concatenate(list(pool.map(encoder.encode, pixels[:, None])))
    assert np.array_equal(alone, features)
    assert backbone.features([]).shape == encoder.encode(pixels[:0]).shape == (0, len(alone[0]))


def test_features_agree_with_pytorch(backbone, tmp_path):
    encoder, pixels = pixels_of(backbone, photos(tmp_path, 6, seed=1))
    reference = ImageEncoder(backbone.recipe, TorchSession(backbone.recipe, "cpu"))
    assert cosines(encoder.encode(pixels), reference.encode(pixels)).min() > 0.998


@pytest.mark.parametrize("size", [16, 32, 48])
def test_fp32_siglip_matches_transformers_at_any_size(siglip_folder, size, tmp_path):
    from transformers import SiglipModel

    backbone = Backbone.prepare(siglip_folder, profile="accurate", size=size)
    encoder, pixels = pixels_of(backbone, photos(tmp_path, 3, seed=2))
    tower = SiglipModel.from_pretrained(siglip_folder).vision_model.requires_grad_(False)
    inputs = torch.tensor(pixels).permute(0, 3, 1, 2) / 127.5 - 1
    expected = tower(inputs, interpolate_pos_encoding=True).pooler_output
    assert pixels.shape == (3, size, size, 3)
    np.testing.assert_allclose(encoder.encode(pixels)[:, :64], expected, atol=3e-3)


def test_the_fp16_graph_for_cuda_agrees_with_the_one_for_cpus(half, tmp_path):
    encoder, pixels = pixels_of(half, photos(tmp_path, 4, seed=3))
    twin = open_session(half.folder / "image-cuda.onnx").run(pixels=pixels)[0]
    assert cosines(twin, encoder.encode(pixels)).min() > 0.999


def test_the_int8_graph_for_cuda_is_made_from_the_one_for_cpus(siglip, tmp_path):
    assert not (siglip.folder / "image-cuda.onnx").exists()
    (path := tmp_path / "twin.onnx").write_bytes(float_products(siglip.folder / "image.onnx"))
    operators = {node.op_type for node in onnx.load(path).graph.node}
    assert not operators & {"DynamicQuantizeMatMul", "ReduceMax"}
    encoder, pixels = pixels_of(siglip, photos(tmp_path, 4, seed=3))
    twin = open_session(path).run(pixels=pixels)[0]
    assert cosines(twin, encoder.encode(pixels)).min() > 0.999


def test_fp16_is_kept_out_of_the_residual_stream(half):
    graph = onnx.load(half.folder / "image-cuda.onnx").graph
    types = {each.name: each.data_type for each in graph.initializer}

    def halves(kind):
        nodes = (node for node in graph.node if node.op_type == kind)
        return sum(types.get(node.input[1]) == onnx.TensorProto.FLOAT16 for node in nodes)

    assert halves("MatMul") == 4 * 4  # Four in each layer.
    assert halves("LayerNormalization") == 0


@pytest.mark.gpu
@pytest.mark.skipif(not (has_cuda_provider() and torch.cuda.is_available()), reason="needs a GPU")
def test_cuda_agrees_with_the_cpu(backbone, tmp_path):
    on_cpu, pixels = pixels_of(backbone, photos(tmp_path, 40, seed=4))
    on_cuda = ImageEncoder.load(backbone.folder, "cuda")
    assert on_cuda.device == "cuda"
    assert cosines(on_cuda.encode(pixels), on_cpu.encode(pixels)).min() > 0.999


@pytest.mark.skipif(has_cuda_provider(), reason="needs the cpu extra")
def test_cuda_is_refused_where_there_is_none(siglip_folder, tmp_path):
    with pytest.raises(DeviceError):
        Backbone.prepare(siglip_folder, device="cuda").features(photos(tmp_path, 1, seed=5))


@pytest.mark.skipif(has_cuda_provider(), reason="needs the cpu extra")
def test_with_cuda_in_pytorch_alone_int8_features_come_from_the_cpu(siglip, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    encoder, pixels = pixels_of(siglip, paths := photos(tmp_path, 2, seed=11))
    assert siglip.recipe.precision == "int8"
    assert np.array_equal(Backbone(siglip.folder, "cuda").features(paths), encoder.encode(pixels))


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


def test_texts_match_transformers_on_padded_lower_case(siglip, siglip_folder):
    from transformers import SiglipModel

    tokenizer = Tokenizer.from_file(str(siglip_folder / "tokenizer.json"))
    texts = ["red circle", "a photo of a blue square", "red " * 63]
    ids = [(tokenizer.encode(text).ids + [0] * 64)[:64] for text in texts]
    tower = SiglipModel.from_pretrained(siglip_folder).text_model.requires_grad_(False)
    expected = tower(torch.tensor(ids)).pooler_output.numpy()
    vectors = TextEncoder(siglip.folder).encode([" RED\tCircle", texts[1], "red " * 500])
    assert cosines(vectors, expected).min() > 0.995
    assert vectors[0] @ vectors[1] < 0.95
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(siglip.texts(texts), vectors, atol=1e-3)
    assert np.array_equal(encode_words(texts, siglip), siglip.texts(texts))


def test_only_short_prompts_are_abridged(siglip):
    prompts = ["a photo of a wallet.", "a photo of a shiny red wallet."]
    others = ["a photo of a red wallet", "red wallet.", f"a photo of a {'red ' * 9}wallet."]
    encoder = TextEncoder(siglip.folder)
    exact, abridged = (encoder.encode(prompts + others, each) for each in (False, True))
    assert (exact == abridged).all(axis=1).tolist() == [False, False, True, True, True]
    assert cosines(abridged, exact).min() > 0.98


def test_stored_prompts_are_not_read_again(siglip, tmp_path, monkeypatch):
    monkeypatch.setattr(builtin_prompts, "vectors_file", lambda digest: tmp_path / digest)
    red, blue, star = siglip.texts(["red", "blue", "star"])
    builtin_prompts.store_vectors(siglip.recipe.weights, ["red", "blue"], np.stack([blue, red]))
    np.testing.assert_allclose(siglip.texts(["blue", "star", "red"]), [red, star, blue], atol=1e-3)


def test_any_text_can_be_encoded(siglip):
    vectors = TextEncoder(siglip.folder).encode(["", "\0", "\udcff", "猫 🐈"])
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert siglip.texts([]).shape == (0, 64)


def test_words_come_from_mini_lm_without_a_text_tower(resnet):
    with pytest.raises(ModelError, match="no text tower"):
        resnet.texts(["red"])
    red, crimson, wallet = encode_words(["red", "crimson", "brown leather wallet"], resnet)
    assert red @ crimson > red @ wallet
    np.testing.assert_allclose(encode_words(["red"], resnet)[0], red, atol=1e-4)


def test_an_interrupted_extraction_resumes(resnet, tmp_path):
    paths = photos(tmp_path, 100, seed=6)

    def interrupt(stage, done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        resnet.features(paths, interrupt)
    progress = []
    features = resnet.features([*paths, paths[-1]], lambda _, *counts: progress.append(counts))
    assert progress == [(64, 101), (101, 101)]
    encoder, pixels = pixels_of(resnet, [*paths, paths[-1]])
    assert np.array_equal(features, encoder.encode(pixels))


def test_the_cache_goes_by_content_and_recipe(siglip, resnet, tmp_path):
    (path,) = photos(tmp_path, 1, seed=7)
    planted = np.full((1, resnet.recipe.width), 3, np.float32)
    resnet.remember([hashlib.sha256(path.read_bytes()).hexdigest()], planted)
    assert np.array_equal(resnet.features([shutil.copy(path, tmp_path / "copy.jpg")]), planted)
    assert siglip.features([path]).std() > 0
    photos(tmp_path, 1, seed=8)
    assert resnet.features([path]).std() > 0


def test_a_bad_image_is_named(resnet, tmp_path):
    paths = photos(tmp_path, 3, seed=9)
    os.truncate(paths[1], 200)
    with pytest.raises(DamagedImageError, match=r"1\.png"):
        resnet.features(paths)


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
    monkeypatch.setattr(agreement, "_LEAST_MEAN_COSINE", 0)
    assert exporter.export_images(PROFILES["balanced"], None, tmp_path).precision == "int8"


def test_one_probe_may_dip_but_not_far():
    def probes(*cosines):
        return np.array([[each, (1 - each**2) ** 0.5] for each in cosines])

    agreement.check_agreement(probes(0.98, 0.998, 0.998), probes(1, 1, 1), 0.95, "sound")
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
    with pytest.raises(ConfigError, match="accurate, balanced, fast"):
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
