"""On a real file system that has no block left."""

import io

import numpy as np
import pytest
from PIL import Image

from composight.errors import StorageFullError
from composight_index import Gallery, Upload
from composight_index.storage.store import Store
from tests.index.galleries import everything, fill, picture


def noise(seed):
    """A PNG of about 200 kB."""
    buffer = io.BytesIO()
    pixels = np.random.default_rng(seed).integers(0, 256, (256, 256, 3), dtype=np.uint8)
    Image.fromarray(pixels).save(buffer, "PNG")
    return buffer.getvalue()


def stored_files(data):
    return {path.name for path in data.glob("images/*/*")}


@pytest.fixture
def data(small_disk):
    return small_disk.path / "data"


def test_images_can_be_deleted_while_another_program_takes_all_room(small_disk, data, tiny_model):
    with Gallery.open(data, tiny_model) as gallery:
        ids = list(fill(gallery, 40))
        for id in ids[1:]:
            small_disk.fill()
            gallery.delete(id)
        assert everything(gallery) == ids[:1]
        assert stored_files(data) == {gallery.get(ids[0]).sha256}


def test_deleting_makes_room_for_new_images(small_disk, data, tiny_model):
    with Gallery.open(data, tiny_model) as gallery:
        gallery.add_many([Upload(str(i), noise(i)) for i in range(4)])
        small_disk.fill()
        with pytest.raises(StorageFullError):
            gallery.put("new", noise(9))
        for i in range(3):
            gallery.delete(str(i))
        assert gallery.put("new", noise(9)).status == "added"


def test_a_closed_gallery_opens_to_be_emptied(small_disk, data, tiny_model, retrained_model):
    with Gallery.open(data, tiny_model) as gallery:
        fill(gallery, 3)
        gallery.switch(retrained_model)
    small_disk.fill()
    with Store(data) as store:
        store.images.delete("0.png")
        small_disk.fill()
        assert len(store.models.prune(keep=1)) == 1
    small_disk.fill()
    with Gallery.open(data) as gallery:
        assert sorted(everything(gallery)) == ["1.png", "2.png"]


def test_a_scan_removes_what_was_deleted_from_its_folder(small_disk, data, tiny_model, tmp_path):
    for i in range(3):
        (tmp_path / f"{i}.png").write_bytes(picture(i))
    with Gallery.open(data, tiny_model) as gallery:
        gallery.sync(tmp_path)
        (tmp_path / "0.png").unlink()
        small_disk.fill()
        assert gallery.sync(tmp_path).removed == 1


@pytest.mark.parametrize("room", [2_300_000, 2_900_000])
def test_a_batch_says_which_images_were_stored_and_leaves_no_other_file(
    small_disk, data, tiny_model, monkeypatch, room
):
    monkeypatch.setattr("composight_index.ingest.pipeline.batch_size", lambda: 8)
    with Gallery.open(data, tiny_model) as gallery:
        gallery.put("first", picture(0))
        small_disk.fill(leaving=room)

        results = gallery.add_many([Upload(f"{i:02}", noise(i)) for i in range(16)])

        assert [result.status for result in results] == ["added"] * 8 + ["failed"] * 8
        assert all(isinstance(result.error, StorageFullError) for result in results[8:])
        images = gallery.images().items
        assert [image.id for image in images] == [*(each.id for each in results[:8]), "first"]
        assert stored_files(data) == {image.sha256 for image in images}


def test_a_refused_job_leaves_no_file(small_disk, data, tiny_model):
    with Gallery.open(data, tiny_model) as gallery:
        first = gallery.put("first", picture(0)).image
        small_disk.fill(leaving=700_000)
        with pytest.raises(StorageFullError):
            gallery.jobs.submit([Upload(str(i), noise(i)) for i in range(8)], backlog=100)
        assert stored_files(data) == {first.sha256}
