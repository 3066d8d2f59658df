"""What only engines bring: replicas, outages and Milvus's limits."""

from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from pymilvus import MilvusClient, MilvusException
from sqlalchemy import event

from composight.errors import ConfigError, UnavailableError
from composight_index import Engines, Gallery
from composight_index.engines import local_index, milvus_index
from composight_index.engines.milvus_index import MAX_RESULTS, MilvusIndex
from composight_index.storage.database import schema
from composight_index.storage.store import Store
from tests import gpu_stand_in
from tests.index.galleries import (
    brute_force,
    count_calls,
    everything,
    fill,
    only,
    picture,
    settle,
    some_query,
)
from tests.servers import wait_until

replicated = only("postgres", "scaled")


def healthy(gallery):
    return not any(gallery.health().values())


@only("embedded", "postgres")
def test_the_migrations_make_the_tables_that_the_code_expects(engines, tmp_path):
    with Store(tmp_path, engines) as store, store.database.snapshot() as connection:
        described = {"include_name": lambda name, *_: not str(name).startswith("texts_index")}
        context = MigrationContext.configure(connection, opts=described)
        assert compare_metadata(context, schema.tables) == []
        assert context.get_current_revision() == schema.REVISION


@replicated
def test_a_replica_follows_anothers_writes_and_switch(open_gallery, other_backbone_model):
    one, two = open_gallery(), open_gallery(None, folder="two")
    versions = {two.version()}
    pictures = fill(one, 6)
    one.delete("0.png")
    del pictures["0.png"]
    assert everything(two) == brute_force(two, pictures)
    assert two.file("1.png").data == picture(1)
    versions.add(two.version())

    saved = one.save_composition([], some_query(one).object)
    wait_until(lambda: saved in two.recognizer.compositions)
    model = one.switch(other_backbone_model)
    wait_until(lambda: two.recognizer.model.id == model.id)

    assert everything(two) == brute_force(two, pictures)
    assert (two.version(), two.current()[1]) == (one.version(), one.current()[1])
    assert len(versions | {two.version()}) == 3


@replicated
def test_replicas_that_start_and_write_at_once_miss_none_of_each_others_writes(
    engines, tiny_model, tmp_path
):
    def replica(name):
        with Gallery.open(tmp_path / name, tiny_model, engines=engines) as gallery:
            for i in range(4):
                gallery.put(f"{name}{i}", picture(i))
            wait_until(lambda: gallery.count() == 12)
            return sorted(everything(gallery))

    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(replica, "abc"))
    assert found == [[f"{name}{i}" for name in "abc" for i in range(4)]] * 3


@only("scaled")
@pytest.mark.parametrize(
    ("server", "part"), [("postgres", "database"), ("milvus", "index"), ("s3", "files")]
)
def test_an_outage_is_reported_spares_recognition_and_passes(gallery, request, server, part):
    server, pictures = request.getfixturevalue(server), fill(gallery, 4)
    assert healthy(gallery)

    server.kill()
    try:
        assert "not available" in gallery.health()[part]
        with pytest.raises(UnavailableError):
            gallery.put("during", picture(40))
        assert gallery.recognizer.recognize(picture(0)).predictions
        if part == "files":
            assert everything(gallery) == brute_force(gallery, pictures)
        else:
            with pytest.raises(UnavailableError):
                everything(gallery)
    finally:
        server.start()

    wait_until(lambda: healthy(gallery))
    gallery.put("during", pictures.setdefault("during", picture(40)))
    assert everything(gallery) == brute_force(gallery, pictures)
    assert gallery.file("0.png").data == picture(0)


@only("postgres")
def test_a_shared_folder_that_is_unmounted_is_an_outage_and_not_a_loss(gallery, tmp_path):
    fill(gallery, 1)
    (tmp_path / "shared").rename(tmp_path / "away")
    assert "mounted" in gallery.health()["files"]
    for use in (lambda: gallery.file("0.png"), lambda: gallery.put("new", picture(1))):
        with pytest.raises(UnavailableError):
            use()
    (tmp_path / "away").rename(tmp_path / "shared")
    assert gallery.file("0.png").data == picture(0)


@only("postgres")
@pytest.mark.parametrize(
    "default",
    [
        "work_mem%3D4MB",
        "default_transaction_isolation%3Dserializable",
        "idle_in_transaction_session_timeout%3D60000",
    ],
)
def test_a_held_lock_keeps_no_snapshot_and_has_no_idle_limit(engines, tmp_path, default):
    url = f"{engines.database_url}%20-c{default}"
    holders = "pg_stat_activity JOIN pg_locks USING (pid) WHERE locktype = 'advisory'"
    with (
        Store(tmp_path, Engines(url)) as store,
        psycopg.connect(engines.database_url, autocommit=True) as watcher,
    ):
        taken = []
        event.listen(store.database._dialect.engine, "checkout", lambda c, *_: taken.append(c))
        for _ in range(7):  # The driver prepares a statement that it has run five times.
            with store.database.exclusive("build", 1):
                held = watcher.execute(f"SELECT backend_xmin FROM {holders}").fetchall()
                assert held == [(None,)]
                limit = taken[-1].execute("SHOW idle_in_transaction_session_timeout")
                assert limit.fetchone() == ("0",)


@only("embedded")
def test_a_gallery_that_outgrows_the_card_is_compressed_once(open_gallery, monkeypatch):
    monkeypatch.setattr(local_index, "COMPRESS_FROM", 4)
    card = gpu_stand_in.install(monkeypatch)
    gallery = open_gallery()
    fill(gallery, 6)
    assert (gallery.index_kind, gallery.index_device) == ("flat", "cuda")
    card.memory = card.used
    pictures = {f"{i}.png": picture(i) for i in range(7)}
    gallery.put("6.png", picture(6))
    settle(gallery)
    assert (gallery.index_kind, gallery.index_device) == ("compressed", "cpu")
    assert everything(gallery) == brute_force(gallery, pictures)


@only("scaled")
def test_a_passing_fault_of_milvus_is_not_taken_for_a_loss(gallery, monkeypatch):
    fill(gallery, 2)
    rebuilds = count_calls(monkeypatch, milvus_index.MilvusIndexes, "create")
    for code, message in [(106, "node not found: collection on recovering"), (500, "not found")]:
        monkeypatch.setattr(
            MilvusClient, "search", Mock(side_effect=MilvusException(code, message))
        )
        with pytest.raises(UnavailableError, match="not available"):
            everything(gallery)
    assert not rebuilds


@only("scaled")
def test_a_new_replica_reads_the_words_from_milvus_after_one_strong_read(open_gallery, monkeypatch):
    fill(gallery := open_gallery(), 3)
    monkeypatch.setattr(milvus_index, "_MOST_FETCHED", 1)
    levels, query = [], MilvusClient.query

    def recorded(*arguments, **options):
        if "key >" in options["filter"]:
            levels.append(options["consistency_level"])
        return query(*arguments, **options)

    monkeypatch.setattr(MilvusClient, "query", recorded)
    assert open_gallery(folder="replica").facets() == gallery.facets()
    assert (levels[0], set(levels[1:])) == ("Strong", {"Bounded"})


@only("scaled")
@pytest.mark.parametrize("loss", ["drop_collection", "release_collection"])
def test_a_lost_collection_is_rebuilt(gallery, milvus, loss):
    pictures, client = fill(gallery), MilvusClient(milvus.uri)
    for name in client.list_collections():
        getattr(client, loss)(name)
    client.close()
    assert everything(gallery) == brute_force(gallery, pictures)


@only("scaled")
def test_a_crash_between_the_database_and_milvus_heals(open_gallery, monkeypatch):
    def crash(*_):
        raise UnavailableError("crashed after the upsert and before the mark")

    with monkeypatch.context() as patch, open_gallery() as gallery:
        pictures = fill(gallery, 4)
        patch.setattr(MilvusIndex, "remove", crash)
        with pytest.raises(UnavailableError):
            gallery.put("0.png", picture(40))

    gallery = open_gallery()
    assert everything(gallery) == brute_force(gallery, pictures | {"0.png": picture(40)})
    assert gallery.facets().images == 4


@only("scaled")
def test_the_deepest_page_is_within_milvuss_limit(gallery, monkeypatch):
    fill(gallery, 2)
    limits, search = [], MilvusClient.search

    def recorded(*arguments, **options):
        limits.append(options["limit"])
        return search(*arguments, **options)

    monkeypatch.setattr(MilvusClient, "search", recorded)
    assert gallery.search(like="0.png", top_k=1000, offset=9000).hits == ()
    assert 10_000 < limits[0] <= MAX_RESULTS


@pytest.mark.parametrize(
    "engines",
    [
        Engines(database_url="mysql://me:secret@127.0.0.1/x"),
        Engines(milvus_uri="local.db"),
        Engines(files_url="nosuch://x"),
    ],
)
def test_a_bad_address_is_refused_without_showing_its_password(engines, tiny_model, tmp_path):
    with pytest.raises(ConfigError) as raised:
        Gallery.open(tmp_path, tiny_model, engines=engines)
    assert "secret" not in f"{raised.value} {engines}"
