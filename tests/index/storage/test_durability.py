import json
import resource
import shutil
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from composight.errors import FormatVersionError, StorageError
from composight.model import Model
from composight_index import Gallery
from composight_index.storage.files.local_files import LocalFiles
from tests.index.galleries import (
    brute_force,
    count_calls,
    everything,
    fill,
    only,
    picture,
)
from tests.needs import ROOT

embedded = only("embedded")
saved_locally = only("embedded", "compressed")

WRITER = """
import itertools, sys
from composight_index import Gallery
from tests.index.galleries import picture

gallery = Gallery.open(sys.argv[1])
for i in itertools.count(int(sys.argv[2])):
    gallery.put(f"{i}", picture(i))
    gallery.put("churn", picture(i + 10_000))
    print(i, flush=True)
"""


@embedded
def test_a_second_process_is_seen_at_once_and_its_acknowledged_writes_survive_kill(
    gallery, open_gallery, tmp_path
):
    acknowledged = []
    for start, writes in ((0, 3), (1000, 8)):
        command = [sys.executable, "-c", WRITER, tmp_path / "data", str(start)]
        with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as writer:
            try:
                for _ in range(writes):
                    acknowledged.append(writer.stdout.readline().strip())
                    found = everything(gallery)
                    assert acknowledged[-1] in found
                    assert len(found) == len(set(found))
            finally:
                writer.kill()
            acknowledged += writer.stdout.read().split()
    gallery.close()

    gallery = open_gallery()
    stored = [image.id for image in gallery.images(limit=1000).items]
    assert set(acknowledged) <= set(stored)
    assert sorted(everything(gallery)) == stored
    assert all(gallery.file(id).data for id in stored)


@saved_locally
def test_a_saved_index_spares_the_rebuild_and_a_stale_one_catches_up(
    open_gallery, tmp_path, monkeypatch
):
    with open_gallery() as gallery:
        pictures = fill(gallery)
    [saved] = (tmp_path / "data/indexes").glob("*.npz")
    stale = saved.read_bytes()
    with open_gallery() as gallery:
        gallery.delete("0.png")
        del pictures["0.png"]
        gallery.put("new", pictures.setdefault("new", picture(70)))
    saved.write_bytes(stale)
    computed = count_calls(monkeypatch, Model, "image_vectors")

    gallery = open_gallery()

    assert [len(features) for _, features in computed] == [1]
    assert everything(gallery) == brute_force(gallery, pictures)


def flip(path, place):
    content = bytearray(path.read_bytes())
    content[int(len(content) * place)] ^= 0x40
    path.write_bytes(content)


@saved_locally
@pytest.mark.parametrize(
    "damage",
    [lambda path: path.unlink(), lambda path: path.write_bytes(b""), lambda path: flip(path, 0.6)],
    ids=["missing", "empty", "flipped"],
)
def test_a_missing_or_damaged_index_is_rebuilt(open_gallery, tmp_path, damage, monkeypatch):
    with open_gallery() as gallery:
        fill(gallery)
        expected = everything(gallery)
    computed = count_calls(monkeypatch, Model, "image_vectors")
    for path in sorted((tmp_path / "data/indexes").iterdir()):
        damage(path)
        computed.clear()
        with open_gallery() as gallery:
            assert everything(gallery) == expected
        assert len(computed[-1][1]) == len(expected)


@only("compressed")
def test_rows_that_are_damaged_while_serving_are_rebuilt(gallery, tmp_path):
    pictures = fill(gallery)
    [rows] = (tmp_path / "data/indexes").glob("*.rows")
    rows.write_bytes(b"")
    assert everything(gallery) == brute_force(gallery, pictures)


@saved_locally
def test_an_index_from_another_history_is_not_trusted(open_gallery, tmp_path):
    data = tmp_path / "data"
    with open_gallery() as gallery:
        fill(gallery, 5)
    shutil.copytree(data, tmp_path / "fork")
    for folder, seed in (("data", 80), ("fork", 81)):
        with open_gallery(folder=folder) as gallery:
            gallery.put("same key", picture(seed))
    shutil.copytree(data / "indexes", tmp_path / "fork/indexes", dirs_exist_ok=True)

    [hit] = open_gallery(folder="fork").search(like=picture(81), top_k=1).hits

    assert (hit.image.id, hit.score) == ("same key", pytest.approx(1, abs=1e-5))


@contextmanager
def no_room_past(size):
    """The kernel refuses to write any file beyond this size."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@embedded
@pytest.mark.parametrize("room", [10, 2000], ids=["for the file", "for the record"])
def test_a_full_disk_gives_a_clear_error_and_loses_nothing(gallery, tmp_path, room):
    pictures = fill(gallery, 3)
    with no_room_past(room):
        with pytest.raises(StorageError, match="space"):
            gallery.put("0.png", picture(90))
        assert gallery.thumbnail("1.png").data
        assert everything(gallery) == brute_force(gallery, pictures)
    assert gallery.file("0.png").data == picture(0)
    assert not list((tmp_path / "data").rglob("*.partial"))
    assert gallery.put("0.png", picture(90)).status == "updated"


@embedded
def test_deleted_images_leave_no_files(gallery, tmp_path):
    for id in fill(gallery, 3):
        gallery.thumbnail(id)
        gallery.put(id, picture(40))
        gallery.delete(id)
    assert not [
        *(tmp_path / "data").glob("images/*/*"),
        *(tmp_path / "data").glob("thumbnails/*/*"),
    ]


@embedded
def test_a_file_swept_just_before_its_new_record_is_written_again(gallery, monkeypatch):
    gallery.put("old", picture(0))
    write = LocalFiles.write

    def write_then_lose(*arguments):
        write(*arguments)
        monkeypatch.undo()
        gallery.delete("old")

    monkeypatch.setattr(LocalFiles, "write", write_then_lose)
    gallery.put("new", picture(0))

    assert gallery.file("new").data == picture(0)
    assert everything(gallery) == ["new"]


@embedded
def test_a_damaged_stored_file_is_named_and_a_put_mends_it(gallery, tmp_path, other_backbone_model):
    fill(gallery, 2)
    flip(next((tmp_path / "data").glob(f"images/*/{gallery.get('0.png').sha256}")), 0.5)
    with pytest.raises(StorageError, match=r"'0\.png'"):
        gallery.file("0.png")
    gallery.switch(other_backbone_model)
    assert everything(gallery) == ["1.png"]

    gallery.put("0.png", picture(0))

    assert sorted(everything(gallery)) == ["0.png", "1.png"]


@only("embedded", "compressed", "scaled")
def test_searches_during_writes_never_give_a_removed_or_repeated_id(gallery):
    kept, removed = set(fill(gallery, 5)), []

    def churn():
        for i in range(6):
            gallery.put(f"passing {i}", picture(20 + i % 3))
            gallery.put("replaced", picture(30 + i))
            gallery.delete(f"passing {i}")
            removed.append(f"passing {i}")

    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(churn)
        while not writer.done():
            gone = set(removed)
            found = everything(gallery)
            assert len(found) == len(set(found))
            assert kept <= set(found) - gone == set(found)
    writer.result()


@embedded
def test_a_newer_or_damaged_data_folder_is_refused(open_gallery, tmp_path):
    data = tmp_path / "data"
    open_gallery().close()
    with closing(sqlite3.connect(data / "gallery.db")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(FormatVersionError, match="9999"):
        open_gallery()
    (data / "gallery.db").write_bytes(b"not a database" * 100)
    with pytest.raises(StorageError, match="Restore a backup"):
        open_gallery()
    (data / "format.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(FormatVersionError, match="Upgrade"):
        open_gallery()
    with pytest.raises(StorageError, match="cannot be used"):
        Gallery.open(data / "format.json")


@only("embedded", "postgres")
@pytest.mark.parametrize("method", ["write", "delete"])
def test_a_silent_file_store_holds_up_no_other_writer(gallery, monkeypatch, method):
    fill(gallery, 2)
    called, may_go_on, real = threading.Event(), threading.Event(), getattr(LocalFiles, method)

    def silent(*arguments):
        called.set()
        may_go_on.wait()
        return real(*arguments)

    monkeypatch.setattr(LocalFiles, method, silent)
    with ThreadPoolExecutor(2) as pool:
        replacing = pool.submit(gallery.put, "0.png", picture(50))
        try:
            assert called.wait(30)
            assert pool.submit(gallery.labels.set, "1.png", [], "bar").result(20).confirmed
        finally:
            may_go_on.set()
    assert replacing.result().status == "updated"


@embedded
def test_content_that_comes_back_after_a_sweep_was_cut_short_stays(gallery, monkeypatch):
    def refuse(*_):
        raise StorageError("Cut short.")

    gallery.put("old", picture(0))
    with monkeypatch.context() as patch:
        patch.setattr(LocalFiles, "delete", refuse)
        gallery.delete("old")
    gallery.put("new", picture(0))
    gallery.put("other", picture(1))
    gallery.delete("other")
    assert gallery.file("new").data == picture(0)


@embedded
@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_bytes(b"")])
def test_a_lost_database_does_not_pass_for_an_empty_gallery(open_gallery, tmp_path, harm):
    with open_gallery() as gallery:
        fill(gallery, 2)
    harm(tmp_path / "data/gallery.db")
    with pytest.raises(StorageError, match="missing or empty"):
        open_gallery()
