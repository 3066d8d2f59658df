import subprocess
import sys

import pytest

from composight.errors import ConflictError
from composight.files.folders import cache_folder, check_empty, staged_folder


def test_the_cache_folder_is_a_setting(monkeypatch, tmp_path):
    monkeypatch.setenv("COMPOSIGHT_CACHE", str(tmp_path))
    assert cache_folder() == tmp_path
    monkeypatch.delenv("COMPOSIGHT_CACHE")
    assert "composight" in cache_folder().parts


def write(target, name, fail=False):
    with staged_folder(target) as folder:
        (folder / name).touch()
        assert not (target / name).exists()
        if fail:
            raise KeyboardInterrupt


def test_a_folder_is_replaced_only_by_a_finished_one(tmp_path):
    target = tmp_path / "models" / "mine"
    write(target, "first")
    with pytest.raises(KeyboardInterrupt):
        write(target, "unfinished", fail=True)
    assert [path.name for path in target.iterdir()] == ["first"]
    write(target, "second")
    assert [path.name for path in target.iterdir()] == ["second"]
    assert list(target.parent.iterdir()) == [target]


def test_a_file_in_the_way_is_kept(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(NotADirectoryError):
        write(tmp_path / "notes", "model")
    assert (tmp_path / "notes").read_text() == "mine"


KILLED = """
import os, sys
from pathlib import Path
from composight.files.folders import staged_folder

rename, renames = Path.rename, []

def rename_until_killed(*arguments):
    if len(renames) == int(sys.argv[2]):
        os._exit(9)
    renames.append(rename(*arguments))

Path.rename = rename_until_killed
with staged_folder(sys.argv[1]) as folder:
    (folder / "unfinished").touch()
"""


@pytest.mark.parametrize("renames", [0, 1])
def test_what_a_killed_writer_left_is_undone_by_the_next_one_beside_it(tmp_path, renames):
    write(tmp_path / "monday", "first")
    subprocess.run([sys.executable, "-c", KILLED, tmp_path / "monday", str(renames)])
    assert list(tmp_path.glob("monday.*.unfinished"))
    (tmp_path / "mine.unfinished").mkdir()

    write(tmp_path / "tuesday", "second")

    held = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*")}
    assert held == {"monday", "monday/first", "tuesday", "tuesday/second", "mine.unfinished"}


def test_a_writer_at_work_is_not_taken_for_a_killed_one(tmp_path):
    with staged_folder(tmp_path / "slow") as folder:
        (folder / "early").touch()
        write(tmp_path / "quick", "file")
    assert (tmp_path / "slow" / "early").exists()


def test_files_that_come_into_the_target_meanwhile_are_kept(tmp_path):
    (tmp_path / "out").mkdir()
    with pytest.raises(ConflictError), staged_folder(tmp_path / "out", check=check_empty):
        (tmp_path / "out" / "mine").touch()
    assert [path.name for path in tmp_path.rglob("*")] == ["out", "mine"]
