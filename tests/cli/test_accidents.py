"""Damaged models, lost folders and unwanted files, as a user of the commands meets them."""

import json
import os
import shutil
from pathlib import Path

import pytest

from composight.model.manifest import read_manifest
from composight_index import Gallery
from tests.accidents import invert

DATA = Path("composight-data")
FILES = ["visual.onnx", "manifest.json", "backbone/image.onnx", "backbone/text.onnx"]


def answer(run):
    return json.loads(run("search", "shiny red circle", "--json").out)


def states(run):
    return {line.split()[0]: line.split()[-1] for line in run("models").out.splitlines()[1:]}


@pytest.fixture
def ids(run, photos, tiny_model, retrained_model):
    """Of a gallery's previous model, and its active one."""
    run("index", photos, "--model", tiny_model)
    run("switch", retrained_model)
    return read_manifest(tiny_model).id, read_manifest(retrained_model).id


@pytest.mark.parametrize("name", FILES)
def test_with_the_active_model_damaged_the_way_back_is_open(run, ids, name):
    old, new = ids
    invert(DATA / "models" / new / name)
    assert "composight switch" in run("search", "red", code=1).err
    assert name in run("doctor", code=1).out
    assert new in run("backup", "copy", code=1).err
    assert not list(Path().glob("copy*"))
    assert states(run) == {new: "damaged", old: "ok"}

    run("switch", "--back")

    assert answer(run)["model"] == old
    assert "--remove" in run("doctor", code=1).out
    run("models", "--remove", new)
    run("doctor")
    run("backup", "copy")


@pytest.mark.parametrize("command", [("switch",), ("index", "photos", "--model")])
@pytest.mark.parametrize("harm", [invert, Path.unlink, lambda path: shutil.rmtree(path.parents[1])])
def test_naming_a_sound_copy_repairs_the_gallerys(run, ids, retrained_model, command, harm):
    before = answer(run)
    harm(DATA / "models" / ids[1] / "backbone/text.onnx")
    run(*command, retrained_model)
    assert answer(run) == before
    assert set(states(run).values()) == {"ok"}


def test_the_gallery_serves_from_its_own_copy(run, photos, tiny_model, other_backbone_model):
    mine = shutil.copytree(tiny_model, "model")
    run("index", photos, "--model", mine)
    run("backup", "copy")
    before = answer(run)

    with Gallery.open(DATA, Path(mine)) as gallery:
        shutil.copytree(other_backbone_model, mine, dirs_exist_ok=True)  # Writes in place, as cp.
        shutil.rmtree(mine)
        assert len(gallery.search("shiny red circle").hits) == 3

    assert answer(run) == before
    run("doctor", "--data", "copy")
    assert "Without --model" in run("index", photos, "--model", mine, code=1).err


def test_prune_deletes_the_older_copies(run, ids, other_backbone_model):
    run("switch", other_backbone_model)
    assert ids[0] in run("models", "--prune").err
    assert ids[1] in run("models", "--prune", "--keep", 1).err
    active = read_manifest(other_backbone_model).id
    assert [path.name for path in (DATA / "models").iterdir()] == [active]
    assert "active" in run("models", "--remove", active, code=1).err


def test_doctor_names_a_damaged_image_and_a_scan_of_the_touched_file_mends_it(run, photos, ids):
    for path in DATA.glob("images/*/*"):
        invert(path)
    assert "2 more are damaged" in run("doctor", code=1).out
    assert run("backup", "copy", "--skip-damaged").err.count("Left out") == 3
    for path in photos.rglob("*.png"):
        os.utime(path)
    run("index", photos)
    run("doctor")


def test_doctor_finds_a_damaged_database(run, ids):
    invert(DATA / "gallery.db")
    assert "Restore a backup" in run("doctor", code=1).out


def test_remove_takes_ids_or_a_folder_and_leaves_the_files(run, photos, ids):
    result = run("remove", "a.png", "typo.png", code=1)
    assert (result.out, "'typo.png'" in result.err) == ("Removed 1 images.\n", True)
    assert {hit["id"] for hit in answer(run)["results"]} == {"b.png", "sub/c.png"}
    assert str(photos) in run("remove", "--folder", "typo", code=1).err
    assert "2 images" in run("remove", "--folder", "photos").out
    assert answer(run)["results"] == []
    assert len(list(photos.rglob("*.png"))) == 3
    run("remove", code=2)


def test_index_and_tag_exclude_and_count_what_they_cannot_read(run, photos, tiny_model):
    for name in ("x.jxl", "y.NEF", "z.nef", "sub/w.jxl", "notes.txt"):
        (photos / name).write_bytes(b"-")
    for command, wanted in (("index", "1 added"), ("tag", "a.png")):
        result = run(command, photos, "--model", tiny_model, "--exclude", "sub", "--exclude", "b.*")
        assert (wanted in result.out, len(result.out.splitlines())) == (True, 1)
        assert "2 .nef" in result.err
        assert "1 .jxl" in result.err
    os.environ["COMPOSIGHT_EXCLUDE"] = "my drafts, sub"
    assert run("index", photos).out.startswith("1 added, 0 updated, 1 unchanged")
