import os
import shutil

import pytest

from composight.errors import ModelError
from composight.model import Model, integrity
from composight.model.recipe import BACKBONE_FILES, CUDA_GRAPH
from tests.accidents import invert
from tests.index.galleries import count_calls


@pytest.fixture
def model(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setenv("COMPOSIGHT_CACHE", str(tmp_path / "cache"))
    return shutil.copytree(tiny_model, tmp_path / "model")


@pytest.mark.parametrize("name", [*BACKBONE_FILES, "checksums.json"])
def test_damage_to_any_file_of_the_backbone_is_named(model, name):
    if name == CUDA_GRAPH:  # Only the fp16 profile has one.
        shutil.copyfile(model / "backbone/image.onnx", model / "backbone" / name)
        checksums = integrity.backbone_checksums(model / "backbone")
        (model / "backbone/checksums.json").write_bytes(checksums)
    invert(model / "backbone" / name)
    with pytest.raises(ModelError, match=f"{name} is damaged"):
        Model.load(model)


def test_damage_between_loading_and_first_use_is_noticed(model):
    loaded = Model.load(model)
    invert(model / "backbone/text.onnx")
    with pytest.raises(ModelError, match="damaged"):
        loaded.read(["shiny"])


def test_the_backbone_of_another_model_is_refused(model, other_backbone_model):
    shutil.copytree(other_backbone_model / "backbone", model / "backbone", dirs_exist_ok=True)
    with pytest.raises(ModelError, match="not the backbone"):
        Model.load(model)


def test_a_large_backbone_is_read_again_only_when_changed_asked_for_or_due(model, monkeypatch):
    def reads_backbone(**options):
        hashed.clear()
        integrity.verify_model(model, **options)
        return any(path.name == "image.onnx" for path, _ in hashed)

    monkeypatch.setattr(integrity, "TRUSTED_FROM_BYTES", 0)
    hashed = count_calls(monkeypatch, integrity, "checksum")
    assert [reads_backbone(), reads_backbone(), reads_backbone(reread=True)] == [True, False, True]
    os.utime(model / "backbone/image.onnx", (0, 0))
    assert [reads_backbone(), reads_backbone()] == [True, False]
    monkeypatch.setattr(integrity, "TRUSTED_SECONDS", 0)
    assert reads_backbone()
