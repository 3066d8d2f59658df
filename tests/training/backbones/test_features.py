import hashlib
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
import torch

from composight.errors import DamagedImageError, DeviceError
from composight.model.cuda_twin import float_products
from composight.model.encoder import ImageEncoder
from composight.model.sessions import has_cuda_provider, open_session
from composight_training.backbones import Backbone
from composight_training.backbones.torch_session import TorchSession
from tests.training.backbones.samples import cosines, photos, pixels_of

pytestmark = pytest.mark.usefixtures("backbone_cache")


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
