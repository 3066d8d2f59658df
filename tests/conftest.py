"""Tiny real models, trained once for all tests. `TEST_MODELS=FOLDER` keeps them between runs."""

import logging
import os
import shutil
import sys
import tarfile
from importlib import import_module
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from tests.accidents import SmallDisk
from tests.forks import CAN_FORK, serving_forks
from tests.graph_cache import keep_small_graphs
from tests.scenes import write_scenes
from tests.servers import Process
from tests.shapes import write_shapes
from tests.tiny_backbones import tiny_siglip, tiny_timm

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """`built(name, make)` is the folder that `make(folder)` fills at first use."""
    run = tmp_path_factory.getbasetemp()
    run = run.parent if os.environ.get("PYTEST_XDIST_WORKER") else run  # The workers share it.
    root = Path(os.environ.get("TEST_MODELS") or run / "built").resolve()

    def folder(name, make):
        with FileLock(root / f"{name}.lock"):
            if not (whole := root / f"{name}.whole").exists():
                shutil.rmtree(root / name, ignore_errors=True)
                make(root / name)
                whole.touch()
        return root / name

    return folder


@pytest.fixture(scope="session", autouse=True)
def _warm_caches():
    import_module("tests.warm_caches")
    if "torch" in sys.modules:  # Tests that only serve should not wait for it.
        import_module("tests.export_tables")


@pytest.fixture(scope="session", autouse=True)
def _forked_commands():
    """`composight serve` and `composight worker` would each import for three seconds."""
    with serving_forks() as forks, pytest.MonkeyPatch.context() as patch:
        if CAN_FORK:
            patch.setattr(Process, "forks", forks)
        yield


def _our_loggers():
    names = [name for name in list(logging.root.manager.loggerDict) if "composight" in name]
    return [logging.root, *map(logging.getLogger, names)]


@pytest.fixture(autouse=True)
def _logging_as_it_was():
    """A command that runs in this process points the log at the stream that its test captured."""
    root = logging.getLogger()
    handlers, levels = root.handlers[:], {logger: logger.level for logger in _our_loggers()}
    yield
    for handler in root.handlers[:]:
        if type(handler) is logging.StreamHandler and handler not in handlers:
            root.removeHandler(handler)
    # Setting a level, even the same, visits each of the hundreds of loggers.
    for logger in _our_loggers():
        if logger.level != (level := levels.get(logger, logging.NOTSET)):
            logger.setLevel(level)


@pytest.fixture
def kept_graphs(monkeypatch):
    keep_small_graphs(monkeypatch)


@pytest.fixture
def small_disk(tmp_path_factory):
    with SmallDisk(tmp_path_factory.mktemp("disk")) as disk:
        yield disk


@pytest.fixture(scope="session")
def shapes(built):
    return built("shapes", write_shapes)


@pytest.fixture(scope="session")
def tiny_backbone(built):
    return built("siglip", tiny_siglip)


def _trainer(dataset, backbone, seed=0):
    def make(out):
        from composight_training.pipeline import train

        train(dataset, out, backbone=backbone, seed=seed)

    return make


@pytest.fixture(scope="session")
def tiny_model(built, shapes, tiny_backbone):
    return built("tiny", _trainer(shapes, tiny_backbone))


@pytest.fixture(scope="session")
def released_model(built):
    """Of format 1, which embeds compositions as the papers' methods do. It knows the shapes."""

    def unpack(folder):
        with tarfile.open(Path(__file__).with_name("stored") / "format-1.tar.xz") as archive:
            archive.extractall(folder, filter="data")

    return min(built("released", unpack).rglob("manifest.json")).parent


@pytest.fixture(scope="session")
def retrained_model(built, shapes, tiny_backbone):
    return built("retrained", _trainer(shapes, tiny_backbone, seed=1))


@pytest.fixture(scope="session")
def other_backbone_model(built, shapes):
    return built("other-backbone", _trainer(shapes, built("timm", tiny_timm)))


@pytest.fixture(scope="session")
def shape_scenes(built):
    return built("shape-scenes", write_scenes)


@pytest.fixture(scope="session")
def scene_model(built, shape_scenes, tiny_backbone):
    """It has regions."""
    return built("scene", _trainer(shape_scenes, tiny_backbone))
