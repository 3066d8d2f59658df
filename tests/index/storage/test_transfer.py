import os
import shutil

import pytest

from composight.errors import ConfigError, ConflictError, NotFoundError, StorageError
from composight.model.encoder import ImageEncoder
from composight_index import Engines, Gallery, backup, migrate, restore
from tests.accidents import invert
from tests.index.galleries import count_calls, everything, fill, instance, only, picture, some_query


def furnish(gallery):
    fill(gallery, 6)
    gallery.delete("2.png")
    gallery.labels.set("1.png", [], some_query(gallery).object)
    gallery.labels.set_instances("3.png", [instance("bar"), instance("red cross", (0, 0, 0.5, 1))])
    gallery.save_composition([], some_query(gallery).object)


def contents(gallery):
    images = gallery.images().items
    files = [gallery.file(image.id) for image in images]
    return (
        images,
        files,
        everything(gallery),
        gallery.labels.page(),
        gallery.customisation,
        gallery.models(),
    )


@only("embedded", "scaled")
def test_a_backup_made_during_writes_restores_the_gallery_as_it_was(
    gallery, engines, tmp_path, monkeypatch
):
    furnish(gallery)
    before = contents(gallery)

    def write_meanwhile(stage, done, total):
        if (stage, done) == ("copying files", 1):
            for image in before[0]:
                gallery.delete(image.id)
            gallery.put("late", picture(40))

    monkeypatch.setattr("composight_index.storage.transfer._COPIERS", 1)
    count = backup(
        tmp_path / "data", tmp_path / "backup", engines=engines, on_progress=write_meanwhile
    )
    gallery.close()
    shutil.rmtree(tmp_path / "data")
    decoded = count_calls(monkeypatch, ImageEncoder, "prepare")

    assert restore(tmp_path / "backup", tmp_path / "restored") == count == 5
    shutil.rmtree(tmp_path / "backup")
    with Gallery.open(tmp_path / "restored") as restored:
        assert contents(restored) == before
    assert decoded == []


@only("embedded")
def test_nothing_is_copied_over_existing_data(gallery, tmp_path):
    data, saved = tmp_path / "data", tmp_path / "backup"
    furnish(gallery)
    backup(data, saved)
    with pytest.raises(ConflictError, match="in use"):
        backup(data, saved)
    with pytest.raises(ConflictError, match="not empty"):
        restore(saved, data)
    with pytest.raises(NotFoundError, match="no gallery"):
        restore(tmp_path / "typo", tmp_path / "new")
    with pytest.raises(ConfigError, match="nothing to migrate"):
        migrate(data, Engines())


@only("postgres", "scaled")
def test_migration_moves_everything_and_embeds_nothing(
    engines, open_gallery, tiny_model, tmp_path, monkeypatch
):
    with Gallery.open(tmp_path / "embedded", tiny_model) as gallery:
        furnish(gallery)
        before = contents(gallery)
    decoded = count_calls(monkeypatch, ImageEncoder, "prepare")

    assert migrate(tmp_path / "embedded", engines) == 5
    shutil.rmtree(tmp_path / "embedded")

    replica = open_gallery(None)
    assert contents(replica) == before
    assert decoded == []
    replica.put("next", picture(40))
    assert "next" in everything(replica)


@pytest.fixture
def saved(tiny_model, tmp_path):
    """A backup, and the contents of the gallery that it was made from."""
    with Gallery.open(tmp_path / "original", tiny_model) as gallery:
        furnish(gallery)
        backup(tmp_path / "original", tmp_path / "backup")
        return tmp_path / "backup", contents(gallery)


def test_a_backup_on_read_only_media_is_restored(saved, small_disk, tmp_path):
    shutil.copytree(saved[0], small_disk.path / "backup")
    small_disk.make_read_only()
    restore(small_disk.path / "backup", tmp_path / "restored")
    with Gallery.open(tmp_path / "restored") as restored:
        assert contents(restored) == saved[1]


def test_a_restore_writes_nothing_to_the_backup_and_shares_no_file_with_it(saved, tmp_path):
    def looks():
        return {path: path.stat().st_mtime_ns for path in (saved[0], *saved[0].rglob("*"))}

    before = looks()
    restore(saved[0], tmp_path / "restored")
    assert looks() == before
    assert {path.stat().st_nlink for path in tmp_path.rglob("*") if path.is_file()} == {1}


@only("embedded", "postgres")
@pytest.mark.parametrize("stage", ["copying files", "copying records"])
def test_a_restore_that_was_cut_short_is_refused_until_it_is_run_again(
    saved, engines, open_gallery, tmp_path, stage
):
    def interrupt(now, *_):
        if now == stage:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        restore(saved[0], tmp_path / "data", engines=engines, on_progress=interrupt)
    reader = "replica" if engines.database_url else "data"
    with pytest.raises(StorageError, match="has not finished"):
        open_gallery(folder=reader)
    with pytest.raises(StorageError, match="has not finished"):
        backup(tmp_path / "data", tmp_path / "empty", engines=engines)

    restore(saved[0], tmp_path / "data", engines=engines)
    assert contents(open_gallery(None, reader)) == saved[1]


@pytest.mark.parametrize("copy", [backup, restore])
@pytest.mark.parametrize("pattern", ["images/*/*", "models/*/backbone/text.onnx"])
def test_damage_stops_a_copy_and_can_be_left_out(saved, tiny_model, tmp_path, copy, pattern):
    invert(min(saved[0].glob(pattern)))
    with pytest.raises(StorageError, match=r"damaged.*--skip-damaged"):
        copy(saved[0], tmp_path / "copy")

    left_out = []
    assert copy(saved[0], tmp_path / "copy", on_damage=left_out.append) == 5
    assert len(left_out) == 1
    with Gallery.open(tmp_path / "copy", tiny_model) as gallery:
        assert (gallery.images().items, gallery.labels.page()) == (saved[1][0], saved[1][3])


@pytest.mark.parametrize("size", [0, 20_000])
def test_a_backup_whose_database_is_cut_off_is_refused(saved, tmp_path, size):
    os.truncate(saved[0] / "gallery.db", size)
    with pytest.raises(StorageError, match="another backup"):
        restore(saved[0], tmp_path / "restored")
