"""Galleries on each implementation of each seam.

A test that takes `engines` runs on all of SETUPS, unless it is marked `only(...)`.
"""

from contextlib import ExitStack

import pytest

from composight_index import Engines, Gallery
from composight_index.engines import compressed_ranking, local_index
from tests import gpu_stand_in
from tests.engines import S3, Milvus, Postgres

SETUPS = [
    "embedded",
    "compressed",
    "gpu-stand-in",
    pytest.param("gpu", marks=pytest.mark.gpu),
    "scaled",
]


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def milvus():
    with Milvus() as server:
        yield server


@pytest.fixture(scope="session")
def s3_server():
    with S3() as server:
        yield server


@pytest.fixture
def s3(s3_server, monkeypatch):
    for name, value in s3_server.client_environment.items():
        monkeypatch.setenv(name, value)
    return s3_server


@pytest.fixture(params=SETUPS)
def engines(request, monkeypatch, tmp_path, kept_graphs):
    setup, need = request.param, request.getfixturevalue
    if setup == "compressed":
        monkeypatch.setattr(local_index, "COMPRESS_FROM", 4)
        # At their real sizes these exceed a test's gallery, whose every row is then scored exactly.
        monkeypatch.setattr(compressed_ranking, "_PROBE", 4)
        monkeypatch.setattr(compressed_ranking, "_FIRST_RESCORED", 4)
        monkeypatch.setattr(compressed_ranking, "_MOST_RESCORED", 16)
    elif setup == "gpu-stand-in":
        gpu_stand_in.install(monkeypatch)
    elif setup == "gpu":
        gpu_stand_in.need_real_gpu()
    elif setup == "postgres":
        return Engines(need("postgres").new_database(), files_url=f"file://{tmp_path}/shared")
    elif setup == "scaled":
        return Engines(need("postgres").new_database(), need("milvus").uri, need("s3").new_url())
    return Engines()


@pytest.fixture
def open_gallery(tmp_path, tiny_model, engines):
    """Opens the test's gallery, as often as it likes. With engines, `folder` names a replica."""
    with ExitStack() as stack:

        def opened(model=tiny_model, folder="data", **options):
            gallery = Gallery.open(tmp_path / folder, model, engines=engines, **options)
            return stack.enter_context(gallery)

        yield opened


@pytest.fixture
def gallery(open_gallery):
    return open_gallery()
