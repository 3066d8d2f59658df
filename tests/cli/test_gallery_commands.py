import json
import os
import re
import shutil
from pathlib import Path

import pytest

from composight.model.manifest import read_manifest
from tests.servers import Server, wait_until


def found(run, *arguments):
    return sorted(line.split(maxsplit=1)[1] for line in run("search", *arguments).out.splitlines())


def test_index_then_search_with_the_model_that_the_gallery_last_used(run, photos, tiny_model):
    (photos / "bad\x1b[2J.png").write_text("<html>")
    indexed = run("index", photos, "--model", tiny_model)
    assert indexed.out.startswith("3 added")
    assert "Skipped bad" in indexed.err
    assert "\x1b" not in indexed.err
    assert found(run, "red", "circle") == ["a.png", "b.png", "sub/c.png"]

    (photos / "b.png").unlink()
    assert "2 unchanged, 1 removed" in run("index", photos).out
    answer = json.loads(run("search", "red circle", "--top-k", 1, "--json").out)
    assert (answer["model"], len(answer["results"])) == (read_manifest(tiny_model).id, 1)
    assert "The nearest are: bar" in run("search", "red barx").err
    assert json.loads(run("search", "-blue", "bar", "--json").out)["query"]["excluded"] == ["blue"]
    assert "--topk" in run("search", "bar", "--topk", 3, code=2).err
    assert found(run, "--like", photos / "a.png", "--top-k", 1) == ["a.png"]


def test_search_filters_sorts_groups_and_counts(run, photos, tiny_model):
    rows = ("image,sku,price,size", "a.png,A,5,42", "b.png,A,30,38", "sub/c.png,B,20,")
    (photos / "feed.csv").write_text("\n".join(rows))
    run("index", photos / "feed.csv", "--model", tiny_model)

    listed = run("search", "--where", "price>=10", "--sort", "-price", "--facet-by", "sku")
    assert listed.out.split("\n")[:3] == [
        "1.000  b.png      30",
        "1.000  sub/c.png  20",
        "sku: A 1, B 1",
    ]
    assert "match: 2" in listed.err
    assert found(run, "--where", "size=42", "--where", "size=38") == ["a.png", "b.png"]
    assert found(run, "--where", "size!=*") == found(run, "--where", "sku!=A") == ["sub/c.png"]
    assert found(run, "--filter", '{"metadata": {"price": 5}}') == ["a.png"]
    assert len(found(run, "circle", "--group-by", "sku")) == 2
    assert "price < 10" in run("search", "circle under $10").err
    assert "not a condition" in run("search", "--where", "cheap", code=2).err


def test_a_missing_folder_leaves_the_gallery_alone(run, photos, tiny_model):
    run("index", photos, "--model", tiny_model)
    shutil.rmtree(photos)
    assert "not a folder" in run("index", photos, code=1).err
    assert len(found(run, "red")) == 3


def test_variables_stand_for_options(run, photos, tiny_model, tmp_path):
    os.environ.update(COMPOSIGHT_MODEL=str(tiny_model), COMPOSIGHT_DATA="elsewhere")
    run("index", photos)
    assert len(found(run, "red", "--data", tmp_path / "elsewhere")) == 3
    assert "no gallery in other" in run("search", "red", "--data", "other", code=1).err
    assert not (tmp_path / "other").exists()


def test_a_running_server_follows_switch_and_is_backed_up(
    run, photos, tiny_model, retrained_model, tmp_path
):
    old, new = read_manifest(tiny_model).id, read_manifest(retrained_model).id
    with Server(tmp_path / "composight-data", tiny_model, folder=photos) as server:
        server.wait_for_indexing()
        assert new in run("switch", retrained_model).out
        wait_until(lambda: server.client.get("/v1/model").json()["id"] == new)
        assert [line.split()[0] for line in run("models").out.splitlines()] == ["ID", new, old]
        assert "3 images" in run("backup", "copy").out
        assert old in run("switch", "--back").out
        wait_until(lambda: server.client.get("/v1/model").json()["id"] == old)
        assert "--port" in run("serve", "--port", server.port, code=1).err
    shutil.rmtree(photos)
    assert "3 images" in run("restore", "copy", "--data", "restored").out
    answer = json.loads(run("search", "red", "--data", "restored", "--json").out)
    assert (answer["model"], len(answer["results"])) == (new, 3)
    assert "Error" in run("restore", "copy", "--data", "restored", code=1).err


def test_a_switch_that_embeds_again_says_how_to_avoid_it(
    run, photos, shapes, tiny_model, other_backbone_model
):
    run("index", photos, "--model", other_backbone_model)
    advice = run("switch", tiny_model).err
    assert "embedded again" in advice
    assert "embedded again" not in run("switch", "--back").err

    run("train", shapes, "--out", "new", "--inherit", re.search(r"--inherit (\S+)", advice)[1])
    assert read_manifest(Path("new")).fingerprint == read_manifest(other_backbone_model).fingerprint
    assert "embedded again" not in run("switch", "new").err


def test_migrate_copies_into_the_engines_of_the_settings(run, photos, tiny_model, tmp_path):
    run("index", photos, "--model", tiny_model)
    assert "Error" in run("migrate", code=1).err
    os.environ["COMPOSIGHT_FILES_URL"] = (tmp_path / "files").as_uri()
    assert "3 images" in run("migrate").out
    stored = {path.read_bytes() for path in (tmp_path / "files").rglob("*") if path.is_file()}
    assert (photos / "a.png").read_bytes() in stored
    assert len(found(run, "red")) == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("index", "photos", "--model", "photos"), "not a model folder"),
        (("index", "photos", "--model", "MODEL", "--data", "photos/a.png"), "a.png"),
        (("serve", "nowhere", "--model", "MODEL", "--port", 0), "not a folder"),
        (("serve", "--host", "0.0.0.0", "--port", 0, "--model", "nowhere"), "--allow-keyless"),
        (("switch", "--back"), "no gallery"),
        (("backup", "copy"), "no gallery"),
        (("restore", "photos"), "photos"),
    ],
)
@pytest.mark.usefixtures("photos")
def test_bad_input_gets_a_message(run, tiny_model, arguments, cause):
    arguments = [tiny_model if each == "MODEL" else each for each in arguments]
    assert cause in run(*arguments, code=1).err
