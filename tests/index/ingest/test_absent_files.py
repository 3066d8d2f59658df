"""Labels and metadata follow a photo's content, through absence and under any name."""

import shutil
import time

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from composight.errors import NotFoundError
from composight_index import Filter, Gallery, scan_folder
from composight_index.storage.tables import absences
from tests.index.galleries import everything, instance, only, picture
from tests.index.ingest.test_folder_sync import counts, write

embedded = only("embedded")
OBJECTS = ("circle", "cross", "bar")


def enter(gallery, id, number):
    gallery.put(id, gallery.file(id).data, {"n": number})
    gallery.labels.set(id, [], OBJECTS[number % 3], reviewed=True)


def entered(gallery):
    """For each image with anything: its metadata's number, its label, and whether that is sure."""
    labels = {label.id: label for label in gallery.labels.page().items}
    return {
        image.id: (
            image.metadata.get("n"),
            label and label.composition.object,
            label and label.reviewed,
        )
        for image in gallery.images().items
        if (label := labels.get(image.id)) or image.metadata
    }


def entry(number, sure=True):
    return number, OBJECTS[number % 3], sure


@pytest.fixture
def library(gallery, tmp_path):
    folder = write(tmp_path / "lib", {"own.png": 0, "nas/a.png": 1, "nas/b.png": 2})
    gallery.sync(folder)
    enter(gallery, "nas/a.png", 1)
    enter(gallery, "nas/b.png", 2)
    return folder


def unmount(gallery, library):
    shutil.rmtree(library / "nas")
    return gallery.sync(library)


@only("embedded", "scaled")
def test_they_come_back_with_the_files_under_any_name(gallery, library):
    scene = [instance("cross", (0, 0, 0.5, 1)), instance("red bar")]
    label = gallery.labels.set_instances("nas/a.png", scene, reviewed=True)
    report = unmount(gallery, library)
    assert (report.removed, report.kept, everything(gallery)) == (2, 2, ["own.png"])
    assert gallery.labels.counts().labelled == 0

    gallery.sync(write(library, {"nas/a.png": 1, "elsewhere/new name.png": 2}))

    assert entered(gallery) == {"nas/a.png": entry(1), "elsewhere/new name.png": entry(2)}
    assert gallery.labels.get("nas/a.png") == label
    assert everything(gallery, filter=Filter(metadata={"n": 2})) == ["elsewhere/new name.png"]


@embedded
def test_they_come_back_with_an_upload_which_keeps_its_own_metadata(gallery, library):
    unmount(gallery, library)
    gallery.put("x", picture(1))
    gallery.put("y", picture(2), {"n": 7})
    assert entered(gallery) == {"x": entry(1), "y": (7, "bar", True)}


@embedded
def test_a_file_that_was_edited_while_away_has_its_label_as_a_guess(gallery, library):
    unmount(gallery, library)
    gallery.sync(write(library, {"nas/a.png": 9}))
    assert entered(gallery) == {"nas/a.png": entry(1, sure=False)}


@embedded
def test_an_edit_that_is_undone_has_what_the_old_content_had(gallery, library):
    gallery.sync(write(library, {"nas/a.png": 9}))
    gallery.put("nas/a.png", picture(9), {"n": 8})
    gallery.sync(write(library, {"nas/a.png": 1}))
    assert entered(gallery)["nas/a.png"] == entry(1)


@embedded
@pytest.mark.parametrize("copied", ["before", "meanwhile"])
def test_a_copy_of_the_photo_does_not_take_them_from_the_original(gallery, library, copied):
    if copied == "before":
        gallery.sync(write(library, {"copy.png": 1}))
    unmount(gallery, library)
    gallery.sync(write(library, {"copy.png": 1}))
    gallery.sync(write(library, {"nas/a.png": 1}))
    assert entered(gallery) == {"copy.png": entry(1), "nas/a.png": entry(1)}


@embedded
def test_equal_photos_keep_their_own_when_their_folder_is_renamed(gallery, library):
    gallery.sync(write(library, {"nas/twin.png": 1}))
    enter(gallery, "nas/twin.png", 3)
    (library / "nas").rename(library / "photos")
    report = gallery.sync(library)
    assert (counts(report), report.kept) == ((3, 0, 1, 3), 0)
    assert entered(gallery) == {
        "photos/a.png": entry(1),
        "photos/b.png": entry(2),
        "photos/twin.png": entry(3),
    }


@embedded
def test_a_deleted_duplicate_overrules_nothing_of_the_one_that_stays(gallery, library):
    gallery.sync(write(library, {"twin.png": 1}))
    enter(gallery, "twin.png", 3)
    (library / "twin.png").unlink()
    gallery.sync(library)
    assert entered(gallery)["nas/a.png"] == entry(1)


@embedded
def test_they_are_dropped_after_the_stated_time_or_with_a_deletion(gallery, library, monkeypatch):
    gallery.delete("nas/a.png")
    unmount(gallery, library)
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + (absences.KEPT_DAYS + 1) * 86_400)
    gallery.sync(library)
    gallery.sync(write(library, {"nas/a.png": 1, "nas/b.png": 2}))
    assert entered(gallery) == {}


LAYOUTS = st.lists(st.sampled_from([None, "a", "b", "c", "d"]), min_size=3, max_size=3)


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(LAYOUTS, min_size=2, max_size=6))
@example([["a", "b", "c"], ["b", "c", "a"], ["a", "b", "c"]])
@example([["a", None, None], ["b", None, None], ["c", None, None], ["b", None, None]])
def test_each_photo_has_what_it_was_last_given_after_any_renaming(
    tiny_model, tmp_path_factory, layouts
):
    root, last = tmp_path_factory.mktemp("renaming"), {}
    with Gallery.open(root / "data", tiny_model) as gallery:
        for turn, layout in enumerate(layouts):
            files = {f"{name}.png": photo for photo, name in enumerate(layout) if name}
            shutil.rmtree(root / "lib", ignore_errors=True)
            gallery.sync(write(root / "lib", {"always.png": 50, **files}))
            for id, photo in files.items():
                if photo in last:
                    assert entered(gallery)[id] == entry(last[photo])
                last[photo] = 10 * turn + photo
                enter(gallery, id, last[photo])


@only("embedded", "postgres")
@pytest.mark.parametrize("place", ["b", "b/deeper"])
def test_a_moved_folder_is_recognised_though_photos_were_edited_and_deleted(
    gallery, library, tmp_path, place
):
    (tmp_path / place).parent.mkdir(exist_ok=True)
    moved = write(library.rename(tmp_path / place), {"own.png": 9})
    (moved / "nas/b.png").unlink()

    report = gallery.sync(tmp_path / "b")

    prefix = "deeper/" if "/" in place else ""
    assert (report.failures, report.moved_from) == ((), (str(library),))
    assert sorted(everything(gallery)) == [f"{prefix}nas/a.png", f"{prefix}own.png"]
    assert gallery.file(f"{prefix}own.png").data == picture(9)
    assert entered(gallery) == {f"{prefix}nas/a.png": entry(1)}


@embedded
def test_an_unplugged_drive_is_not_taken_for_moved_unless_the_user_says_so(
    gallery, library, tmp_path
):
    shutil.rmtree(library)
    other = write(tmp_path / "other", {"own.png": 7, "nas/a.png": 8})

    failures = gallery.sync(other).failures
    assert ["--moved-from" in failure.message for failure in failures] == [True, True]
    assert (gallery.count(), gallery.file("own.png").data) == (3, picture(0))

    with pytest.raises(NotFoundError, match=str(library)):
        gallery.images.sync(other, moved_from=tmp_path / "typo")
    assert counts(gallery.images.sync(other, moved_from=library)) == (0, 2, 0, 1)


@embedded
def test_a_folder_that_is_still_there_keeps_the_images_that_a_copy_lacks(
    gallery, library, tmp_path
):
    assert gallery.sync(write(tmp_path / "copy", {"own.png": 0})).moved_from == ()
    assert gallery.count() == 3


def test_what_systems_keep_for_themselves_is_skipped(tmp_path):
    theirs = [
        "2020/@eaDir/a.jpg/SYNOPHOTO_THUMB_M.jpg",
        "#recycle/a.jpg",
        "@Recycle/a.jpg",
        "$Recycle.Bin/S-1-5/a.jpg",
        "System Volume Information/a.jpg",
        "__MACOSX/a.jpg",
        "Catalog Previews.lrdata/0/a.jpg",
        "Photos Library.photoslibrary/resources/derivatives/a.jpeg",
    ]
    mine = ["#1 trip/a.jpg", "@home/a.jpg", "Photos Library.photoslibrary/originals/a.jpeg"]
    write(tmp_path, dict.fromkeys([*theirs, *mine, "resources/a.jpg"], 0))
    assert [file.id for file in scan_folder(tmp_path).files] == [*mine, "resources/a.jpg"]


@pytest.mark.parametrize(
    ("pattern", "left_out"),
    [
        ("drafts", {"drafts/a.png", "2020/drafts/b.png"}),
        ("drafts/", {"drafts/a.png", "2020/drafts/b.png"}),
        ("./drafts", {"drafts/a.png"}),
        ("2020/drafts", {"2020/drafts/b.png"}),
        ("*_small.*", {"2020/c_small.png"}),
        ("[old]", {"[old]/d.png"}),
    ],
)
def test_exclude_takes_names_and_paths(tmp_path, pattern, left_out):
    ids = {"drafts/a.png", "2020/drafts/b.png", "2020/c_small.png", "[old]/d.png"}
    write(tmp_path, dict.fromkeys(ids, 0))
    assert {file.id for file in scan_folder(tmp_path, [pattern]).files} == ids - left_out
