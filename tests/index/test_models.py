import gc
import shutil
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from composight.errors import ConflictError, ModelError, NotFoundError
from composight.model.encoder import ImageEncoder
from composight.model.manifest import read_manifest
from composight_index.storage.store import Store
from tests.index.galleries import brute_force, count_calls, everything, fill, only, picture
from tests.servers import wait_until


def active(gallery):
    return gallery.recognizer.model.id


@only("embedded", "compressed", "scaled")
def test_a_retrained_model_comes_in_with_no_failed_search_and_no_decoding(
    gallery, retrained_model, monkeypatch
):
    pictures = fill(gallery)
    decoded = count_calls(monkeypatch, ImageEncoder, "prepare")
    with ThreadPoolExecutor(1) as pool:
        switch = pool.submit(gallery.switch, retrained_model)
        while not switch.done():
            assert sorted(everything(gallery)) == sorted(pictures)
    assert active(gallery) == switch.result().id == read_manifest(retrained_model).id
    assert decoded == []
    assert everything(gallery) == brute_force(gallery, pictures)


@only("embedded", "scaled")
def test_another_backbone_embeds_the_stored_images_and_those_that_come_meanwhile(
    gallery, other_backbone_model
):
    pictures, progress = fill(gallery), []

    def meanwhile(stage, done, total):
        progress.append((stage, done, total))
        if len(progress) == 1:
            gallery.put("late", pictures.setdefault("late", picture(60)))

    gallery.switch(other_backbone_model, on_progress=meanwhile)
    gallery.put("after", pictures.setdefault("after", picture(61)))

    assert ("embedding", 12, 12) in progress
    assert everything(gallery) == brute_force(gallery, pictures)
    gallery.switch_back()
    assert everything(gallery) == brute_force(gallery, pictures)


@only("embedded")
def test_a_switch_survives_a_restart_and_the_loss_of_the_model_folder(
    open_gallery, tiny_model, retrained_model, tmp_path
):
    first, second = read_manifest(tiny_model).id, read_manifest(retrained_model).id
    with open_gallery() as gallery:
        with pytest.raises(ConflictError, match="no other model"):
            gallery.switch_back()
        gallery.switch(shutil.copytree(retrained_model, tmp_path / "copy"))
    shutil.rmtree(tmp_path / "copy")

    for named in (None, tiny_model):
        with open_gallery(named) as gallery:
            assert active(gallery) == second
    with open_gallery(tiny_model, activate=False) as gallery:
        assert active(gallery) == first
        assert [model.id for model in gallery.models()] == [second, first]
    with open_gallery(retrained_model) as gallery:
        assert gallery.switch_back().id == first
    with open_gallery(None) as gallery:
        assert active(gallery) == first


@only("embedded")
def test_naming_a_different_model_switches_to_it(open_gallery, tiny_model, retrained_model):
    with pytest.raises(ModelError, match="no model yet"):
        open_gallery(None)
    open_gallery(None, default_model=lambda: tiny_model).close()
    for model in (retrained_model, tiny_model, retrained_model):
        open_gallery(model).close()
        with open_gallery(None) as gallery:
            assert active(gallery) == read_manifest(model).id


@only("embedded")
def test_a_failed_switch_leaves_the_model_as_it_was(gallery, retrained_model, tmp_path):
    fill(gallery, 3)
    before = gallery.models(), everything(gallery)
    broken = shutil.copytree(retrained_model, tmp_path / "broken")
    (broken / "backbone/image.onnx").write_bytes(b"rubbish")
    with pytest.raises(ModelError):
        gallery.switch(broken)
    with pytest.raises(NotFoundError, match="keeps no model"):
        gallery.switch("../images")
    assert (gallery.models(), everything(gallery)) == before


@only("embedded")
def test_a_second_switch_is_refused_while_one_runs(gallery, retrained_model, tiny_model):
    fill(gallery, 3)
    started, may_go_on = threading.Event(), threading.Event()

    def pause(*_):
        started.set()
        may_go_on.wait()

    with ThreadPoolExecutor(1) as pool:
        switch = pool.submit(gallery.switch, retrained_model, on_progress=pause)
        started.wait()
        try:
            with pytest.raises(ConflictError, match="being switched"):
                gallery.switch(tiny_model)
        finally:
            may_go_on.set()
    assert active(gallery) == switch.result().id


@only("embedded")
def test_a_model_that_was_switched_out_is_freed(gallery, retrained_model):
    gallery.search("shiny circle")
    old = gallery.recognizer.model
    parts = [weakref.ref(each) for each in (old, old.encoder, old._text_encoder._tower)]
    del old
    gc.disable()  # A server may run for long without a full collection.
    try:
        gallery.switch(retrained_model)
        wait_until(lambda: not any(part() for part in parts), 10)
    finally:
        gc.enable()


@only("embedded", "scaled")
def test_pruning_leaves_the_active_model_and_the_way_back(
    gallery, engines, tiny_model, retrained_model, other_backbone_model, tmp_path
):
    fill(gallery, 2)
    first = active(gallery)
    second, third = (gallery.switch(each).id for each in (other_backbone_model, retrained_model))
    with Store(tmp_path / "data", engines) as store:
        assert [model.id for model in store.models.prune()] == [first]
        assert store.files.fetch(f"models/{first}") is None
    with pytest.raises(ConflictError, match="active"):
        gallery.models.remove(third)
    with pytest.raises(NotFoundError):
        gallery.models.remove(first)
    assert gallery.switch_back().id == second
    assert gallery.switch(tiny_model).id == first


@only("embedded")
def test_old_indexes_go_but_not_a_users_files_beside_them(
    open_gallery, retrained_model, other_backbone_model, tmp_path
):
    with open_gallery() as gallery:
        fill(gallery, 2)
    [old] = (tmp_path / "data/indexes").iterdir()
    mine = shutil.copy(old, old.with_name("experiment.npz"))
    gallery = open_gallery()
    gallery.switch(retrained_model)
    gallery.switch(other_backbone_model)
    assert (old.exists(), mine.exists()) == (False, True)


@only("embedded")
@pytest.mark.parametrize(("place", "shared"), [("cache/models", True), ("mine", False)])
def test_only_the_caches_files_are_shared_and_the_gallery_outlives_them(
    open_gallery, tiny_model, place, shared, tmp_path, monkeypatch
):
    monkeypatch.setenv("COMPOSIGHT_CACHE", str(tmp_path / "cache"))
    source = shutil.copytree(tiny_model, tmp_path / place / "model")
    gallery = open_gallery(source)
    graph = "backbone/image.onnx"
    assert (gallery.recognizer.model.path / graph).samefile(source / graph) == shared
    gallery.close()
    shutil.rmtree(source)
    gallery = open_gallery(None)
    assert sorted(fill(gallery)) == sorted(everything(gallery))
