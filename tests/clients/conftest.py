import re

import pytest

from tests.needs import ROOT
from tests.nginx import Nginx, documented_lines
from tests.servers import Server
from tests.shapes import draw


@pytest.fixture(scope="session")
def server(tiny_model, tmp_path_factory):
    """Shared, so each test writes under ids of its own."""
    with Server(tmp_path_factory.mktemp("data"), tiny_model) as running:
        yield running


@pytest.fixture(scope="session")
def proxied(tiny_model, tmp_path_factory):
    """The address of a server under /photos, behind nginx with the documented lines."""
    data = tmp_path_factory.mktemp("data")
    with Nginx() as nginx, Server(data, tiny_model, root_path="/photos") as running:
        nginx.serve(documented_lines(), running.url)
        yield f"{nginx.url}/photos"


@pytest.fixture(scope="session")
def guarded(tiny_model, tmp_path_factory):
    settings = {"api_keys": "writer,read:reader,hasty", "rate_limit": 10}
    with Server(tmp_path_factory.mktemp("data"), tiny_model, **settings) as running:
        yield running


@pytest.fixture
def examples(server, tmp_path, monkeypatch):
    """`examples(page, language)` is a page's code, for a current folder with the files it names."""
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos" / "one.png").write_bytes(draw("red", "bar"))
    (tmp_path / "photos" / "notes.jpg").write_text("not an image")
    (tmp_path / "wallet.jpg").write_bytes(draw("green", "circle"))
    monkeypatch.chdir(tmp_path)

    def code(page, language):
        blocks = re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
        return "\n".join(blocks).replace("http://127.0.0.1:8000", server.url)

    return code
