import shutil
import threading
from contextlib import ExitStack

import pytest

from composight_service.runtime.service import Service
from composight_service.server import HttpServer, bind
from composight_service.settings import Settings
from composight_training.datasets import read_dataset
from tests.servers import Server, connect, environment, wait_until


@pytest.fixture(scope="session")
def samples(shapes):
    """The test split by id, which is the file's name inside `photos`."""
    return {each.image.name: each for each in read_dataset(shapes).split("test")}


@pytest.fixture(scope="session")
def photos(samples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    for name, sample in samples.items():
        shutil.copy(sample.image, folder / name)
    return folder


@pytest.fixture(scope="session")
def sample(samples):
    return next(iter(samples.values()))


@pytest.fixture(scope="session")
def photo(sample):
    return sample.image.read_bytes()


@pytest.fixture(scope="session")
def server(tiny_model, photos, tmp_path_factory):
    """One `composight serve FOLDER` for the tests that leave its gallery as they found it."""
    with Server(tmp_path_factory.mktemp("data"), tiny_model, folder=photos) as running:
        assert running.wait_for_indexing()["state"] == "done"
        yield running


@pytest.fixture
def client(server):
    return server.client


@pytest.fixture
def start(tiny_model, tmp_path, monkeypatch, kept_graphs):
    """Starts uvicorn in a thread, which is far quicker than a process, and returns a client.

    The client has the `server` and its `service`. Keyword arguments are settings.
    """
    monkeypatch.setattr("os.environ", environment())
    with ExitStack() as stack:

        def start(**overrides):
            defaults = {"model": tiny_model, "data": tmp_path / "data", "port": 0}
            settings = Settings.read(**defaults | overrides)
            listener = stack.enter_context(bind(settings))
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            service = stack.enter_context(Service(settings))
            server = HttpServer(service)
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            wait_until(lambda: server.started)
            client = stack.enter_context(connect(url))
            client.service, client.server = service, server
            return client

        yield start
