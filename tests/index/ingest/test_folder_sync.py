import os
import shutil
import threading

import pytest

from composight import images
from composight.errors import ConflictError, NotFoundError
from composight.model.encoder import ImageEncoder
from composight_index import scan_folder
from tests.index.galleries import count_calls, everything, only, picture, some_query

embedded = only("embedded")


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else picture(content))
    return folder


def counts(report):
    return report.added, report.updated, report.unchanged, report.removed


@only("embedded", "postgres")
def test_a_rescan_reads_only_what_changed(gallery, tmp_path, monkeypatch):
    folder = write(tmp_path / "photos", {f"sub/{i}.png": i for i in range(20)})
    progress = []
    assert counts(gallery.sync(folder, on_progress=lambda *p: progress.append(p))) == (20, 0, 0, 0)
    assert progress[-1] == ("indexing", 20, 20)
    read = count_calls(monkeypatch, images, "read")
    decoded = count_calls(monkeypatch, ImageEncoder, "prepare")

    assert counts(gallery.sync(folder)) == (0, 0, 20, 0)
    assert read == decoded == []

    write(folder, {"sub/0.png": 50, "sub/1.png": 1, "new.PNG": 51})
    (folder / "sub/2.png").unlink()
    assert counts(gallery.sync(folder)) == (1, 1, 18, 1)
    assert (len(read), len(decoded)) == (3, 2)
    assert gallery.file("sub/0.png").data == picture(50)
    assert set(everything(gallery)) == {file.id for file in scan_folder(folder).files}
    assert counts(gallery.sync(folder)) == (0, 0, 20, 0)
    assert len(read) == 3


@embedded
def test_a_scan_prunes_and_replaces_only_its_own_images(gallery, tmp_path):
    gallery.put("upload.png", picture(0))
    gallery.sync(write(tmp_path / "one", {"a.png": 1}))
    other = write(tmp_path / "two", {"a.png": 2, "b.png": 3, "upload.png": 0})

    [failure] = gallery.sync(other).failures
    (other / "upload.png").unlink()
    gallery.sync(other)

    assert failure.id == "a.png"
    assert str(tmp_path / "one") in failure.message
    assert gallery.file("a.png").data == picture(1)
    assert sorted(everything(gallery)) == ["a.png", "b.png", "upload.png"]


@embedded
def test_a_moved_folder_and_a_renamed_file_keep_their_features_and_labels(
    gallery, tmp_path, monkeypatch
):
    gallery.sync(write(tmp_path / "old", {"a.png": 1, "b.png": 2}))
    label = gallery.labels.set("a.png", [], some_query(gallery).object)
    decoded = count_calls(monkeypatch, ImageEncoder, "prepare")
    folder = (tmp_path / "old").rename(tmp_path / "new")
    assert counts(gallery.sync(folder)) == (0, 0, 2, 0)

    (folder / "a.png").rename(folder / "c.png")

    assert counts(gallery.sync(folder)) == (1, 0, 1, 1)
    assert gallery.labels.get("c.png").composition == label.composition
    assert decoded == []


@embedded
def test_a_missing_or_unmounted_folder_never_empties_the_gallery(gallery, tmp_path):
    folder = write(tmp_path / "photos", {"a.png": 1})
    (folder / "drive").symlink_to(write(tmp_path / "drive", {"b.png": 2}))
    gallery.sync(folder)

    shutil.rmtree(tmp_path / "drive")
    assert [failure.id for failure in gallery.sync(folder).failures] == ["drive"]
    shutil.rmtree(folder)
    with pytest.raises(NotFoundError, match="photos"):
        gallery.sync(folder)
    folder.mkdir()
    with pytest.raises(ConflictError, match="Nothing was removed"):
        gallery.sync(folder)

    assert sorted(everything(gallery)) == ["a.png", "drive/b.png"]


@only("embedded", "postgres")
def test_a_scan_survives_any_file_and_skips_hidden_ones(gallery, tmp_path):
    sound = {os.fsdecode(b"\xff.png"): 1, "line\nbreak.png": 2, "ü [1]*.jpg": 3, "dir.png/x.png": 4}
    skipped = {".hidden.png": 5, ".git/a.png": 6, "._a.png": b"fork", "notes.txt": b"text"}
    folder = write(tmp_path / "photos", {**sound, **skipped, "empty.png": b""})
    (folder / "loop").symlink_to(folder)
    (folder / "dangling.png").symlink_to("nowhere")
    os.mkfifo(folder / "pipe.png")

    report = gallery.sync(folder)

    assert {failure.id for failure in report.failures} == {"dangling.png", "empty.png", "pipe.png"}
    assert set(everything(gallery)) == {
        "\\xff.png",
        "line\\x0abreak.png",
        "ü [1]*.jpg",
        "dir.png/x.png",
    }


@embedded
def test_a_stopped_scan_prunes_nothing_and_the_next_one_finishes_it(gallery, tmp_path):
    folder = write(tmp_path / "photos", {"gone.png": 0})
    gallery.sync(folder)
    (write(folder, {"new.png": 1}) / "gone.png").unlink()
    stop = threading.Event()
    stop.set()
    assert counts(gallery.sync(folder, stop=stop)) == (0, 0, 0, 0)
    assert counts(gallery.sync(folder)) == (1, 0, 0, 1)
