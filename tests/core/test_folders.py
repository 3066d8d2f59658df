import pytest

from composight.folders import cache_folder, staged_folder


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
