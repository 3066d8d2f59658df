import shutil

import pytest

from composight.encoder import ImageEncoder
from composight.errors import ConfigError, ConflictError, NotFoundError
from composight_index import Engines, Gallery, backup, migrate, restore
from tests.index.galleries import count_calls, everything, fill, only, picture, some_query


def furnish(gallery):
    fill(gallery, 6)
    gallery.delete("2.png")
    gallery.labels.set("1.png", [], some_query(gallery).object)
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

    monkeypatch.setattr("composight_index.transfer._COPIERS", 1)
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
