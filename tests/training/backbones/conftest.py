import pytest

from composight import Recognizer
from composight.errors import ModelError
from composight_training.backbones import DEFAULT_BACKBONE, Backbone
from composight_training.backbones.siglip import abridging
from composight_training.backbones.weights import find_checkpoint
from composight_training.pipeline.zero_shot import init_model
from tests.needs import missing
from tests.tiny_backbones import tiny_siglip, tiny_timm


@pytest.fixture(scope="session")
def _cache_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="module")
def backbone_cache(_cache_folder):
    """The modules that use it share their exports."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COMPOSIGHT_CACHE", str(_cache_folder))
        yield _cache_folder


@pytest.fixture(scope="session")
def siglip_folder(tmp_path_factory):
    return tiny_siglip(tmp_path_factory.mktemp("siglip"))


@pytest.fixture(scope="session")
def timm_folder(tmp_path_factory):
    return tiny_timm(tmp_path_factory.mktemp("timm"))


@pytest.fixture(scope="module")
def siglip(siglip_folder, backbone_cache):
    with pytest.MonkeyPatch.context() as patch:  # Its tokenizer knows few words.
        patch.setattr(abridging, "_NOUNS", ("circle", "square", "star", "dog", "apple", "shirt"))
        patch.setattr(abridging, "_ADJECTIVES", ("small", "blue", "dark", "plain", "ripe"))
        return Backbone.prepare(siglip_folder, device="cpu")


@pytest.fixture(scope="module")
def resnet(timm_folder, backbone_cache):
    return Backbone.prepare(timm_folder, size=48, device="cpu")


@pytest.fixture(scope="module")
def half(siglip_folder, backbone_cache):
    """In fp16, and with fewer patches than it was trained on."""
    return Backbone.prepare(siglip_folder, profile="fp16", size=24, device="cpu")


@pytest.fixture(params=["siglip", "half", "resnet"])
def backbone(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def weights():
    """Of the real SigLIP 2."""
    try:
        return find_checkpoint(DEFAULT_BACKBONE).folder
    except ModelError as error:
        missing(str(error))


@pytest.fixture(scope="module")
def built_in(weights, built):
    return Recognizer.load(built("real-built-in", lambda out: init_model(out, device="cpu")), "cpu")
