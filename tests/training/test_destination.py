import shutil

import pytest

from composight.errors import ConfigError
from composight.model.integrity import verify_backbone
from composight_training.backbones import Backbone
from composight_training.export import check_destination
from composight_training.pipeline.zero_shot import init_model
from tests.accidents import invert


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("notes.txt", "holds notes.txt"),
        (".git/config", "holds .git"),
        ("backbone/mine.onnx", "holds backbone/mine.onnx"),
        ("README.md", "has been edited"),
        ("manifest.json", "no manifest"),
    ],
)
def test_a_model_folder_with_anything_of_the_users_is_kept(tiny_model, tmp_path, name, cause):
    out = shutil.copytree(tiny_model, tmp_path / "out")
    (out / ".DS_Store").touch()
    check_destination(out)
    (out / name).parent.mkdir(exist_ok=True)
    (out / name).write_text('{"name": "mine"}')
    with pytest.raises(ConfigError, match=cause):
        check_destination(out)


def test_a_file_that_is_saved_there_during_the_work_is_kept(shapes, tiny_backbone, tmp_path):
    def save_notes(*_):
        (tmp_path / "notes.txt").write_text("mine")

    vocabulary = shapes / "vocabulary.yaml"
    with pytest.raises(ConfigError, match="notes"):
        init_model(tmp_path, vocabulary, backbone=tiny_backbone, on_progress=save_notes)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_a_model_shares_no_file_with_the_cache_and_a_damaged_cache_is_made_again(
    tiny_backbone, tmp_path, monkeypatch
):
    monkeypatch.setenv("COMPOSIGHT_CACHE", str(tmp_path / "cache"))
    backbone = Backbone.prepare(tiny_backbone)
    backbone.install(tmp_path / "backbone")
    sound = (backbone.folder / "text.onnx").read_bytes()

    invert(backbone.folder / "text.onnx")

    verify_backbone(tmp_path / "backbone")
    assert (Backbone.prepare(tiny_backbone).folder / "text.onnx").read_bytes() == sound
